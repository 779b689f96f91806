/* One source file, and how it is compiled. */
#ifndef DUET_COMPILE_UNIT_H
#define DUET_COMPILE_UNIT_H

#include "api/api.h"

/* How a source came to be in a recipe. That decides when it is compiled and linked. */
enum origin {
    ORIGIN_NAMED,   /* The user named it, so it must compile. */
    ORIGIN_PROGRAM, /* It is a source of the program of `duet test`, so it is always linked. */
    ORIGIN_COMMAND, /* It is in the compile commands. It need compile only if the API needs it. */
    ORIGIN_SPARE,   /* It seems to be no part of the library, as a test does. It is compiled only if
                       it mentions a symbol that nothing else defines. */
};

/* The strings are interned. */
struct unit {
    const char *source; /* absolute */
    enum language language;
    enum origin origin;
    GPtrArray *flags;
    bool
        is_built; /* this process has compiled it just so, and its object is to be taken as it is */
    const char *compiler; /* the program that its compile command runs, or NULL */
    const char *target; /* what the build system makes of it, if its command shows that, or NULL */
};

/* Returns a unit with no flags, in the language of its suffix. The caller frees it with unit_free.
 */
struct unit *unit_new(const char *source, enum origin origin);
void unit_free(void *unit);

#endif
