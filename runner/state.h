/* The subject's state, seen from the roots: statics, thread-local data, and what the test holds. */
#ifndef DUET_RUNNER_STATE_H
#define DUET_RUNNER_STATE_H

#include <stdint.h>

struct state {
    uint64_t hash;   /* the same for states that differ only in where their blocks lie */
    uint32_t leaked; /* blocks that nothing reaches */
};

/* The test holds the variables of its first `calls` calls. */
struct state state_walk(uint32_t calls);
uint64_t state_hash(uint32_t calls);

#endif
