/* Proposes calls and tests. It runs nothing: what runs have shown comes in as facts and scopes. */
#ifndef DUET_GEN_GEN_H
#define DUET_GEN_GEN_H

#include "base/rng.h"
#include "model/facts.h"

enum { POOL_SIZE = 24, MAX_REPEAT = 400 };

struct pool {
    uint32_t count;
    uint64_t values[POOL_SIZE];
};

struct generator {
    const struct api *api;
    const struct facts *facts;
    struct rng rng;
    struct pool *operands; /* by function and slot: values that the argument was compared with */
    struct pool repeats;   /* small operands of any comparison */
};

/* The calls so far, and which of their variables can be used. */
struct scope {
    const struct test *test;
    uint32_t length;
    uint32_t thread; /* that the new call is for */
    bool usable[MAX_CALLS];
    uint64_t values[MAX_CALLS];
};

void gen_start(struct generator *gen, const struct api *api, const struct facts *facts,
               uint64_t seed);

enum draw {
    DRAW_FRESH,  /* values that the test has not used */
    DRAW_SHARED, /* a key that it has, with fresh values */
    DRAW_ANY,
};

/* False when the scope lacks an object that the function needs. */
bool gen_call(struct generator *gen, const struct scope *scope, uint32_t function, enum draw draw,
              struct call *call);

/* The class of an object that the function needs and the scope lacks, or -1. */
int gen_missing_class(const struct generator *gen, const struct scope *scope, uint32_t function);

/* Whether a test has any values to choose for the function. */
bool gen_has_values(const struct api *api, uint32_t function);

/* Moves a call's values on to the next distinct ones; with `keep_key`, all but the first. */
void gen_vary(const struct api *api, struct call *call, bool keep_key);

/* Swaps the first two arguments of one type. False when there are none, or they are equal. */
bool gen_mirror(const struct api *api, struct call *call);

/* Puts a call on a thread. */
void gen_place(const struct api *api, struct call *call, uint32_t thread);

/* Takes in the operands of a comparison that the call made. */
void gen_learn(struct generator *gen, const struct call *call, uint64_t left, uint64_t right,
               unsigned size);

uint32_t gen_repeat_count(struct generator *gen);

/* Whether the function's contract lets it run on a thread of a test. */
bool gen_may_race(const struct generator *gen, uint32_t function);

/* Whether the calls may run at the same time. Their variables are in the scope. */
bool gen_compatible(const struct generator *gen, const struct scope *scope, const struct call *a,
                    const struct call *b);

/* The same for all concurrent calls of the scope's test, none of which may use what is consumed. */
bool gen_valid(const struct generator *gen, const struct scope *scope);

enum { MAX_READERS = 56, MAX_PROBES = MAX_OBSERVERS - MAX_READERS };

/* Observer calls of one function, on the objects and values that the test uses. Returns how many.
 */
uint32_t gen_observers(const struct generator *gen, const struct test *test, uint32_t function,
                       struct call *calls, uint32_t limit);

/* Writes the index-th smaller variant of a test. False when there are no more. Removals of many
 * calls come before those of few, and simpler values last. */
bool gen_smaller(const struct api *api, const struct test *test, uint32_t index,
                 struct test *smaller);

#endif
