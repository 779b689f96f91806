/* Finds the user's compilers. */
#ifndef DUET_COMPILE_COMPILER_H
#define DUET_COMPILE_COMPILER_H

#include "compile/unit.h"

struct compiler {
    GPtrArray *words; /* the start of each command */
    bool is_clang;    /* otherwise it takes gcc's options */
};

/* The compiler of each language. Assembly goes to the C compiler. */
struct toolchain {
    struct compiler c, cxx;
};

/* Finds the compilers for `units`. For each language the first choice is $CC or $CXX, and the
 * second is the one that the compile commands run, if it is installed. Then comes cc for C, and the
 * C compiler for C++. Returns false if one does not run. Clear `toolchain` in either case. */
bool toolchain_find(struct toolchain *toolchain, const GPtrArray *units, GError **error);
void toolchain_clear(struct toolchain *toolchain);

const struct compiler *toolchain_for(const struct toolchain *toolchain, enum language language);

/* Returns a new command that starts with the compiler. The caller unrefs it. */
GPtrArray *compiler_command(const struct compiler *compiler);

/* Appends the source of a unit to a command, with its language. */
void compiler_add_source(GPtrArray *command, const struct unit *unit);

#endif
