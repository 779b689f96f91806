/* Reads the global symbols of ELF objects and shared libraries. */
#ifndef DUET_COMPILE_SYMBOLS_H
#define DUET_COMPILE_SYMBOLS_H

#include "base/support.h"

/* The names are interned. */
struct symbols {
    GPtrArray *strong, *weak;       /* the definitions; a common symbol is weak */
    GPtrArray *required, *optional; /* the references; a weak one is optional */
    bool is_shared;                 /* the file is a shared library */
    bool registers_itself; /* it has a constructor, or adds to a table that the linker gathers */
};

/* Reads the file that `image` holds. `name` is for errors. Returns NULL if it is no object or
 * shared library with machine code for x86-64. The caller frees the result with symbols_free. */
struct symbols *symbols_read(GBytes *image, const char *name, GError **error);
void symbols_free(struct symbols *symbols);

/* Returns a copy of an object that symbols_read accepts, in which no global symbol is hidden. The
 * caller unrefs it. */
GBytes *symbols_export_all(GBytes *image);

#endif
