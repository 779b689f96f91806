/* Draws the arguments of a call. */
#ifndef DUET_GEN_CALLS_H
#define DUET_GEN_CALLS_H

#include "gen/generator.h"

enum draw {
    DRAW_FRESH,  /* values that the test has not used */
    DRAW_SHARED, /* a key that it has used, with fresh values */
    DRAW_ANY,
};

/* Writes a call of the function. Returns false when the scope lacks an object that it needs, or
 * the call would end one that its caller does not own. */
bool gen_call(struct generator *gen, const struct scope *scope, uint32_t function, enum draw draw,
              struct call *call);

/* Returns the class of an object that the function needs and the scope lacks, or NO_CLASS. */
int gen_missing_class(const struct generator *gen, const struct scope *scope, uint32_t function);

/* Whether the call's objects are still there after the scope's calls, and are its to use. */
bool gen_may_follow(const struct generator *gen, const struct scope *scope,
                    const struct call *call);

#endif
