/* Clocks and sleeps. All clocks show the same virtual time. Sources: clock_gettime(2),
 * clock_nanosleep(2), gettimeofday(2), sleep(3). */
#include "runner/loader/libc.h"
#include "runner/os/kernel.h"
#include "runner/threads/interrupt.h"

#include <sys/time.h>

enum { MICROSECOND = 1000, THRD_SLEEP_FAILED = -2 };

static int model_clock_gettime(clockid_t clock, struct timespec *time)
{
    if (!is_clock(clock))
        return fail_with(EINVAL);
    uintptr_t pc = libc_caller(CALLER_PC);
    int64_t now = time_now();
    /* The event lets a loop that only reads the clock be seen as a spin. */
    if (runtime.log.next >= runtime.log.checkpoint)
        engine_point((void *)TRACE_ABSTRACT, pc);
    trace_abstract(EVENT_YIELD, 0, 0, pc);
    *time = timespec_of(now);
    return 0;
}

static int model_timespec_get(struct timespec *time, int base)
{
    model_clock_gettime(CLOCK_REALTIME, time);
    return base;
}

static int model_gettimeofday(struct timeval *time, struct timezone *zone)
{
    struct timespec now;
    model_clock_gettime(CLOCK_REALTIME, &now);
    if (time)
        TIMESPEC_TO_TIMEVAL(time, &now);
    if (zone)
        *zone = (struct timezone){0};
    return 0;
}

static time_t model_time(time_t *seconds)
{
    struct timespec now;
    model_clock_gettime(CLOCK_REALTIME, &now);
    if (seconds)
        *seconds = now.tv_sec;
    return now.tv_sec;
}

static clock_t model_clock(void)
{
    return time_now() / MICROSECOND;
}

/* `left` may be NULL. A real sleep is never exact, and a loop may wait for the clock to pass a
 * time. */
static int sleep_for(const struct timespec *time, bool absolute, struct timespec *left,
                     uintptr_t pc)
{
    if (!time_valid(time) || time->tv_sec < 0)
        return EINVAL;
    int64_t deadline = absolute ? time_from(time) : time_after(time_from(time) + 1);
    if (interrupt_sleep(deadline, pc))
        return 0;
    if (left && !absolute)
        *left = timespec_of(MAX(0, deadline - 1 - time_after(0)));
    return EINTR;
}

static int model_nanosleep(const struct timespec *time, struct timespec *left)
{
    return fail_with(sleep_for(time, false, left, CALLER_PC));
}

static int model_clock_nanosleep(clockid_t clock, int flags, const struct timespec *time,
                                 struct timespec *left)
{
    if (!is_clock(clock) || clock == CLOCK_THREAD_CPUTIME_ID)
        return EINVAL;
    return sleep_for(time, flags & TIMER_ABSTIME, left, CALLER_PC);
}

static int model_thrd_sleep(const struct timespec *time, struct timespec *left)
{
    int error = sleep_for(time, false, left, CALLER_PC);
    return error == EINTR ? -1 : error ? THRD_SLEEP_FAILED : 0;
}

static int model_clock_getres(clockid_t clock, struct timespec *resolution)
{
    if (resolution && is_clock(clock))
        *resolution = (struct timespec){0, 1};
    return fail_with(is_clock(clock) ? 0 : EINVAL);
}

static long call_clock_getres(clockid_t clock, struct timespec *resolution)
{
    return model_clock_getres(clock, resolution) ? -EINVAL : 0;
}

static int model_usleep(unsigned microseconds)
{
    struct timespec time = timespec_of((int64_t)microseconds * MICROSECOND);
    return fail_with(sleep_for(&time, false, NULL, CALLER_PC));
}

static unsigned model_sleep(unsigned seconds)
{
    struct timespec time = {seconds, 0};
    return sleep_for(&time, false, &time, CALLER_PC) ? (unsigned)time.tv_sec : 0;
}

static long call_clock_gettime(clockid_t clock, struct timespec *time)
{
    engine_yield(0, kernel_caller());
    if (is_clock(clock))
        *time = timespec_of(time_now());
    return is_clock(clock) ? 0 : -EINVAL;
}

static long call_clock_nanosleep(clockid_t clock, int flags, const struct timespec *time,
                                 struct timespec *left)
{
    return is_clock(clock) ? -sleep_for(time, flags & TIMER_ABSTIME, left, kernel_caller())
                           : -EINVAL;
}

static long call_nanosleep(const struct timespec *time, struct timespec *left)
{
    return call_clock_nanosleep(CLOCK_MONOTONIC, 0, time, left);
}

const struct system_binding clock_calls[] = {
    LOCAL_CALL(clock_gettime, call_clock_gettime),
    LOCAL_CALL(clock_getres, call_clock_getres),
    LOCAL_CALL(clock_nanosleep, call_clock_nanosleep),
    LOCAL_CALL(nanosleep, call_nanosleep),
    {0},
};

const struct binding clock_bindings[] = {
    BIND(clock_gettime, model_clock_gettime),
    BIND(timespec_get, model_timespec_get),
    BIND(gettimeofday, model_gettimeofday),
    BIND(time, model_time),
    BIND(clock, model_clock),
    BIND(nanosleep, model_nanosleep),
    BIND(thrd_sleep, model_thrd_sleep),
    BIND(clock_getres, model_clock_getres),
    BIND(clock_nanosleep, model_clock_nanosleep),
    BIND(usleep, model_usleep),
    BIND(sleep, model_sleep),
    {0},
};
