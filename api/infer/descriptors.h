/* Infers which parameters take streams and file descriptors, which duet makes itself. */
#ifndef DUET_API_INFER_DESCRIPTORS_H
#define DUET_API_INFER_DESCRIPTORS_H

#include "api/infer/reader.h"

#define STREAM_CLASS "struct _IO_FILE"
#define VA_LIST_CLASS "struct __va_list_tag"
#define DESCRIPTOR_CLASS "descriptor"

/* Returns whether the integer at a place, or the one that it points to, is a file descriptor. */
bool descriptors_at(const struct reader *reader, const struct declaration *declaration, int place);

/* Adds to the chosen declarations the built-in functions that make what the others take. */
void descriptors_choose_makers(struct reader *reader);

#endif
