#include "runner/fiber/engine.h"

#include "base/fatal.h"
#include "base/memory.h"
#include "base/table.h"
#include "runner/fiber/expiry.h"
#include "runner/fiber/queue.h"
#include "runner/fiber/spin.h"
#include "runner/fiber/tls.h"
#include "runner/loader/libc.h"
#include "runner/memory/journal.h"
#include "runner/threads/interrupt.h"

#include <stdarg.h>

enum {
    FAIR_STREAK = 256,
    LONG_TURNS_IN_BUDGET = 16,
    STEP_COST = 8,
    RUN_COST = 64,
    STACK_STAGGER = 320
};

static struct table avoided = {.limit = 1 << 16}; /* the places of faults that are not explored */
static struct thread outside;                     /* the worker itself */

static uintptr_t stack_bottom(unsigned id)
{
    return STACKS_BASE + id * (size_t)(STACK_SIZE + STACK_GUARD);
}

/* Gives threads their stacks, and their places in the clocks. */
static void widen(unsigned id)
{
    unsigned *width = &runtime.happens_before.width;
    for (; *width <= id || *width % CLOCK_LANES; ++*width)
        memory_reserve_at(stack_bottom(*width), STACK_SIZE);
}

void engine_start(void)
{
    runtime.engine.budget_factor = 1;
    runtime.engine.switches_tls = true;
    outside.tls = tls_own();
    outside.id = MAX_THREADS;
    runtime.engine.choice =
        (struct choice){.type = DECISION_THREAD, .targets = runtime.engine.targets};
    for (unsigned id = 0; id < MAX_THREADS; id++) {
        /* The tops are staggered, so that they do not compete for the same cache sets. */
        runtime.engine.threads[id] = (struct thread){
            .id = id,
            .clocks = &runtime.happens_before.threads[id],
            .stack_top = (char *)stack_bottom(id) + STACK_SIZE - id * (size_t)STACK_STAGGER};
    }
    widen(MAX_TEST_THREADS);
    tls_borrow();
}

__attribute__((always_inline)) static inline void switch_to(struct thread *from, struct thread *to)
{
    if (runtime.engine.switches_tls)
        set_tls(&runtime.cpu, to->tls);
    context_switch(&from->context, &to->context);
}

_Noreturn static void end_run(struct result result)
{
    struct thread *from = runtime.engine.current;
    runtime.engine.ending.result = result;
    runtime.engine.ending.thread = from->id;
    switch_to(from, &outside);
    __builtin_unreachable();
}

_Noreturn void engine_stop(enum reason reason)
{
    end_run(result_unknown(reason));
}

_Noreturn void engine_fail(enum kind kind, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(runtime.engine.ending.message, sizeof runtime.engine.ending.message, format,
              arguments);
    va_end(arguments);
    if (runtime.log.watcher)
        runtime.log.watcher(NULL, false);
    end_run(result_fail(kind));
}

_Noreturn void engine_unmodelled(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(runtime.engine.ending.message, sizeof runtime.engine.ending.message, format,
              arguments);
    va_end(arguments);
    engine_stop(REASON_UNMODELLED);
}

void engine_note_limit(const char *message)
{
    struct ending *ending = &runtime.engine.ending;
    ending->result = result_unknown(REASON_LIMIT);
    ending->thread = runtime.log.thread;
    snprintf(ending->message, sizeof ending->message, "%s", message);
}

_Noreturn void engine_limit(const char *message)
{
    if (!runtime.engine.current)
        fatal("the subject %s", message);
    engine_note_limit(message);
    engine_stop(REASON_LIMIT);
}

static void set_budget_end(void)
{
    uint64_t budget = runtime.engine.options.work_budget;
    runtime.engine.budget_end =
        trace_current()->events +
        MIN(budget - MIN(runtime.engine.work, budget), (uint64_t)TRACE_CAPACITY);
}

void engine_spend(uint64_t work)
{
    if (runtime.engine.completing_spin && spin_spend(work))
        return;
    runtime.engine.work += work;
    if (engine_work() >= runtime.engine.options.work_budget)
        engine_stop(REASON_BUDGET);
    set_budget_end();
}

