/* The expiries of a timer in virtual time, for timerfds and POSIX timers. */
#ifndef DUET_RUNNER_OS_COUNTDOWN_H
#define DUET_RUNNER_OS_COUNTDOWN_H

#include "runner/os/kernel.h"

struct countdown {
    int64_t expiry; /* the first that has not been taken, or 0 */
    int64_t interval;
};

/* Returns how many expiries are there to take. */
uint64_t countdown_due(const struct countdown *countdown);
void countdown_take(struct countdown *countdown, uint64_t expiries);

bool countdown_is_valid(const struct itimerspec *setting);
void countdown_set(struct countdown *countdown, const struct itimerspec *setting, bool absolute);
struct itimerspec countdown_get(struct countdown countdown);

#endif
