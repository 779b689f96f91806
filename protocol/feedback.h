/* What the workers of a search learn about the subject, and share with each other. */
#ifndef DUET_PROTOCOL_FEEDBACK_H
#define DUET_PROTOCOL_FEEDBACK_H

#include "model/facts.h"
#include "model/schedule.h"

#include <stdatomic.h>

enum { MAX_SIGNATURES = 1 << 16, MAX_CONFLICTS = 1 << 22, MAX_BLOCKS = 1 << 18 };

/* What some test of a pair of functions has come to. */
enum pair_flag { PAIR_SAMPLED = 1, PAIR_COMPLETE = 2, PAIR_FAILED = 4, PAIR_FAILED_BY_FAULT = 8 };

struct signature_slot {
    _Atomic uint64_t key;
    _Atomic uint32_t value;
};

struct feedback {
    struct facts facts[API_MAX_FUNCTIONS];
    _Atomic uint32_t block_count;    /* past MAX_BLOCKS when some did not fit */
    code_address blocks[MAX_BLOCKS]; /* the basic blocks that have run */
    uint8_t pairs[API_MAX_FUNCTIONS * API_MAX_FUNCTIONS]; /* enum pair_flag, by pair_index */
    uint8_t conflicts[MAX_CONFLICTS]; /* how often each conflict between two calls was raced */
    struct signature_slot signatures[MAX_SIGNATURES]; /* which failures the log already has */
};

/* Returns the same index into `pairs` for both orders of two functions. */
static inline size_t pair_index(const struct api *api, uint32_t a, uint32_t b)
{
    return a < b ? (size_t)a * api->function_count + b : (size_t)b * api->function_count + a;
}

#endif
