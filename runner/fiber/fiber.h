/* A thread of the subject, which the engine runs as a fiber. Thread 0 runs the prefix and the
 * observers, and the next ones run the concurrent calls. The rest are background threads: those
 * that the subject starts. */
#ifndef DUET_RUNNER_FIBER_FIBER_H
#define DUET_RUNNER_FIBER_FIBER_H

#include "model/event.h"
#include "model/schedule.h"
#include "model/test.h"
#include "runner/x86_64/arch.h"

enum {
    FIRST_BACKGROUND = 1 + MAX_TEST_THREADS,
    FOREGROUND = (1 << FIRST_BACKGROUND) - 1, /* the set of the threads before it */
    TEST_THREADS = FOREGROUND & ~1,
    STACK_SIZE = 8 << 20,
    STACK_GUARD = 1 << 20,
};

#define BACKGROUND (~(thread_set)FOREGROUND)

/* It holds when the word has none of the mask's bits or, with `when_set`, when it has any. */
struct wait_condition {
    const uint32_t *word;
    uint32_t mask;
    bool when_set;
};

/* Of the system call that a thread is making. See os/kernel.h. */
struct system_state {
    uintptr_t caller;
    uint64_t observed; /* a filter of the objects */
    int64_t expected;
    uint32_t futex_bits;
};

struct thread {
    struct context context;
    uintptr_t tls;
    char *stack_top;
    struct thread_clocks *clocks;
    void (*body)(void);
    unsigned id;

    struct wait_condition awaited;
    struct event pending; /* what it waits to do */
    uintptr_t site;       /* the site at which it has stopped, or 0 */

    unsigned faults;     /* the set that it may meet */
    unsigned faults_met; /* the visible ones that it has met */
    int locks_held;
    unsigned calls;       /* how many it has started */
    uintptr_t call_frame; /* where its stack stood when its call began */
    uint32_t *began;      /* unless it is NULL, it receives the number of the thread's next step */

    uintptr_t queue; /* the key of the queue that it is in, or 0; see queue.h */
    uint32_t woken;
    bool timed_out, sleeping;
    bool may_wake; /* spuriously */
    int64_t deadline;

    bool in_queue;    /* from queue_join to the end of queue_block */
    uint8_t accepts;  /* the interrupts that may end its wait; see threads/interrupt.h */
    bool interrupted; /* one has ended its wait in a queue */
    bool waits_again; /* one has broken into engine_wait */

    uintptr_t libc_caller; /* the place from which it last entered libc */
    struct system_state system;
};

/* Each member is a set of threads. */
struct thread_sets {
    thread_set live;
    thread_set waiting;       /* they can run only when their wait condition holds */
    thread_set timed;         /* their wait has a deadline */
    thread_set parked, stuck; /* see spin.h */
    thread_set held_back;     /* a serial order is running another thread's call */
    thread_set awaiting_idle; /* they go on only when no other thread can */
};

static inline bool wait_satisfied(struct wait_condition awaited)
{
    return ((*awaited.word & awaited.mask) != 0) == awaited.when_set;
}

#endif
