/* What the oracle needs to know of one execution, serial or concurrent. */
#ifndef DUET_MODEL_HISTORY_H
#define DUET_MODEL_HISTORY_H

#include "model/outcome.h"
#include "model/result.h"

/* The nondeterministic inputs that a run has read. */
struct inputs {
    bool time_read, time_moved, random_drawn;
    bool background_timer; /* a deadline has passed on one of the subject's own threads */
};

/* A set of calls is a mask over the concurrent calls, and a set of faults one over enum fault. */
struct history {
    struct outcome outcome;
    struct result ending;                   /* a pass when it ran until no thread could go on */
    unsigned blocked;                       /* the calls that did not return */
    unsigned holding;                       /* those that returned with a lock held */
    uint8_t faults_met[MAX_CONCURRENT];     /* by call: the visible faults */
    uint8_t faults_reached[MAX_CONCURRENT]; /* by call, in a serial order: those that it offered */
    struct inputs inputs;
    bool waits_for_lock; /* a thread was left waiting for a lock that a thread holds */
    bool has_effects;    /* it changed something outside memory */
};

/* The subject's memory, as far as statics, thread-local data and the test's variables reach. */
struct state {
    uint64_t hash;   /* the same for states that differ only in where their blocks lie */
    uint32_t leaked; /* the number of blocks that nothing reaches */
};

/* Copies the history of a test with `calls` concurrent calls. */
void history_copy(struct history *to, const struct history *from, uint32_t calls);

/* Hashes its outcome, the faults that it met and the locks that it kept. */
uint64_t history_hash(const struct history *history, uint32_t calls);

/* Whether the results may differ when the clock and rand give other values. */
static inline bool inputs_may_vary(struct inputs inputs)
{
    return inputs.random_drawn || (inputs.time_read && inputs.time_moved);
}

#endif
