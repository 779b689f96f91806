/* Timers in virtual time. Source: timerfd_create(2). */
#include "runner/os/epoll.h"
#include "runner/os/transfer.h"

#include <sys/timerfd.h>

struct timer {
    struct description description;
    int64_t expiry; /* the first that has not been read, or 0 */
    int64_t interval;
};

static uint64_t count_expiries(const struct timer *timer)
{
    kernel_observe(timer);
    if (!timer->expiry)
        return 0;
    int64_t late = time_now() - timer->expiry;
    if (late >= 0)
        return 1 + (uint64_t)(timer->interval ? late / timer->interval : 0);
    kernel_expect(timer->expiry);
    return 0;
}

static int64_t next_expiry(const struct timer *timer, uint64_t expiries)
{
    return expiries && !timer->interval ? 0 : timer->expiry + (int64_t)expiries * timer->interval;
}

static long read_timer(struct description *description, struct transfer *transfer)
{
    struct timer *timer = (struct timer *)description;
    uint64_t expiries = count_expiries(timer);
    if (transfer->size < sizeof expiries)
        return -EINVAL;
    if (!expiries)
        return -EAGAIN;
    timer->expiry = next_expiry(timer, expiries);
    kernel_change(timer);
    epoll_signal(description, POLLIN);
    return transfer_to_subject(transfer, &expiries, sizeof expiries);
}

static unsigned ready(struct description *description)
{
    return count_expiries((struct timer *)description) ? POLLIN : 0;
}

static const struct description_type type = {
    .read = read_timer, .ready = ready, .mode = S_IRUSR | S_IWUSR};

static long model_create(clockid_t clock, int flags)
{
    if ((flags & ~(TFD_CLOEXEC | TFD_NONBLOCK)) ||
        (clock != CLOCK_REALTIME && clock != CLOCK_MONOTONIC && clock != CLOCK_BOOTTIME))
        return -EINVAL;
    return descriptor_open(description_new(&type, sizeof(struct timer), O_RDWR | flags), flags);
}

static long model_gettime(int number, struct itimerspec *setting)
{
    const struct timer *timer = descriptor_as(number, &type);
    if (!timer)
        return descriptor_error(number, EINVAL);
    int64_t next = next_expiry(timer, count_expiries(timer));
    struct itimerspec now = {timespec_of(timer->interval),
                             timespec_of(next ? next - time_after(0) : 0)};
    kernel_put(setting, &now, sizeof now);
    return 0;
}

static long model_settime(int number, int flags, const struct itimerspec *setting,
                          struct itimerspec *old)
{
    struct itimerspec wanted;
    kernel_get(&wanted, setting, sizeof wanted);
    if ((flags & ~(TFD_TIMER_ABSTIME | TFD_TIMER_CANCEL_ON_SET)) || !time_valid(&wanted.it_value) ||
        !time_valid(&wanted.it_interval) || wanted.it_value.tv_sec < 0 ||
        wanted.it_interval.tv_sec < 0)
        return -EINVAL;
    struct timer *timer = descriptor_as(number, &type);
    if (!timer)
        return descriptor_error(number, EINVAL);
    if (old)
        model_gettime(number, old);
    int64_t value = time_from(&wanted.it_value);
    timer->expiry = !value || (flags & TFD_TIMER_ABSTIME) ? value : time_after(value);
    timer->interval = time_from(&wanted.it_interval);
    kernel_change(timer);
    epoll_signal(&timer->description, POLLIN);
    return 0;
}

const struct system_binding timerfd_calls[] = {
    SHARED_CALL(timerfd_create, model_create),
    SHARED_CALL(timerfd_settime, model_settime),
    SHARED_CALL(timerfd_gettime, model_gettime),
    {0},
};
