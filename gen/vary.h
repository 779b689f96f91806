/* Changes the arguments of a call in fixed ways. */
#ifndef DUET_GEN_VARY_H
#define DUET_GEN_VARY_H

#include "model/test.h"

/* Whether a test has any values to choose for the function. */
bool gen_has_values(const struct api *api, uint32_t function);

/* Moves a call's values on to the next distinct ones. With `keep_key`, the first value stays. */
void gen_vary(const struct api *api, struct call *call, bool keep_key);

/* Swaps the first two arguments of one type. Returns false if there are none, or they are equal. */
bool gen_mirror(const struct api *api, struct call *call);

/* Puts a call on a thread, and updates any argument that stands for the thread's number. */
void gen_place(const struct api *api, struct call *call, uint32_t thread);

/* Gives an argument a value from its pool of operands. Returns false if that is not free to choose.
 */
bool gen_set_operand(const struct api *api, struct call *call, uint32_t slot, uint64_t operand);

#endif
