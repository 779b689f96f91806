/* Runs threads as fibers in one OS thread, and switches between them at scheduling points. */
#ifndef DUET_RUNNER_FIBER_ENGINE_H
#define DUET_RUNNER_FIBER_ENGINE_H

#include "runner/fiber/trace.h"
#include "runner/mutation/mutation.h"

#define HOOK_PC ((uintptr_t)__builtin_return_address(0)) /* in a hook of compiled code */
#define CALLER_PC original_pc(&runtime.cpu, HOOK_PC)     /* in a model, which any code may call */
#define EXPORTED __attribute__((visibility("default")))

enum { YIELD_WEIGHT = 64 }; /* for fairness, a yield counts as this many steps */

/* Gives each thread its stack and its thread-local storage. */
void engine_start(void);

/* Starts a thread and returns it. It runs `body` from the next scheduling point or engine_run. */
struct thread *engine_spawn(unsigned id, void (*body)(void));

/* Runs the live threads under the engine's options, until none can go on. Background threads keep
 * their places for the next run. */
void engine_run(void);

/* Spawns thread 0 with `body`, and runs it with no scheduler and no faults. */
void engine_run_alone(void (*body)(void), uint64_t work_budget);

/* Returns those of the threads that can take a step. */
thread_set engine_runnable(thread_set threads);

/* See runner_avoid_fault. */
void engine_avoid_fault(uintptr_t pc);
bool engine_avoids_fault(uintptr_t pc);

/* Makes the last run unknown for REASON_LIMIT. The message is a clause, as in "has too many". */
void engine_note_limit(const char *message);

/* Ends the run in that way. Between runs, it ends the worker. */
_Noreturn void engine_limit(const char *message);

/* The rest is for code that runs on a fiber. */

_Noreturn void engine_exit_thread(void);

/* These end the run: as unknown, as a failure, or as unknown for REASON_UNMODELLED. The format
 * gives the ending's message. */
_Noreturn void engine_stop(enum reason reason);
__attribute__((format(printf, 2, 3))) _Noreturn void engine_fail(enum kind kind, const char *format,
                                                                 ...);
__attribute__((format(printf, 1, 2))) _Noreturn void engine_unmodelled(const char *format, ...);

/* Lets other threads run before the current one acts on `address`. The caller must log a visible
 * event next. */
void engine_point(const volatile void *address, uintptr_t pc);

/* The same, but it returns only when the condition holds. `kind` is that of the next event. */
void engine_wait(struct wait_condition awaited, enum event_kind kind, uintptr_t pc);

/* Makes a scheduling point, and logs an event that touches nothing. `weight` counts against the
 * thread's fair share of steps. */
void engine_yield(unsigned weight, uintptr_t pc);

/* Waits until no background thread can go on. */
void engine_await_idle(void);

/* Asks the scheduler which of a set of waiting threads wakes, and returns it. */
unsigned engine_choose_thread(thread_set threads);

/* Asks the scheduler for a DECISION_FAULT or a DECISION_SPIN, and returns whether it took option 1.
 * Without `useful`, that option is known to lead nowhere. */
bool engine_choose_unusual(enum decision_type type, bool useful);

/* Asks the scheduler for one of a set of ages, which has 0, and returns it. See DECISION_STORE. */
unsigned engine_choose_store(unsigned ages);

/* Charges the budget for work that logs no events. It ends the run when the budget is spent. */
void engine_spend(uint64_t work);

/* The slow path of engine_fault_at. */
bool engine_inject(enum fault fault, uintptr_t pc);

/* Notes that the current thread has met the fault, whether or not it was injected. */
void engine_meet(enum fault fault);

/* Offers a fault, and returns whether the current operation meets it. `pc` is the place by which
 * engine_avoid_fault knows it. */
static inline bool engine_fault_at(enum fault fault, uintptr_t pc)
{
    runtime.engine.faults_offered |= bit(fault);
    return UNLIKELY(has_bit(runtime.engine.current->faults, fault)) && engine_inject(fault, pc);
}

/* Notes that an allocation at this place could fail, whether or not faults are being injected. */
static inline void engine_offer_allocation(uintptr_t pc)
{
    struct offers *offers = &runtime.engine.offers;
    runtime.engine.faults_offered |= bit(FAULT_ALLOCATION);
    for (unsigned i = 0; i < offers->count; i++)
        if (offers->places[i] == pc)
            return;
    if (runtime.races.active && offers->count < MAX_OFFERS)
        offers->places[offers->count++] = pc;
}

static inline bool engine_fault(enum fault fault)
{
    return engine_fault_at(fault, 0);
}

/* Call it before a plain access or an unlock. It makes a scheduling point if `pc` is a site or a
 * checkpoint is due, and returns the flags for the event. */
static inline unsigned engine_site(const volatile void *address, uintptr_t pc)
{
    if (!UNLIKELY(sites_contain(&runtime.sites, pc) || runtime.log.next >= runtime.log.checkpoint))
        return 0;
    if (mutation_is_possible(bit(MUTATION_SPLIT_SECTION)))
        mutation_let_go(pc);
    runtime.engine.current->site = pc;
    engine_point(address, pc);
    runtime.engine.current->site = 0;
    return EVENT_POINT;
}

/* Logs a fence. It needs no scheduling point, since it conflicts with nothing. */
static inline void engine_fence(unsigned flags, uintptr_t pc)
{
    if (mutation_applies(MUTATION_DROP_FENCE, pc))
        flags = 0;
    if (runtime.log.next >= runtime.log.checkpoint)
        engine_point((void *)TRACE_ABSTRACT, pc);
    trace_abstract(EVENT_FENCE, flags, 0, pc);
}

/* Whether the address is in a thread's stack, or in the guard below one. */
static inline bool engine_stacks_hold(uintptr_t address)
{
    return address - (STACKS_BASE - STACK_GUARD) < MAX_THREADS * (size_t)(STACK_SIZE + STACK_GUARD);
}

/* Returns what the run has used of its budget. */
static inline uint64_t engine_work(void)
{
    return runtime.engine.work + trace_length();
}

#endif
