/* Prebuilt code has no hooks for comparisons, so its constants are read from its instructions. */
#ifndef DUET_RUNNER_CALLS_CONSTANTS_H
#define DUET_RUNNER_CALLS_CONSTANTS_H

#include <stdint.h>

/* Writes up to `limit` numbers that the body of a prebuilt function of the API compares a register
 * with, and returns how many. A compiled function has none. */
uint32_t runner_compared_constants(uint32_t function, uint64_t *values, uint32_t limit);

#endif
