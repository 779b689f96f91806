/* Turns what a call gave back into values that do not depend on addresses or padding. */
#ifndef DUET_RUNNER_CALLS_RESULTS_H
#define DUET_RUNNER_CALLS_RESULTS_H

#include "model/argument.h"
#include "runner/calls/calls.h"

/* Returns what an out-parameter holds before the call. */
static inline uint64_t results_unwritten(const struct param *param)
{
    return argument_unwritten(runtime.subject.api, param);
}

/* Writes the result of the test's call number `index`, from its arguments and its return value. */
void results_capture(uint32_t index, const struct layout *layout, const duet_word *words,
                     duet_word returned, struct call_result *result);

/* Returns a hash of one value, in which all pointers that the test does not know are alike. */
uint64_t results_hash_value(const struct type *type, duet_word word);

/* Replaces the fresh pointers in a call's result by numbers. Call it when all concurrent calls are
 * over, in the order of the test, so that the numbers do not depend on the schedule. */
void results_number(uint32_t index, struct call_result *result);

/* Has the texts of results number their new pointers from 1 again. */
void results_forget_described(void);

#endif
