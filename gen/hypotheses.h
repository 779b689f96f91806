/* The arguments that inference suggests are a hypothesis. When a function keeps failing on them,
 * the generator tries NULL and zero in their place, and then keeps close to a call that worked. */
#ifndef DUET_GEN_HYPOTHESES_H
#define DUET_GEN_HYPOTHESES_H

#include "gen/generator.h"

/* Takes in whether a call worked: it did not crash, and made what it is for. */
void gen_note_outcome(struct generator *gen, const struct call *call, bool worked);

/* Whether the function has failed often, and never worked. */
bool gen_is_hopeless(const struct generator *gen, uint32_t function);

/* Whether another result of the function means that it has failed, even if it gives an object, as
 * some do that only carries the error. */
bool gen_zero_is_success(const struct generator *gen, uint32_t function);

/* Changes the drawn arguments of a call, if its function mostly fails. */
void hypotheses_revise(struct generator *gen, struct call *call);

#endif