/* Ends the run if its budget is spent. Otherwise the trace is full, and this empties it. */
static void truncate_trace(void)
{
    engine_spend(0);
    races_abandon();
    runtime.engine.work += trace_length();
    trace_clear();
    trace_current()->truncated++;
    memset(runtime.execution.first_events, 0, sizeof runtime.execution.first_events);
    set_budget_end();
}

static inline unsigned decide(const struct choice *choice)
{
    struct scheduler *scheduler = runtime.engine.options.scheduler;
    if (UNLIKELY(!scheduler || runtime.engine.schedule.length == MAX_DECISIONS))
        return choice->usual;
    unsigned option = scheduler->choose(scheduler, choice);
    if (UNLIKELY(option == CHOICE_ABANDON))
        return option;
    runtime.engine.schedule.decisions[runtime.engine.schedule.length++] =
        (struct decision){(uint8_t)choice->type, (uint8_t)option};
    return option;
}

static unsigned choose(const struct choice *choice)
{
    unsigned option = decide(choice);
    if (option == CHOICE_ABANDON)
        engine_stop(REASON_ABANDONED);
    return option;
}

unsigned engine_choose_thread(thread_set threads)
{
    if (!several_bits(threads))
        return lowest_bit(threads);
    return choose(&(struct choice){.type = DECISION_WAITER,
                                   .options = threads,
                                   .useful = threads,
                                   .usual = lowest_bit(threads),
                                   .free = true});
}

bool engine_choose_unusual(enum decision_type type, bool useful)
{
    unsigned both = bit(0) | bit(1);
    return choose(&(struct choice){
        .type = type, .options = both, .useful = useful ? both : bit(0), .usual = 0});
}

unsigned engine_choose_store(unsigned ages)
{
    if (!several_bits(ages))
        return 0;
    return choose(&(struct choice){.type = DECISION_STORE, .options = ages, .useful = ages});
}

void engine_meet(enum fault fault)
{
    runtime.engine.current->faults_met |= bit(fault) & FAULTS_VISIBLE;
}

void engine_avoid_fault(uintptr_t pc)
{
    *table_at(&avoided, pc) = pc != 0;
}

bool engine_avoids_fault(uintptr_t pc)
{
    return *table_at(&avoided, pc);
}

bool engine_inject(enum fault fault, uintptr_t pc)
{
    if (runtime.engine.fault_count == runtime.engine.options.fault_budget ||
        runtime.engine.completing_spin ||
        !engine_choose_unusual(DECISION_FAULT, !engine_avoids_fault(pc)))
        return false;
    runtime.engine.last_fault = pc;
    runtime.engine.fault_count++;
    runtime.engine.faults_injected |= bit(fault);
    engine_meet(fault);
    return true;
}

__attribute__((always_inline)) static inline thread_set runnable(thread_set threads)
{
    threads &= runtime.engine.sets.live;
    FOR_EACH_BIT (id, threads & runtime.engine.sets.waiting)
        threads &= ~((thread_set)!wait_satisfied(runtime.engine.threads[id].awaited) << id);
    if (UNLIKELY(runtime.engine.sets.parked))
        threads &= ~spin_unchanged(threads & runtime.engine.sets.parked);
    return threads;
}

thread_set engine_runnable(thread_set threads)
{
    return runnable(threads);
}

static bool wake_at_rest(void)
{
    bool wakes = runtime.engine.options.wakes_at_rest;
    runtime.engine.options.wakes_at_rest = false;
    return wakes && queue_wake_spuriously();
}

/* When no thread can run, this tries what else can happen, the least drastic first. Returns the
 * threads that can then run. */
__attribute__((noinline)) static thread_set wake_from_idle(void)
{
    struct thread_sets *sets = &runtime.engine.sets;
    for (;;) {
        thread_set threads = spin_release();
        if (threads)
            return threads;
        if (!expiry_fire_background() &&
            !(runtime.engine.options.when_idle && runtime.engine.options.when_idle()) &&
            !expiry_fire_foreground()) {
            if (!sets->awaiting_idle && !wake_at_rest() && !expiry_fire_overdue())
                return 0;
            sets->awaiting_idle = 0;
        }
        threads = runnable(~(sets->held_back | sets->awaiting_idle));
        if (threads)
            return threads;
    }
}

