/* Which steps of an execution depend on each other, and which orders are worth reversing.
 * This is source-set DPOR (Abdulla, Aronis, Jonsson and Sagonas, POPL 2014). */
#ifndef DUET_RUNNER_SCHEDULE_DEPENDENCE_H
#define DUET_RUNNER_SCHEDULE_DEPENDENCE_H

#include "runner/execution.h"

enum { FOOTPRINT_TOUCHES = 3 };

/* What a step touches, kept after its trace is gone. */
struct footprint {
    struct touch {
        uintptr_t address;
        uint32_t size;
        bool writes;
    } touches[FOOTPRINT_TOUCHES];
    uint8_t count;
    uint8_t flags; /* of the step */
    bool valid;    /* false when it is unknown or too large */
};

/* Returns the footprint of a finished step. */
struct footprint dependence_footprint(const struct trace *trace, uint32_t step);

/* Whether a finished step conflicts with the step that had the footprint. */
bool dependence_disturbs(const struct trace *trace, uint32_t step,
                         const struct footprint *footprint);

/* Asks for an execution in which one of `threads`, `best` if possible, runs in place of `step`.
 * Returns false when none of them can run there. When the later step may block, a sleeping thread
 * does not count: the executions that it leads may be ones in which that step never happens. */
typedef bool (*reversal)(void *context, uint32_t step, thread_set threads, unsigned best,
                         bool may_block);

/* Returns room for the order among the steps of one execution. It lasts as long as the process. */
struct dependence *dependence_new(void);

/* Calls `reverse` for each race whose later step is `first` or after it. The first `same` steps are
 * those of the last execution that it was given, and `same` is at most `first`. Returns false when
 * the trace is too long to report every race. */
bool dependence_reverse_races(struct dependence *dependence, const struct execution *execution,
                              uint32_t same, uint32_t first, reversal reverse, void *context);

#endif
