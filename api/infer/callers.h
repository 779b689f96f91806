/* Reads how the library's own tests, examples and macros call its functions. */
#ifndef DUET_API_INFER_CALLERS_H
#define DUET_API_INFER_CALLERS_H

#include "api/infer/reader.h"

/* What callers pass for one parameter. Each list holds C text, and has no text twice. */
struct passed {
    GPtrArray *arguments; /* those that have a literal or a name in capitals */
    GPtrArray *checks;    /* the versions and sizes that a macro of the function's name adds */
    unsigned calls, nulls;
};

/* Fills reader->callers, and adds the fact that a parameter is optional where it is mostly NULL. */
void callers_read(struct reader *reader);

/* Returns what is passed for the parameter with this topic, or NULL if no call was seen. */
const struct passed *callers_of(const struct reader *reader, const struct topic *topic);

#endif
