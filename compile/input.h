/* A file that the subject may be linked from: a compiled source, a member of an archive, a prebuilt
 * object or a shared library. */
#ifndef DUET_COMPILE_INPUT_H
#define DUET_COMPILE_INPUT_H

#include "compile/symbols.h"
#include "compile/unit.h"

struct input {
    const char *name;        /* for messages; interned */
    const char *path;        /* of the object, the archive or the library; interned */
    GBytes *image;           /* the contents of the object or the library */
    struct symbols *symbols; /* NULL until it is compiled, and if that fails */
    const struct unit *unit; /* NULL if it is prebuilt */
    GError *error;           /* why its unit does not compile */
    bool forced;             /* it is linked even if nothing needs it */
    bool linked;
};

/* Returns an input with no contents. The caller frees it with input_free. */
struct input *input_new(const char *name, const char *path);
void input_free(void *input);

/* Gives the input the contents `image`, which it references, or those of its file if that is NULL,
 * and reads its symbols. */
bool input_load(struct input *input, GBytes *image, GError **error);

/* Returns whether the input is an object whose code has no hooks, so that a worker must translate
 * it. */
bool input_is_plain_object(const struct input *input);

#endif
