/* Links the chosen inputs. Code with hooks goes into subject.so. Objects without hooks go into a
 * shared library of their own, which a worker translates as it does any prebuilt library. */
#ifndef DUET_COMPILE_LINK_H
#define DUET_COMPILE_LINK_H

#include "compile/compiler.h"
#include "compile/input.h"

struct link {
    const struct compiler *compiler;
    const char *directory;   /* for the results */
    const GPtrArray *inputs; /* of struct input; those with `linked` count */
    const GPtrArray *libs;   /* the linker flags of the recipe */
    const char *first;       /* the path of duet-first.so */
};

/* Returns the path of subject.so, which the caller frees, or NULL on error. */
char *link_subject(const struct link *link, GError **error);

#endif