/* A thread that waits in a loop must let others run, so its turn ends after FAIR_STREAK steps. But
 * then no schedule would run a long call without a switch. So each thread of a test gets one turn
 * that is a share of the budget, in steps and in accesses, unless it keeps yielding. */
__attribute__((noinline)) static bool turn_is_over(unsigned thread)
{
    struct engine *engine = &runtime.engine;
    if (has_bit(engine->long_turns, thread) && engine->streak.yielded <= FAIR_STREAK &&
        engine->streak.steps <= engine->options.work_budget / LONG_TURNS_IN_BUDGET &&
        engine_work() <= engine->options.work_budget / 4)
        return false;
    engine->long_turns &= ~thread_bit(thread);
    return true;
}

/* Makes the choice one in which the next thread in order takes over. */
__attribute__((noinline)) static unsigned force_switch(struct choice choice, unsigned from)
{
    thread_set later = choice.options & (~(thread_set)1 << from);
    choice.usual = lowest_bit(later ? later : choice.options);
    choice.useful = thread_bit(choice.usual);
    choice.forced = true;
    choice.starts = false;
    runtime.engine.choice.free = choice.free = true;
    return decide(&choice);
}

/* Asks the scheduler for one of several threads. Returns that, or CHOICE_ABANDON. */
__attribute__((always_inline)) static inline unsigned choose_next(thread_set threads, unsigned from)
{
    struct choice *choice = &runtime.engine.choice;
    bool stays = from < MAX_THREADS && has_bit(threads, from);
    bool starts = stays & ((runtime.log.step->flags & STEP_STARTS_THREAD) != 0);
    choice->options = choice->useful = threads;
    choice->usual = stays ? from : lowest_bit(threads);
    choice->starts = starts;
    choice->free = !stays | starts;
    if (UNLIKELY(++runtime.engine.streak.steps > FAIR_STREAK) && stays && turn_is_over(from))
        return force_switch(*choice, from);
    return decide(choice);
}

/* Picks a thread and starts its step. Returns the worker itself when the execution is over. */
__attribute__((always_inline)) static inline struct thread *pick(const struct thread *from)
{
    struct trace_log *log = &runtime.log;
    races_catch_up(log->next);
    thread_set threads =
        runnable(~(runtime.engine.sets.held_back | runtime.engine.sets.awaiting_idle));
    if (UNLIKELY(!threads)) {
        threads = runtime.engine.sets.live ? wake_from_idle() : 0;
        if (!threads)
            return &outside;
    }
    if (UNLIKELY(log->next >= runtime.engine.budget_end))
        truncate_trace();
    unsigned id = lowest_bit(threads), decision = NO_DECISION, flags = 0;
    if (several_bits(threads)) {
        decision = runtime.engine.schedule.length;
        id = choose_next(threads, from->id);
        if (UNLIKELY(id == CHOICE_ABANDON)) {
            runtime.engine.ending.result = result_unknown(REASON_ABANDONED);
            return &outside;
        }
        flags = id != from->id && !runtime.engine.choice.free ? STEP_PREEMPTS : 0;
    }
    struct thread *thread = &runtime.engine.threads[id];
    trace_current()->step_count++;
    *++log->step = (struct step){trace_length(), trace_current()->visible_count, decision,
                                 (uint8_t)id, (uint8_t)flags};
    log->thread = (uint16_t)id;
    log->stack_top = thread->stack_top;
    runtime.happens_before.running = thread->clocks;
    log->checkpoint = log->limit = log->next + TRACE_CHECKPOINT;
    if (UNLIKELY(log->watcher))
        log->limit = trace_current()->events;
    return runtime.engine.current = thread;
}

__attribute__((always_inline)) static inline void schedule(struct thread *self)
{
    struct thread *next = pick(self);
    if (next != self) {
        runtime.engine.streak = (struct streak){0};
        switch_to(self, next);
    }
}

