/* The generator's state: its random numbers, and the values that comparisons have suggested. */
#ifndef DUET_GEN_GENERATOR_H
#define DUET_GEN_GENERATOR_H

#include "base/rng.h"
#include "model/facts.h"
#include "model/guards.h"

enum { POOL_SIZE = 24, MAX_REPEAT = 400, SMALL_VALUE = 5 };

struct pool {
    uint32_t count;
    uint64_t values[POOL_SIZE];
};

/* How the calls of one function have fared. */
struct track_record {
    uint64_t successes, failures;
    struct call example;  /* the first that worked */
    bool zero_is_success; /* one has worked and returned 0 */
};

struct generator {
    const struct api *api;
    const struct facts *facts;
    const struct guards *guards; /* or NULL */
    struct rng rng;
    struct pool *operands; /* by function and slot: values that the argument was compared with */
    struct pool repeats;   /* small operands of any comparison */
    uint64_t learnt_texts;
    bool zero_is_success;          /* of some function, which suggests it for all */
    struct track_record *records;  /* by function */
    bool owned[API_MAX_CLASSES];   /* each object belongs to one thread at a time */
    bool counted[API_MAX_CLASSES]; /* some function adds a reference to one */
};

/* The calls of a test so far, and which of their variables a new call can use. */
struct scope {
    const struct test *test;
    uint32_t length;
    uint32_t first;  /* the new call takes no earlier variable */
    uint32_t thread; /* the one that the new call is for */
    bool usable[MAX_CALLS];
    uint64_t values[MAX_CALLS];
};

/* Sets up `gen`, which borrows `api` and `facts`. */
void gen_start(struct generator *gen, const struct api *api, const struct facts *facts,
               uint64_t seed);

/* Takes in the operands of a comparison of `size` bytes that the call made. */
void gen_learn(struct generator *gen, const struct call *call, uint64_t left, uint64_t right,
               unsigned size);

/* Takes in a number that the function compares something with, which may be any of its integers. */
void gen_learn_constant(struct generator *gen, uint32_t function, uint64_t value);

/* Takes in a comparison of two strings, if the call was passed one that starts with `argument`. */
void gen_learn_text(struct generator *gen, const struct call *call, const char *argument,
                    const char *other);

/* Draws how often to repeat a call: often just past a number that the subject compares with. */
uint32_t gen_repeat_count(struct generator *gen);

/* Returns the values that one argument of a function has been compared with. */
static inline struct pool *gen_operands(const struct generator *gen, uint32_t function,
                                        uint32_t slot)
{
    return &gen->operands[(size_t)function * MAX_SLOTS + slot];
}

/* Whether the variable is only zeroed memory of the caller's. */
static inline bool gen_is_storage(const struct api *api, const struct test *test, uint64_t variable)
{
    return api->functions[test->calls[variable].function].role == ROLE_STORAGE;
}

/* Returns one of `count` values, at random. */
static inline uint64_t gen_pick(struct generator *gen, const uint64_t *values, uint32_t count)
{
    return values[rng_below(&gen->rng, count)];
}

#endif
