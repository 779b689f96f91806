/* Guesses from the text of a source, which has no object, whether it defines a symbol. */
#ifndef DUET_COMPILE_MENTION_H
#define DUET_COMPILE_MENTION_H

#include "compile/unit.h"

enum mention {
    MENTION_NONE,
    MENTION_USE,        /* the name occurs */
    MENTION_DEFINITION, /* it occurs in a line that starts a declaration at file scope */
};

/* Returns the strongest mention of any of `symbols` in the source. C++ names may be mangled. */
enum mention mention_find(const struct unit *unit, const GPtrArray *symbols);

#endif
