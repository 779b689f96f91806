/* What the workers of a search learn about the subject, and share with each other. */
#ifndef DUET_PROTOCOL_FEEDBACK_H
#define DUET_PROTOCOL_FEEDBACK_H

#include "model/facts.h"
#include "model/guards.h"
#include "model/result.h"
#include "model/schedule.h"

#include <stdatomic.h>

enum {
    MAX_SIGNATURES = 1 << 16,
    MAX_CONFLICTS = 1 << 22,
    MAX_BLOCKS = 1 << 18,
    MAX_UNJUDGED = 1 << 16,
    MAX_OFFERED_PREFIXES = 1 << 12,
    OFFERED_TEXT_SIZE = 4095
};

/* What some test of a pair of functions has come to. */
enum pair_flag {
    PAIR_SAMPLED = 1,  /* some schedule did not run, or was not judged */
    PAIR_COMPLETE = 2, /* every schedule ran and was judged */
    PAIR_FAILED = 4,
    PAIR_FAILED_BY_FAULT = 8,
    PAIR_RACY = 16,    /* it failed by a data race alone */
    PAIR_GLANCED = 32, /* a glance was cut short, and no test with a whole budget has ended since */
};

/* A place that a run reached which could not be finished or judged, and that no judged execution
 * of the same worker had reached by then. */
struct unjudged_code {
    code_address code;
    uint32_t function; /* the call that it is blamed on */
    enum reason reason;
    char message[MESSAGE_SIZE]; /* a clause, as in "calls fork, which the sandbox refuses" */
};

struct signature_slot {
    _Atomic uint64_t key;
    _Atomic uint32_t value;
};

/* See search/exchange.h. */
struct offered_prefix {
    atomic_bool written;
    char text[OFFERED_TEXT_SIZE];
};

struct feedback {
    struct facts facts[API_MAX_FUNCTIONS];
    struct guards guards;
    _Atomic uint32_t block_count;    /* past MAX_BLOCKS when some did not fit */
    code_address blocks[MAX_BLOCKS]; /* the basic blocks that sequential calls have run */

    /* The basic blocks, and the accesses of prebuilt code, that judged executions have run. Several
     * workers may list the same one. Each count passes its limit when some did not fit. */
    _Atomic uint32_t judged_count, unjudged_count;
    code_address judged[4 * MAX_BLOCKS];
    struct unjudged_code unjudged[MAX_UNJUDGED];

    uint8_t pairs[API_MAX_FUNCTIONS * API_MAX_FUNCTIONS]; /* enum pair_flag, by pair_index */
    uint8_t conflicts[MAX_CONFLICTS]; /* whether each conflict between two calls has been raced */
    struct signature_slot signatures[MAX_SIGNATURES]; /* which failures the log already has */
    _Atomic uint32_t offer_count;                     /* past the limit when some did not fit */
    struct offered_prefix offers[MAX_OFFERED_PREFIXES];
};

/* Returns the same index into `pairs` for both orders of two functions. */
static inline size_t pair_index(const struct api *api, uint32_t a, uint32_t b)
{
    return a < b ? (size_t)a * api->function_count + b : (size_t)b * api->function_count + a;
}

#endif
