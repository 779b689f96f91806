/* Takes evidence from the attributes of a declaration and the nullability of its types. */
#ifndef DUET_API_INFER_ATTRIBUTES_H
#define DUET_API_INFER_ATTRIBUTES_H

#include "api/infer/reader.h"

/* Adds the facts about the function, its result and its parameters. */
void attributes_read(struct reader *reader, const struct declaration *declaration);

#endif
