/* Queues of waiting threads, and the virtual time in which their deadlines pass. */
#ifndef DUET_RUNNER_QUEUE_H
#define DUET_RUNNER_QUEUE_H

#include "runner/engine.h"

#include <time.h>

#define NANOSECONDS INT64_C(1000000000)
#define NO_DEADLINE INT64_MAX

/* What time and rand have been to the current run. */
extern struct chance {
    bool time_read, time_moved, random_drawn;
    bool background_timer; /* a background thread's deadline has passed */
    unsigned variation;    /* makes time and rand differ, to see which results follow them */
} chance;

/* Nanoseconds on every clock. It moves only by sleeps, timeouts and spins. */
int64_t time_now(void);
void time_pass(int64_t nanoseconds);
void time_reach(int64_t deadline);
int64_t time_from(const struct timespec *time);
int64_t time_after(int64_t nanoseconds);

static inline bool time_valid(const struct timespec *time)
{
    return time->tv_nsec >= 0 && time->tv_nsec < NANOSECONDS;
}

enum wakeup { WAKEUP_SIGNALLED, WAKEUP_TIMED_OUT, WAKEUP_SPURIOUS };

/* Joins the queue of `key`. If a fault ends the wait instead, it returns that and does not join. */
enum wakeup queue_join(uintptr_t key, int64_t deadline, bool may_be_spurious);

/* Blocks after queue_join, until a wake or the deadline. */
enum wakeup queue_block(uintptr_t pc);

/* Wakes up to `count` waiters, and returns how many. */
unsigned queue_wake(uintptr_t key, unsigned count, uintptr_t pc);
unsigned queue_waiters(uintptr_t key);

/* engine_wait with a deadline. False when the deadline came first. */
bool queue_wait_until(struct gate gate, enum event_kind kind, int64_t deadline, uintptr_t pc);

void queue_sleep(int64_t deadline, uintptr_t pc);

/* When no thread can run, these pass the earliest deadline, a bounded number of times. */
bool queue_expire_background(void);
bool queue_expire_foreground(void);

extern struct expiries {
    unsigned background, foreground;
} expiries;

static inline void queue_renew_patience(void)
{
    expiries = (struct expiries){0, 0};
}

#endif
