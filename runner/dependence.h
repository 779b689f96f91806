/* Which steps of an execution depend on each other, and which orders are worth reversing.
 * This is source-set DPOR (Abdulla, Aronis, Jonsson and Sagonas, POPL 2014). */
#ifndef DUET_RUNNER_DEPENDENCE_H
#define DUET_RUNNER_DEPENDENCE_H

#include <stdbool.h>
#include <stdint.h>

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

struct footprint dependence_footprint(uint32_t step);
bool dependence_disturbs(uint32_t step, const struct footprint *footprint);

/* Asks that one of `threads`, and `best` if it can, also run in place of `step`.
 * False when none of them can run there. When the later step may block, a sleeping thread does not
 * count: the executions that it leads may be ones in which that step never happens. */
typedef bool (*reversal)(void *context, uint32_t step, unsigned threads, unsigned best,
                         bool may_block);

/* The order among the steps of the last execution that was analysed. */
struct dependence *dependence_new(void);

/* Reports each race whose later step is `first` or after it. The first `same` steps are those of
 * the last execution, and `same` is at most `first`. False when the trace is too long to report
 * them all. */
bool dependence_reverse_races(struct dependence *dependence, uint32_t same, uint32_t first,
                              reversal reverse, void *context);

#endif
