/* Finds the handles that have no type of their own: a plain `int`, `void *` or `char *` that one
 * function gives and others take. */
#ifndef DUET_API_INFER_HANDLES_H
#define DUET_API_INFER_HANDLES_H

#include "api/infer/reader.h"

/* The names of two classes: the `void *` that a pool hands out, and one that stands for an object.
 */
#define BLOCK_CLASS "block"
#define POINTER_CLASS "handle pointer"
#define ANY_CLASS "any object"

struct handle {
    const char *class; /* interned; NULL if the place holds no handle */
    CXType type;
    bool given; /* the function returns or writes it */
};

/* Returns the handle that a parameter or AT_RESULT may hold. It is one only if its class is both
 * given and taken somewhere. */
struct handle handles_at(const struct reader *reader, const struct declaration *declaration,
                         int place);

/* Sets reader->families. It must come before handles_at. */
void handles_find_families(struct reader *reader);

/* Returns the name of the class that a `void *` handle has in this function. It is interned. */
const char *handles_pointer_class(const struct reader *reader,
                                  const struct declaration *declaration);

#endif
