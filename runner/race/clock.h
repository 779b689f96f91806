/* Vector clocks. */
#ifndef DUET_RUNNER_RACE_CLOCK_H
#define DUET_RUNNER_RACE_CLOCK_H

#include "base/bits.h"
#include "model/schedule.h"

/* Most executions have only the first few threads, whose times fill one vector register. */
enum { CLOCK_LANES = 4 };

struct clock {
    _Alignas(16) int32_t times[MAX_THREADS];
};

/* `threads` is a set outside which all times are 0. */
static inline void clock_join(struct clock *restrict clock, const struct clock *restrict other,
                              unsigned threads)
{
    for (unsigned i = 0; i < CLOCK_LANES; i++)
        clock->times[i] = MAX(clock->times[i], other->times[i]);
    for (unsigned i = CLOCK_LANES; UNLIKELY(threads >> CLOCK_LANES) && i < MAX_THREADS; i++)
        clock->times[i] = MAX(clock->times[i], other->times[i]);
}

#endif
