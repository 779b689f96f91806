/* POSIX timers that notify by a thread, or not at all. As in glibc, each expiry starts a new
 * thread, which may still call the function after the timer is deleted. Sources: timer_create(2),
 * timer_settime(2), timer_getoverrun(2), sigevent(7), and timer_routines.c in glibc. */
#include "runner/memory/journal.h"
#include "runner/os/countdown.h"
#include "runner/threads/thread.h"

#include <limits.h>
#include <signal.h>

enum { MAX_TIMERS = 32 };

/* A timer that notifies has a thread of its own, which waits for its expiries. */
static struct timer {
    uint32_t uses; /* events are on this, and its changes show that the thread does not spin */
    bool exists, has_thread;
    int overruns;
    struct countdown countdown;
    void (*function)(union sigval); /* or NULL */
    union sigval value;
    uintptr_t pc;
} timers[MAX_TIMERS];

static struct timer *edit(struct timer *timer, uintptr_t pc)
{
    engine_point(&timer->uses, pc);
    trace_access(EVENT_UPDATE, EVENT_ACQ_REL, &timer->uses, sizeof timer->uses, pc);
    JOURNAL(*timer);
    timer->uses++;
    return timer;
}

/* Returns NULL and sets errno if there is no such timer. */
static struct timer *find(timer_t id, uintptr_t pc)
{
    uintptr_t index = (uintptr_t)id - 1;
    if (index < MAX_TIMERS && edit(&timers[index], pc)->exists)
        return &timers[index];
    errno = EINVAL;
    return NULL;
}

/* The function gets its value in the same register as the routine of a thread does. */
static void notify(struct timer *timer, uint64_t expiries)
{
    pthread_t thread;
    countdown_take(&timer->countdown, expiries);
    timer->overruns = (int)MIN(expiries - 1, INT_MAX);
    thread_create(&thread, true, (void *(*)(void *))(duet_code)timer->function,
                  timer->value.sival_ptr, timer->pc);
}

static void *watch(void *argument)
{
    struct timer *timer = argument;
    while (edit(timer, timer->pc)->exists) {
        uint64_t expiries = countdown_due(&timer->countdown);
        int64_t deadline = timer->countdown.expiry ? timer->countdown.expiry : NO_DEADLINE;
        if (expiries)
            notify(timer, expiries);
        else if (queue_join((uintptr_t)timer, deadline, false) == WAKEUP_SIGNALLED)
            queue_block(timer->pc);
    }
    timer->has_thread = false;
    return NULL;
}

static int model_create(clockid_t clock, const struct sigevent *event, timer_t *id)
{
    pthread_t thread;
    if (!event || event->sigev_notify == SIGEV_SIGNAL || event->sigev_notify == SIGEV_THREAD_ID)
        engine_unmodelled("makes a timer that sends a signal, which duet does not model");
    if ((event->sigev_notify != SIGEV_NONE && event->sigev_notify != SIGEV_THREAD) ||
        !is_clock(clock))
        return fail_with(EINVAL);
    model_update((uintptr_t)timers, CALLER_PC);
    struct timer *timer = timers;
    for (; timer->exists || timer->has_thread; timer++)
        if (timer == timers + MAX_TIMERS - 1)
            engine_limit("has too many timers");
    bool notifies = event->sigev_notify == SIGEV_THREAD;
    JOURNAL(*timer);
    *timer = (struct timer){0,
                            true,
                            notifies,
                            .function = event->sigev_notify_function,
                            .value = event->sigev_value,
                            .pc = CALLER_PC};
    *id = (timer_t)(timer - timers + 1);
    return notifies ? thread_create(&thread, true, watch, timer, CALLER_PC) : 0;
}

static int model_set(timer_t id, int flags, const struct itimerspec *setting,
                     struct itimerspec *old)
{
    struct timer *timer = find(id, CALLER_PC);
    if (!timer || !countdown_is_valid(setting))
        return fail_with(EINVAL);
    struct itimerspec before = countdown_get(timer->countdown);
    countdown_set(&timer->countdown, setting, flags & TIMER_ABSTIME);
    if (old)
        *old = before;
    queue_wake((uintptr_t)timer, 1, CALLER_PC);
    return 0;
}

static int model_get(timer_t id, struct itimerspec *setting)
{
    const struct timer *timer = find(id, CALLER_PC);
    if (timer)
        *setting = countdown_get(timer->countdown);
    return timer ? 0 : -1;
}

static int model_overruns(timer_t id)
{
    const struct timer *timer = find(id, CALLER_PC);
    return timer ? timer->overruns : -1;
}

static int model_delete(timer_t id)
{
    struct timer *timer = find(id, CALLER_PC);
    if (!timer)
        return -1;
    timer->exists = false;
    queue_wake((uintptr_t)timer, 1, CALLER_PC);
    return 0;
}

const struct binding timer_bindings[] = {
    BIND(timer_create, model_create),       BIND(timer_settime, model_set),
    BIND(timer_gettime, model_get),         BIND(timer_delete, model_delete),
    BIND(timer_getoverrun, model_overruns), {0},
};
