/* Clocks and sleeps. All clocks show the same virtual time. */
#include "runner/fiber/model.h"

#include <sys/time.h>

enum { MICROSECOND = 1000 };

static int model_clock_gettime(clockid_t clock, struct timespec *time)
{
    (void)clock;
    int64_t now = time_now();
    /* The event lets a loop that only reads the clock be seen as a spin. */
    if (runtime.log.next >= runtime.log.checkpoint)
        engine_point((void *)TRACE_ABSTRACT, CALLER_PC);
    trace_abstract(EVENT_YIELD, 0, 0, CALLER_PC);
    *time = (struct timespec){now / NANOSECONDS, now % NANOSECONDS};
    return 0;
}

static int model_timespec_get(struct timespec *time, int base)
{
    model_clock_gettime(CLOCK_REALTIME, time);
    return base;
}

static int model_gettimeofday(struct timeval *time)
{
    struct timespec now;
    model_clock_gettime(CLOCK_REALTIME, &now);
    if (time)
        TIMESPEC_TO_TIMEVAL(time, &now);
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

static int sleep_for(const struct timespec *time, bool absolute, uintptr_t pc)
{
    if (!time_valid(time) || time->tv_sec < 0)
        return EINVAL;
    queue_sleep(absolute ? time_from(time) : time_after(time_from(time)), pc);
    return 0;
}

static int model_nanosleep(const struct timespec *time)
{
    return fail_with(sleep_for(time, false, CALLER_PC));
}

static int model_clock_nanosleep(clockid_t clock, int flags, const struct timespec *time)
{
    (void)clock;
    return sleep_for(time, flags & TIMER_ABSTIME, CALLER_PC);
}

static int model_usleep(unsigned microseconds)
{
    queue_sleep(time_after((int64_t)microseconds * MICROSECOND), CALLER_PC);
    return 0;
}

static unsigned model_sleep(unsigned seconds)
{
    queue_sleep(time_after(seconds * NANOSECONDS), CALLER_PC);
    return 0;
}

const struct binding clock_bindings[] = {
    BIND(clock_gettime, model_clock_gettime),
    BIND(timespec_get, model_timespec_get),
    BIND(gettimeofday, model_gettimeofday),
    BIND(time, model_time),
    BIND(clock, model_clock),
    BIND(nanosleep, model_nanosleep),
    BIND(thrd_sleep, model_nanosleep),
    BIND(clock_nanosleep, model_clock_nanosleep),
    BIND(usleep, model_usleep),
    BIND(sleep, model_sleep),
    {0},
};
