/* Timers in virtual time. Source: timerfd_create(2). */
#include "runner/os/countdown.h"
#include "runner/os/epoll.h"
#include "runner/os/transfer.h"

#include <sys/timerfd.h>

struct timer {
    struct description description;
    struct countdown countdown;
};

static uint64_t count_expiries(const struct timer *timer)
{
    kernel_observe(timer);
    uint64_t expiries = countdown_due(&timer->countdown);
    if (!expiries && timer->countdown.expiry)
        kernel_expect(timer->countdown.expiry);
    return expiries;
}

static long read_timer(struct description *description, struct transfer *transfer)
{
    struct timer *timer = (struct timer *)description;
    uint64_t expiries = count_expiries(timer);
    if (transfer->size < sizeof expiries)
        return -EINVAL;
    if (!expiries)
        return -EAGAIN;
    countdown_take(&timer->countdown, expiries);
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
    kernel_observe(timer);
    struct itimerspec now = countdown_get(timer->countdown);
    kernel_put(setting, &now, sizeof now);
    return 0;
}

static long model_settime(int number, int flags, const struct itimerspec *setting,
                          struct itimerspec *old)
{
    struct itimerspec wanted;
    kernel_get(&wanted, setting, sizeof wanted);
    if ((flags & ~(TFD_TIMER_ABSTIME | TFD_TIMER_CANCEL_ON_SET)) || !countdown_is_valid(&wanted))
        return -EINVAL;
    struct timer *timer = descriptor_as(number, &type);
    if (!timer)
        return descriptor_error(number, EINVAL);
    if (old)
        model_gettime(number, old);
    countdown_set(&timer->countdown, &wanted, flags & TFD_TIMER_ABSTIME);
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
