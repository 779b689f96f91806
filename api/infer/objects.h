/* Infers which types are objects, which calls make and share, and which are plain values. */
#ifndef DUET_API_INFER_OBJECTS_H
#define DUET_API_INFER_OBJECTS_H

#include "api/infer/reader.h"

/* The name of the class for the `void *` that a pool hands out. */
#define BLOCK_CLASS "block"

/* How the headers use a struct, or a typedef of `void *` or of an integer. */
struct usage {
    CXType type;
    char *name;
    bool made, initialised, returned, taken;
    bool passed_along; /* it is a later parameter, after an object of another type */
    unsigned leads; /* the number of functions that have it, not const, as their first parameter */
    const char *param; /* the name of a parameter of this type */
    int class;         /* or -1 */
};

/* Fills reader->usages from the chosen declarations. The table frees them with usage_free. */
void objects_survey(struct reader *reader);
void usage_free(void *usage);

/* Returns the class of a type that is an object wherever it is used, or -1. */
int objects_class_of(struct reader *reader, CXType type);

/* Returns the class of a parameter, or of the result if `position` is NO_PARAM, or -1. A plain
 * `int` or `void *` can have a class here, because of the names around it. */
int objects_class_at(struct reader *reader, const struct declaration *declaration, int position);

#endif
