/* What the oracle needs to know of one execution, serial or concurrent. */
#ifndef DUET_MODEL_HISTORY_H
#define DUET_MODEL_HISTORY_H

#include "model/outcome.h"
#include "model/result.h"

enum input { INPUT_CLOCK, INPUT_RANDOM, INPUT_ADDRESS, INPUT_COUNT };

/* The nondeterministic inputs that a run has got. */
struct inputs {
    uint64_t digests[INPUT_COUNT];  /* of the values; 0 when it got none */
    uint16_t draws[MAX_CONCURRENT]; /* by call: how many random numbers */
    uint16_t timers;                /* the deadlines that passed on the subject's own threads */
};

/* Other values for a set of inputs. Each number from 1 gives different ones. */
struct variation {
    unsigned inputs, number;
};

/* What became of a callback that a thread handed to an object, before it ended that object. */
enum handover {
    HANDOVER_NONE,      /* the test is not of that shape, or another call or thread has made it */
    HANDOVER_SETTLED,   /* the destructor has made it, or it can hear of a cancellation and was made
                         */
    HANDOVER_ABANDONED, /* nothing has made it */
};

/* A set of calls is a mask over the concurrent calls, and a set of faults one over enum fault. */
struct history {
    struct outcome outcome;
    struct result ending; /* a pass when it ran until no thread could go on, with no deadlock */
    unsigned blocked;     /* the calls that did not return */
    unsigned holding;     /* those that returned with a lock held */
    unsigned split;       /* those that let go of a lock to call back or poll, and then went on */
    unsigned retried;     /* those that asked a callback something in a retry loop */
    unsigned reordered;   /* those whose stores landed in another order than they ran in */
    uint8_t faults_met[MAX_CONCURRENT];     /* by call: the visible faults */
    uint8_t faults_reached[MAX_CONCURRENT]; /* by call, in a serial order: those that it offered */
    uint64_t failed_allocation; /* a hash of its place in the code and on the stack, or 0 */
    bool reaches_allocation;    /* in a serial order: the one that the order names */
    bool waits_for_lock;        /* a thread was left waiting for a lock that a thread holds */
    bool unlocked_twice;        /* it ended because one call did that */
    uint64_t
        rests;  /* a filter of the places at which the subject's own threads were left waiting */
    bool polls; /* a blocked call was left looking again and again, as opposed to asleep */
    bool has_threads; /* one of the subject's own threads was alive */
    bool stale;       /* it is not sequentially consistent */
    enum handover handover;
    struct inputs inputs;
    struct clock_log clock;
};

/* The subject's memory, as far as statics, thread-local data and the test's variables reach. */
struct state {
    uint64_t hash;   /* the same for states that differ only in where their blocks lie */
    uint32_t leaked; /* the number of blocks that nothing reaches */
};

/* Copies the history of a test with `calls` concurrent calls. */
void history_copy(struct history *to, const struct history *from, uint32_t calls);

/* Hashes its outcome, the faults that it met and the conduct of its calls. */
uint64_t history_hash(const struct history *history, uint32_t calls);

/* The part of that which is for the results of the calls. */
uint64_t outcome_hash_results(const struct outcome *outcome, uint32_t calls);

/* Returns the set of inputs of which two runs got different values. */
unsigned inputs_difference(const struct inputs *a, const struct inputs *b);

#endif
