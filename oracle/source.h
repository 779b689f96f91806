/* What the oracle is given: a test, and a source of serial outcomes for it. */
#ifndef DUET_ORACLE_SOURCE_H
#define DUET_ORACLE_SOURCE_H

#include "base/table.h"
#include "model/facts.h"
#include "model/history.h"

/* An execution that the source can run again. */
struct recording {
    struct history history;
    struct order order;           /* empty when the calls were concurrent */
    uint64_t digest;              /* of the memory that it left; of no use if it had effects */
    bool with_fault;              /* a fault was injected */
    bool fault_is_avoided;        /* that fault is known to break serial orders */
    const struct recording *next; /* in its serial set */
};

/* The outcomes of one serial order. Faults and the subject's own threads can give it many. */
struct serial_set {
    const struct recording *first;   /* those that ran until no thread could go on */
    struct result usual;             /* how it ends under the usual schedule, with no fault */
    bool complete;                   /* every schedule has run */
    bool fails;                      /* some schedule does */
    bool overruns;                   /* some schedule spends its budget */
    bool unlocks_twice;              /* that is how one of them fails */
    bool reaches_allocation;         /* some schedule makes the allocation that the order names */
    uint8_t reached[MAX_CONCURRENT]; /* by call: the set of faults that some schedule offered */
};

/* What the test's observers returned. They stop after the first that does not end cleanly. */
struct observation {
    uint32_t count;
    struct result last; /* how the last one ended; a pass if cleanly, a hang if never */
    bool blocked;       /* the last one waits, as opposed to running on */
    bool slow;          /* one of them used much of its budget */
    struct inputs inputs;
    struct call_result results[MAX_OBSERVERS];
};

/* Leaving some observers out mostly only hides a difference. But where more blocks are unreachable
 * than in a serial order, it could make up a leak. So for OBSERVE_LEAKS a source gives them all,
 * whatever they cost. */
enum observer_use { OBSERVE_DIFFERENCES, OBSERVE_LEAKS };

struct serial_source {
    /* Returns the outcomes of an order: under the usual schedule, or under every one. The set stays
     * valid while the test is judged. */
    const struct serial_set *(*run)(struct serial_source *self, const struct order *order,
                                    bool every_schedule);

    /* Runs an order once more under the usual schedule. The result is valid until the next call. */
    const struct history *(*run_varied)(struct serial_source *self, const struct order *order,
                                        struct variation variation);

    /* Runs the calls of an order on one thread, and lets the subject's own threads come to rest
     * after each. Returns how that ends. */
    struct result (*run_resting)(struct serial_source *self, const struct order *order);

    /* Runs an execution that spent its budget again, with a far larger one. Returns its ending. */
    struct result (*run_longer)(struct serial_source *self, const struct recording *recording);

    /* Runs an execution again, and at its end wakes each waiting thread spuriously. Returns the
     * calls that stay blocked. */
    unsigned (*run_woken)(struct serial_source *self, const struct recording *recording);

    /* Returns the state that an execution leaves. */
    struct state (*state)(struct serial_source *self, const struct recording *recording);

    /* Gives the test its first sequence of observers, or its next. They are chosen to end well
     * after `serial`. Returns false when there is none left. */
    bool (*choose_observers)(struct serial_source *self, const struct recording *serial,
                             enum observer_use use, bool first);

    /* Sets aside any observers that the test came with, so that others are chosen; or with false,
     * puts them back. */
    void (*set_observers_aside)(struct serial_source *self, bool aside);

    /* Runs the test's observers after an execution. */
    void (*observe)(struct serial_source *self, const struct recording *recording,
                    struct variation variation, struct observation *observation);

    /* Follows `observe`. Returns the number of blocks that nothing reaches now. */
    uint32_t (*count_leaked)(struct serial_source *self);

    /* Evaluates one of the API's constant expressions. */
    uint64_t (*constant)(uint32_t index);
};

/* The oracle owns none of these. */
struct oracle {
    const struct api *api;
    const struct test *test;
    struct facts *facts;
    struct serial_source *source;
    bool replaying;    /* the failure is a stored one, and `facts` may have nothing from a search */
    uint64_t *excused; /* by rule: how often it has excused something */
    struct table *alike; /* the states that observers could not tell apart; empty for a new test */
};

/* Returns the set of all concurrent calls. */
static inline unsigned oracle_calls(const struct oracle *oracle)
{
    return (1U << oracle->test->concurrent) - 1;
}

#endif
