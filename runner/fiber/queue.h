/* Queues of waiting threads, and the virtual time in which their deadlines pass. */
#ifndef DUET_RUNNER_FIBER_QUEUE_H
#define DUET_RUNNER_FIBER_QUEUE_H

#include "runner/fiber/engine.h"

#include <time.h>

#define NANOSECONDS INT64_C(1000000000)
#define NO_DEADLINE INT64_MAX

/* Returns the time in nanoseconds, and notes that the subject has read it. All clocks show this
 * time, and only sleeps, timeouts and spins move it. */
int64_t time_now(void);

/* Sets the time, which may go back. */
void time_set(int64_t time);

/* These move the time forward: by a span, or to a deadline that has not passed yet. */
void time_pass(int64_t nanoseconds);
void time_reach(int64_t deadline);

/* Converts a valid timespec to nanoseconds. */
int64_t time_from(const struct timespec *time);

/* Returns the deadline that lies so far ahead. This does not count as reading the clock. */
int64_t time_after(int64_t nanoseconds);

static inline bool time_valid(const struct timespec *time)
{
    return time->tv_nsec >= 0 && time->tv_nsec < NANOSECONDS;
}

enum wakeup { WAKEUP_SIGNALLED, WAKEUP_TIMED_OUT, WAKEUP_SPURIOUS };

/* Puts the current thread in the queue of `key`, and returns WAKEUP_SIGNALLED. If a fault ends the
 * wait at once, it returns that wakeup and the thread does not join. */
enum wakeup queue_join(uintptr_t key, int64_t deadline, bool may_be_spurious);

/* Follows queue_join. It blocks until a wake or the deadline, and returns which one came. */
enum wakeup queue_block(uintptr_t pc);

/* Wakes up to `count` waiters, and returns how many it woke. */
unsigned queue_wake(uintptr_t key, unsigned count, uintptr_t pc);

/* The same for a set of threads that are in queues. */
unsigned queue_wake_among(thread_set waiters, unsigned count, uintptr_t pc);

/* Wakes every waiter that may wake spuriously. Returns whether there was one. */
bool queue_wake_spuriously(void);

/* Returns the set of threads in the queue of `key`. */
thread_set queue_waiters(uintptr_t key);

/* Does engine_wait with a deadline. Returns false when the deadline came first. */
bool queue_wait_until(struct wait_condition awaited, enum event_kind kind, int64_t deadline,
                      uintptr_t pc);

/* Makes the current thread sleep until the deadline. */
void queue_sleep(int64_t deadline, uintptr_t pc);

/* Lets the deadline of a waiting thread pass. */
void queue_expire(struct thread *thread);

#endif