__attribute__((always_inline)) static inline void point(struct thread *self, uintptr_t address,
                                                        uintptr_t pc)
{
    bool checkpoint = runtime.log.next >= runtime.log.checkpoint;
    runtime.engine.targets[self->id] = address;
    if (UNLIKELY(spin_suspected(self, address, pc) || checkpoint)) {
        if (spin_point(address, pc))
            return;
        runtime.engine.streak.steps += checkpoint ? YIELD_WEIGHT : 0;
    }
    schedule(self);
    if (UNLIKELY(runtime.engine.sets.parked))
        spin_resume();
    if (self->began) {
        *self->began = trace_current()->step_count;
        self->began = NULL;
        runtime.log.step->flags |= STEP_BEGINS_CALL;
    }
}

void engine_point(const volatile void *address, uintptr_t pc)
{
    if (UNLIKELY(runtime.engine.has_interrupts))
        interrupt_handle(pc);
    if (UNLIKELY(runtime.log.watcher))
        runtime.log.watcher(
            &(struct event){(uintptr_t)address, 0, pc, 1, EVENT_YIELD, 0, runtime.log.thread},
            true);
    point(runtime.engine.current, (uintptr_t)address, pc);
}

__attribute__((always_inline)) static inline void wait_once(struct wait_condition awaited,
                                                            enum event_kind kind, uintptr_t pc)
{
    struct thread *self = runtime.engine.current;
    self->awaited = awaited;
    self->pending = (struct event){
        (uintptr_t)awaited.word, 0, pc, sizeof *awaited.word, (uint8_t)kind, 0, (uint16_t)self->id};
    if (UNLIKELY(runtime.log.watcher))
        runtime.log.watcher(&self->pending, true);
    /* A bad address must crash in this thread, not in whichever next tests the condition. */
    (void)*(const volatile uint32_t *)awaited.word;
    runtime.engine.sets.waiting |= thread_bit(self->id);
    point(self, (uintptr_t)awaited.word, pc);
    runtime.engine.sets.waiting &= ~thread_bit(self->id);
}

__attribute__((noinline)) static void wait_with_interrupts(struct wait_condition awaited,
                                                           enum event_kind kind, uintptr_t pc)
{
    struct thread *self = runtime.engine.current;
    do {
        self->waits_again = false;
        interrupt_handle(pc);
        wait_once(awaited, kind, pc);
    } while (self->waits_again);
}

void engine_wait(struct wait_condition awaited, enum event_kind kind, uintptr_t pc)
{
    if (UNLIKELY(runtime.engine.has_interrupts))
        wait_with_interrupts(awaited, kind, pc);
    else
        wait_once(awaited, kind, pc);
}

void engine_yield(unsigned weight, uintptr_t pc)
{
    if (!runtime.engine.completing_spin) {
        runtime.engine.streak.steps += weight;
        runtime.engine.streak.yielded += weight;
    }
    engine_point((void *)TRACE_ABSTRACT, pc);
    trace_abstract(EVENT_YIELD, 0, 0, pc);
}

void engine_await_idle(void)
{
    if (!(runtime.engine.sets.live & BACKGROUND))
        return;
    runtime.engine.sets.awaiting_idle = thread_bit(runtime.engine.current->id);
    expiry_reset();
    schedule(runtime.engine.current);
    trace_abstract(EVENT_YIELD, 0, 0, 0);
}

__attribute__((always_inline)) _Noreturn static inline void exit_thread(void)
{
    struct thread *self = runtime.engine.current;
    runtime.engine.sets.live &= ~thread_bit(self->id);
    if (UNLIKELY(runtime.engine.completing_spin))
        spin_end_completion();
    runtime.engine.streak = (struct streak){0};
    switch_to(self, pick(self));
    __builtin_unreachable();
}

_Noreturn void engine_exit_thread(void)
{
    exit_thread();
}

/* exit_thread is inline, since a call that never returns would put the processor's return predictor
 * out of step. */
