/* Infers what an integer means: a set of flags, a thread's number, or the option that makes an
 * object thread-safe. Tests always pass that option, because an object that is made without it
 * promises nothing. */
#ifndef DUET_API_INFER_FLAGS_H
#define DUET_API_INFER_FLAGS_H

#include "api/infer/reader.h"

/* Sets the meaning and the constants of `param`. `function` is the name of its function, or "" for
 * a field of a struct. If it `makes` an object, it gets the constants for thread safety. */
void flags_describe(struct reader *reader, struct topic *topic, const char *function, bool makes,
                    struct param *param);

/* Returns the word by which a parameter's name suggests the calling thread's number, or NULL. */
const char *flags_names_thread(const char *param);

#endif
