/* Vector clocks. */
#ifndef DUET_RUNNER_RACE_CLOCK_H
#define DUET_RUNNER_RACE_CLOCK_H

#include "base/bits.h"
#include "model/schedule.h"

/* Most subjects have only the first few threads, whose times fill one vector register. So each
 * operation takes the `width` that is in use, which is a multiple of this. */
enum { CLOCK_LANES = 4 };

struct clock {
    _Alignas(16) int32_t times[MAX_THREADS];
};

/* Declares `lane` and runs the statement for each lane below the width. */
#define FOR_EACH_LANE(lane, width, statement)                                                      \
    do {                                                                                           \
        size_t first_lane = 0;                                                                     \
        do {                                                                                       \
            for (size_t offset = 0; offset < CLOCK_LANES; offset++) {                              \
                size_t lane = first_lane + offset;                                                 \
                statement;                                                                         \
            }                                                                                      \
        } while (UNLIKELY((first_lane += CLOCK_LANES) < (width)));                                 \
    } while (0)

static inline void clock_fill(struct clock *clock, int32_t time, unsigned width)
{
    FOR_EACH_LANE(lane, width, clock->times[lane] = time);
}

static inline void clock_copy(struct clock *restrict clock, const struct clock *restrict other,
                              unsigned width)
{
    FOR_EACH_LANE(lane, width, clock->times[lane] = other->times[lane]);
}

static inline void clock_join(struct clock *restrict clock, const struct clock *restrict other,
                              unsigned width)
{
    FOR_EACH_LANE(lane, width, clock->times[lane] = MAX(clock->times[lane], other->times[lane]));
}

/* Joins a clock as if none of its times were later than `limit`. */
static inline void clock_join_until(struct clock *restrict clock,
                                    const struct clock *restrict other, int32_t limit,
                                    unsigned width)
{
    FOR_EACH_LANE(lane, width, {
        int32_t time = MIN(other->times[lane], limit);
        clock->times[lane] = MAX(clock->times[lane], time);
    });
}

#endif