static void thread_entry(void)
{
    runtime.log.step->flags |= STEP_STARTS_THREAD;
    runtime.engine.current->body();
    exit_thread();
}

static void keep_only(struct thread_sets *sets, thread_set threads)
{
    *sets = (struct thread_sets){sets->live & threads,
                                 sets->waiting & threads,
                                 sets->timed & threads,
                                 sets->parked & threads,
                                 sets->stuck & threads,
                                 0,
                                 0};
}

static void save_sets(void)
{
    struct thread_sets now = runtime.engine.sets;
    keep_only(&runtime.engine.sets, BACKGROUND);
    JOURNAL(runtime.engine.sets);
    runtime.engine.sets = now;
}

struct thread *engine_spawn(unsigned id, void (*body)(void))
{
    struct thread *thread = &runtime.engine.threads[id];
    if (id >= FIRST_BACKGROUND) {
        widen(id);
        save_sets();
        tls_reset(id);
        libc_start_thread(id);
        if (runtime.races.active)
            happens_before_add_thread(id);
    }
    context_start(&thread->context, thread->stack_top, thread_entry);
    thread->body = body;
    thread->faults = runtime.engine.options.faults & ~bit(FAULT_ALLOCATION);
    thread->faults_met = 0;
    thread->locks_held = 0;
    thread->calls = 0;
    thread->began = NULL;
    thread->in_queue = thread->interrupted = false;
    thread->accepts = 0;
    thread->queue = thread->site = 0;
    runtime.engine.sets.live |= thread_bit(id);
    return thread;
}

/* Snapshots do not cover background threads, so the first run after one saves them in the journal.
 */
static void save_background(thread_set threads)
{
    save_sets();
    FOR_EACH_BIT (id, threads) {
        struct thread *thread = &runtime.engine.threads[id];
        char *bottom = (char *)thread->context.sp - STACK_RED_ZONE;
        if (!has_bit(runtime.engine.journaled, id)) {
            JOURNAL(*thread);
            journal_save(bottom, (size_t)(thread->stack_top - bottom));
            tls_save(id);
            spin_save(id);
        }
        thread->faults = runtime.engine.options.faults & ~bit(FAULT_ALLOCATION);
    }
    runtime.engine.journaled |= threads;
}

void engine_run(void)
{
    thread_set background = runtime.engine.sets.live & BACKGROUND;
    if (background)
        save_background(background);
    trace_clear();
    trace_current()->truncated = 0;
    runtime.engine.completing_spin = runtime.engine.spin_chosen = false;
    runtime.execution.presumed_stuck = false;
    runtime.engine.streak = (struct streak){0};
    const struct engine_options *options = &runtime.engine.options;
    runtime.engine.long_turns =
        options->scheduler && !options->scheduler->short_turns && !options->when_idle ? FOREGROUND
                                                                                      : 0;
    runtime.engine.runs++;
    runtime.engine.calls++;
    runtime.engine.work = runtime.engine.schedule.length = 0;
    runtime.engine.faults_offered = runtime.engine.faults_injected = runtime.engine.fault_count = 0;
    runtime.engine.schedule.faults = runtime.engine.options.faults;
    runtime.engine.ending.result = result_pass();
    set_budget_end();
    spin_begin_run();
    expiry_reset();

    schedule(&outside);

    runtime.engine.current = NULL;
    trace_current()->event_count = trace_length();
    runtime.engine.cost +=
        engine_work() + STEP_COST * (uint64_t)trace_current()->step_count + RUN_COST;
    runtime.engine.unfinished = runtime.engine.sets.live;
    runtime.engine.spinning = runtime.engine.sets.stuck;
    runtime.engine.blocked =
        runtime.engine.sets.waiting
            ? runtime.engine.sets.waiting & ~runnable(runtime.engine.sets.waiting)
            : 0;
    keep_only(&runtime.engine.sets, BACKGROUND);
}

void engine_run_alone(void (*body)(void), uint64_t work_budget)
{
    runtime.engine.options = (struct engine_options){.work_budget = work_budget};
    engine_spawn(0, body);
    engine_run();
}
