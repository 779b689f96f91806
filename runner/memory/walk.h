/* Walks the subject's memory from the roots: statics, thread-local data, and what the test holds.
 */
#ifndef DUET_RUNNER_MEMORY_WALK_H
#define DUET_RUNNER_MEMORY_WALK_H

#include "model/history.h"

/* The roots include the variables of the test's first `calls` calls. The first function returns
 * only the hash, and so need not look for leaks. */
uint64_t walk_hash(uint32_t calls);
struct state walk_state(uint32_t calls);

#endif
