#include "runner/os/countdown.h"

uint64_t countdown_due(const struct countdown *countdown)
{
    int64_t late = countdown->expiry ? time_now() - countdown->expiry : -1;
    return late < 0 ? 0 : 1 + (uint64_t)(countdown->interval ? late / countdown->interval : 0);
}

void countdown_take(struct countdown *countdown, uint64_t expiries)
{
    countdown->expiry = expiries && !countdown->interval
                            ? 0
                            : countdown->expiry + (int64_t)expiries * countdown->interval;
}

bool countdown_is_valid(const struct itimerspec *setting)
{
    return time_valid(&setting->it_value) && time_valid(&setting->it_interval) &&
           setting->it_value.tv_sec >= 0 && setting->it_interval.tv_sec >= 0;
}

void countdown_set(struct countdown *countdown, const struct itimerspec *setting, bool absolute)
{
    int64_t value = time_from(&setting->it_value);
    countdown->expiry = !value || absolute ? value : time_after(value);
    countdown->interval = time_from(&setting->it_interval);
}

struct itimerspec countdown_get(struct countdown countdown)
{
    countdown_take(&countdown, countdown_due(&countdown));
    return (struct itimerspec){
        timespec_of(countdown.interval),
        timespec_of(countdown.expiry ? countdown.expiry - time_after(0) : 0)};
}
