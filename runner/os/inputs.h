/* The nondeterministic inputs of a run: the clock, random numbers and the addresses of blocks. A
 * concurrent call gets the same ones under every schedule, as far as it asks for the same. */
#ifndef DUET_RUNNER_OS_INPUTS_H
#define DUET_RUNNER_OS_INPUTS_H

#include "base/bits.h"
#include "runner/runtime.h"

/* Whether a variation is on for this sort of input. */
static inline bool inputs_vary(enum input input)
{
    return has_bit(runtime.input_variation.inputs, input);
}

/* Notes that the subject has got a value, for the run's digest. */
static inline void inputs_note(enum input input, uint64_t value)
{
    runtime.inputs.digests[input] += hash_mix(value, runtime.log.thread);
}

/* Returns the next random number of the current call, or of the thread outside the concurrent ones.
 */
uint64_t inputs_draw(void);

/* Returns what the clock is to show, given the time now. In a serial order with a clock log, a call
 * sees the times that it saw in the concurrent execution. */
int64_t inputs_read_clock(int64_t now);

/* Returns a hash that changes whenever the subject gets an input. */
static inline uint64_t inputs_digest(void)
{
    return hash_bytes(0, runtime.inputs.digests, sizeof runtime.inputs.digests);
}

#endif
