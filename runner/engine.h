/* Threads as fibers in one OS thread, and the scheduling points at which they take turns.
 * Thread 0 runs the prefix and the observers, the next ones the concurrent calls, and the rest
 * are background threads: those that the subject starts. */
#ifndef DUET_RUNNER_ENGINE_H
#define DUET_RUNNER_ENGINE_H

#include "runner/scheduler.h"
#include "runner/sites.h"
#include "runner/trace.h"
#include "runner/x86_64/cpu.h"
#include "runner/x86_64/translate.h"

#define STACKS ((uintptr_t)0x0e0000000000)
#define HOOK_PC ((uintptr_t)__builtin_return_address(0)) /* in a hook of compiled code */
#define CALLER_PC original_pc(HOOK_PC)
#define EXPORTED __attribute__((visibility("default")))

enum {
    FIRST_BACKGROUND = 1 + MAX_TEST_THREADS,
    FOREGROUND = (1 << FIRST_BACKGROUND) - 1,
    STACK_SIZE = 8 << 20,
    STACK_GUARD = 1 << 20,
    YIELD_WEIGHT = 64, /* in steps, for fairness */
};

enum end {
    END_AT_REST, /* no thread can go on */
    END_FAILED,
    END_BUDGET,
    END_UNMODELLED,
    END_ABANDONED,
};

struct ending {
    enum end end;
    enum kind kind; /* of a failure */
    unsigned thread;
    char message[REASON_SIZE];
};

/* Open when the word has none of the mask's bits, or with `when_set`, when it has any. */
struct gate {
    const uint32_t *word;
    uint32_t mask;
    bool when_set;
};

struct thread {
    struct context context;
    uintptr_t tls;
    char *stack_top;
    void (*body)(void);
    unsigned id;

    struct gate gate;
    struct event pending; /* what it waits to do */
    uintptr_t site;       /* at which it has stopped, or 0 */

    unsigned faults, faults_met; /* the kinds that it may meet, and the visible ones that it has */
    int locks_held;
    uint32_t *began; /* receives the number of its next step */

    uintptr_t queue; /* see queue.h */
    uint32_t woken;
    bool timed_out, sleeping;
    int64_t deadline;
};

/* Sets of threads. */
struct thread_sets {
    unsigned live, gated, timed;
    unsigned parked, stuck; /* see spin.h */
    unsigned held;          /* kept back while a serial order runs another call */
    unsigned resting;       /* waiting until no other can run */
};

struct engine_options {
    struct scheduler *scheduler; /* NULL always takes the usual option */
    unsigned faults, fault_budget;
    uint64_t work_budget;
    bool real_time;          /* the order of calls' starts and returns matters */
    bool (*when_idle)(void); /* may let a held thread go; true if it did */
};

extern struct engine {
    struct thread *current; /* NULL outside executions */
    struct thread_sets sets;
    struct engine_options options;
    unsigned streak;   /* steps of the current thread in a row */
    unsigned patience; /* multiplies every bound on waiting */
    bool burning;      /* see spin.h */
    bool switches_tls;
    uint64_t runs;
    uint64_t effort;    /* of all runs so far, in units of about one event */
    struct event *fuse; /* the trace is full, or the budget spent, from here on */

    /* Of the last execution. */
    uint64_t work; /* events that are not in the trace, and the like of them in other effort */
    unsigned faults_offered, faults_injected, fault_count;
    unsigned stranded; /* the threads that ended at a closed gate */
    unsigned unfinished;
    bool stalled; /* a spin was given the time to end by itself */
    struct ending ending;

    struct thread threads[MAX_THREADS];
    struct schedule schedule;
} engine;

void engine_start(void);

/* The thread runs `body` from the next scheduling point, or the next engine_run. */
struct thread *engine_spawn(unsigned id, void (*body)(void));

/* Runs the live threads, with engine.options, until none can go on. Background threads keep
 * their places for the next run. */
void engine_run(void);

/* The rest is for code that runs on a fiber. */

_Noreturn void engine_exit_thread(void);
_Noreturn void engine_stop(enum end end);
__attribute__((format(printf, 2, 3))) _Noreturn void engine_fail(enum kind kind, const char *format,
                                                                 ...);
__attribute__((format(printf, 1, 2))) _Noreturn void engine_unmodelled(const char *format, ...);

/* Lets other threads run before the current one acts on `address`. An event that scheduling can
 * see must be logged next. */
void engine_point(const volatile void *address, uintptr_t pc);

/* A point at which the thread stays until the gate is open. */
void engine_wait(struct gate gate, enum event_kind kind, uintptr_t pc);

/* A point with an event that touches nothing. `weight` counts against the thread's fair share. */
void engine_yield(unsigned weight, uintptr_t pc);

/* Waits until the background threads have come to rest. */
void engine_settle(void);

unsigned engine_choose(const struct choice *choice);
unsigned engine_choose_thread(unsigned threads);
unsigned engine_runnable(unsigned threads);

/* Counts effort that logs no events against the budget. */
void engine_spend(uint64_t work);

bool engine_inject(enum fault fault, uintptr_t pc);

/* Stops exploring the fault that was last injected, at its place in the code. */
void engine_shun_fault(void);
bool engine_fault_is_shunned(void);

void engine_meet(enum fault fault);

/* Whether the current operation meets the fault. */
static inline bool engine_fault_at(enum fault fault, uintptr_t pc)
{
    engine.faults_offered |= bit(fault);
    return UNLIKELY(has_bit(engine.current->faults, fault)) && engine_inject(fault, pc);
}

static inline bool engine_fault(enum fault fault)
{
    return engine_fault_at(fault, 0);
}

static inline bool gate_open(struct gate gate)
{
    return ((*gate.word & gate.mask) != 0) == gate.when_set;
}

/* Comes before a plain access or an unlock, and gives the flags of its event. */
static inline unsigned engine_site(const volatile void *address, uintptr_t pc)
{
    if (!UNLIKELY(site_is_point(pc) || trace.next >= trace.checkpoint))
        return 0;
    engine.current->site = pc;
    engine_point(address, pc);
    engine.current->site = 0;
    return EVENT_POINT;
}

/* The guards below the stacks count too. */
static inline bool engine_stacks_hold(uintptr_t address)
{
    return address - (STACKS - STACK_GUARD) < MAX_THREADS * (size_t)(STACK_SIZE + STACK_GUARD);
}

static inline uint64_t engine_work(void)
{
    return engine.work + trace_length();
}

#endif
