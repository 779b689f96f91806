/* Runs the current test under many schedules, and has each new outcome judged. */
#ifndef DUET_SEARCH_EXPLORATION_H
#define DUET_SEARCH_EXPLORATION_H

#include "search/context.h"

enum { MAX_PREEMPTIONS = 8 };

/* An execution of the search's test. Meanwhile the test has any observers that show the failure. */
struct failing_execution {
    enum kind kind;
    uint64_t signature; /* differs between causes, as far as the trace can tell */
    int preempted;      /* the first call that was preempted, or NO_CALL */
    uint32_t preemption_count;
    uint64_t preemptions[MAX_PREEMPTIONS]; /* a hash of the thread and the place of each */
    struct schedule schedule;
};

struct failure_listener {
    /* Takes a new failure, and returns a tag from 1 that stands for it. */
    uint32_t (*failed)(struct failure_listener *self, const struct failing_execution *failure);
    /* Takes the tag of a failure that has happened again. It may be NULL. */
    void (*repeated)(struct failure_listener *self, uint32_t tag);
    /* Takes the schedule of each new outcome that passes. It may be NULL. */
    void (*passed)(struct failure_listener *self, const struct schedule *schedule);
    bool satisfied; /* set it to end the exploration */
};

/* What makes a failure a new one, besides another outcome. */
enum failure_identity { BY_OUTCOME, BY_SIGNATURE, BY_PREEMPTIONS };

struct exploration {
    struct failure_listener *listener;
    enum failure_identity identity;
    struct scheduler *scheduler; /* NULL explores the schedules systematically */
    bool unreduced;              /* then it runs every one, without partial-order reduction */
    bool samples;                /* and a test that it does not soon finish is sampled as well */
    bool every_model;            /* a kind of failure is told again under weaker memory models */
    unsigned faults;             /* the set that may be injected */
    bool only_for_faults;        /* the test has just been explored without them */
    uint64_t budget;             /* see runner_cost */
    uint64_t after_failure;      /* the executions to go on for once one has failed; 0 is all */
};

struct explored {
    uint64_t executions;
    unsigned kinds, faults_offered; /* sets */
    unsigned judged;                /* the calls that ran in some execution that passed or failed */
    unsigned
        spun; /* those that some execution left in a spin loop, which does not count as a run */
    bool exhausted; /* no schedule was left out */
    unsigned bound; /* if some was, all with fewer preemptions and faults have run */

    /* A pass, or why some outcome was not judged. REASON_MISUSE makes the whole test void. */
    struct result obstacle;
    uint32_t function;          /* the call that it lies in */
    char message[MESSAGE_SIZE]; /* a clause on that call, as in "calls fork" */
};

static inline bool explored_is_misuse(const struct explored *explored)
{
    return result_has_reason(explored->obstacle, REASON_MISUSE);
}

/* Whether every schedule has run and has been judged. */
static inline bool explored_in_full(const struct explored *explored)
{
    return explored->exhausted && result_passed(explored->obstacle);
}

/* Returns the state that explorations need, which lasts as long as the process. */
struct explorer *explorer_new(void);

/* Explores the search's test, whose prefix must be the runner's saved one. */
struct explored explore(struct search *search, const struct exploration *exploration);

/* Call it when no prefix has run. Now and then it forgets which accesses have raced, so that they
 * do not slow the many tests in which they cannot. */
void explorer_forget_sites(struct search *search);

/* Makes `explored` describe a later exploration of the same test as well. */
void explored_add(struct explored *explored, const struct explored *later);

/* Hashes the set of preemptions. For a single preemption it returns that one's own hash. */
uint64_t failing_execution_key(const struct failing_execution *failure);

#endif
