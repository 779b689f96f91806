/* Decides what a reproducer asserts. */
#ifndef DUET_REPORT_REPRODUCER_EXPECTATION_H
#define DUET_REPORT_REPRODUCER_EXPECTATION_H

#include "report/reproducer/terms.h"

struct expectation {
    /* Lists of C conditions, one for each allowed outcome. If `finished` is empty, all results are
     * allowed; if `blocked` is, every call must return. */
    GPtrArray *finished, *blocked;
    bool may_skip[MAX_CALLS]; /* the call may lack an object that it takes */
    bool counts_callbacks;
    /* The sets of concurrent calls whose starts, and whose ends, the conditions put in order. */
    unsigned timed_starts, timed_ends;
    bool needs_callback; /* some thread must make one */
    bool checks_locks;   /* no thread may end with a lock held */
    unsigned leaked;     /* the most blocks that may leak */
    bool has_threads;    /* the subject has */
    bool is_blind;       /* the failing outcome meets all these conditions */
};

/* The caller frees the result with expectation_clear. */
struct expectation expectation_make(const struct draft *draft, const char *rows);
void expectation_clear(struct expectation *expectation);

/* Returns the name of the variable that counts the calls which a thread has finished. */
const char *expectation_counter(uint32_t thread);

/* Returns the name of the variable that has the moment at which a call began, or ended. */
const char *expectation_moment(uint32_t index, bool end);

#endif
