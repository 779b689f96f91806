/* Vector clocks. */
#ifndef DUET_RUNNER_RACE_CLOCK_H
#define DUET_RUNNER_RACE_CLOCK_H

#include "model/schedule.h"

struct clock {
    _Alignas(16) int16_t times[MAX_THREADS];
};

static inline void clock_join(struct clock *restrict clock, const struct clock *restrict other)
{
    for (unsigned i = 0; i < MAX_THREADS; i++)
        clock->times[i] =
            (int16_t)(clock->times[i] > other->times[i] ? clock->times[i] : other->times[i]);
}

#endif
