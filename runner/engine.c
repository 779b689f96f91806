#include "runner/engine.h"

#include "base/memory.h"
#include "base/table.h"
#include "runner/journal.h"
#include "runner/queue.h"
#include "runner/spin.h"
#include "runner/tls.h"

#include <stdarg.h>

enum { FAIR_STREAK = 256, STEP_EFFORT = 8, RUN_EFFORT = 24, STACK_STAGGER = 320 };

struct engine engine = {.patience = 1, .switches_tls = true};
static struct table shunned = {.limit = 1 << 16};
static uintptr_t last_injected;
static struct thread outside; /* the worker itself */

void engine_start(void)
{
    x86_start();
    journal_start();
    heap_start();
    trace_start();
    outside.tls = tls_own();
    outside.id = MAX_THREADS;
    for (unsigned id = 0; id < MAX_THREADS; id++) {
        char *stack =
            memory_reserve_at(STACKS + id * (size_t)(STACK_SIZE + STACK_GUARD), STACK_SIZE);
        /* Staggered, so that the tops do not compete for the same cache sets. */
        engine.threads[id] =
            (struct thread){.id = id, .stack_top = stack + STACK_SIZE - id * (size_t)STACK_STAGGER};
    }
    tls_borrow();
}

__attribute__((always_inline)) static inline void switch_to(struct thread *from, struct thread *to)
{
    if (engine.switches_tls)
        set_tls(to->tls);
    context_switch(&from->context, &to->context);
}

_Noreturn void engine_stop(enum end end)
{
    struct thread *from = engine.current;
    engine.ending.end = end;
    engine.ending.thread = from->id;
    switch_to(from, &outside);
    __builtin_unreachable();
}

_Noreturn void engine_fail(enum kind kind, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(engine.ending.message, sizeof engine.ending.message, format, arguments);
    va_end(arguments);
    engine.ending.kind = kind;
    if (trace.watcher)
        trace.watcher(NULL, false);
    engine_stop(END_FAILED);
}

_Noreturn void engine_unmodelled(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(engine.ending.message, sizeof engine.ending.message, format, arguments);
    va_end(arguments);
    engine_stop(END_UNMODELLED);
}

static void set_fuse(void)
{
    uint64_t budget = engine.options.work_budget;
    engine.fuse = trace.events + MIN(budget - MIN(engine.work, budget), (uint64_t)TRACE_CAPACITY);
}

void engine_spend(uint64_t work)
{
    engine.work += work;
    if (engine_work() >= engine.options.work_budget)
        engine_stop(END_BUDGET);
    set_fuse();
}

static void wrap_trace(void)
{
    engine_spend(0);
    engine.work += trace_length();
    trace_clear();
    trace.wrapped = true;
    set_fuse();
}

static inline unsigned decide(const struct choice *choice)
{
    struct scheduler *scheduler = engine.options.scheduler;
    if (UNLIKELY(!scheduler || engine.schedule.length == MAX_DECISIONS))
        return choice->usual;
    unsigned option = scheduler->choose(scheduler, choice);
    if (UNLIKELY(option == CHOICE_ABANDON))
        return option;
    engine.schedule.choices[engine.schedule.length++] = (uint8_t)option;
    return option;
}

unsigned engine_choose(const struct choice *choice)
{
    unsigned option = decide(choice);
    if (option == CHOICE_ABANDON)
        engine_stop(END_ABANDONED);
    return option;
}

unsigned engine_choose_thread(unsigned threads)
{
    if (!several_bits(threads))
        return lowest_bit(threads);
    return engine_choose(
        &(struct choice){CHOICE_WAITER, threads, threads, lowest_bit(threads), true});
}

void engine_meet(enum fault fault)
{
    engine.current->faults_met |= bit(fault) & FAULTS_VISIBLE;
}

void engine_shun_fault(void)
{
    *table_at(&shunned, last_injected) = last_injected != 0;
}

bool engine_fault_is_shunned(void)
{
    return *table_at(&shunned, last_injected);
}

bool engine_inject(enum fault fault, uintptr_t pc)
{
    if (engine.fault_count == engine.options.fault_budget || engine.burning ||
        !engine_choose(
            &(struct choice){CHOICE_FAULT, 3, *table_at(&shunned, pc) ? 1 : 3, 0, false}))
        return false;
    last_injected = pc;
    engine.fault_count++;
    engine.faults_injected |= bit(fault);
    engine_meet(fault);
    return true;
}

__attribute__((always_inline)) static inline unsigned runnable(unsigned threads)
{
    threads &= engine.sets.live;
    FOR_EACH_BIT (id, threads & engine.sets.gated)
        threads &= ~((unsigned)!gate_open(engine.threads[id].gate) << id);
    if (UNLIKELY(engine.sets.parked))
        threads &= ~spin_unchanged(threads & engine.sets.parked);
    return threads;
}

unsigned engine_runnable(unsigned threads)
{
    return runnable(threads);
}

/* No thread can run as things stand. Tries what else can happen, the least drastic first. */
__attribute__((noinline)) static unsigned wake_from_idle(void)
{
    struct thread_sets *sets = &engine.sets;
    for (;;) {
        unsigned threads = spin_release();
        if (threads)
            return threads;
        if (!queue_expire_background() &&
            !(engine.options.when_idle && engine.options.when_idle()) &&
            !queue_expire_foreground()) {
            if (!sets->resting)
                return 0;
            sets->resting = 0;
        }
        threads = runnable(~(sets->held | sets->resting));
        if (threads)
            return threads;
    }
}

/* Picks a thread and starts its step. Returns the worker itself when the execution is over. */
__attribute__((always_inline)) static inline struct thread *pick(const struct thread *from)
{
    unsigned threads = runnable(~(engine.sets.held | engine.sets.resting));
    if (!threads) {
        threads = engine.sets.live ? wake_from_idle() : 0;
        if (!threads)
            return &outside;
    }
    if (UNLIKELY(trace.next >= engine.fuse))
        wrap_trace();
    unsigned id = lowest_bit(threads), decision = NO_DECISION, flags = 0;
    if (several_bits(threads)) {
        bool stays = has_bit(threads, from->id);
        if (UNLIKELY(++engine.streak > FAIR_STREAK) && stays) {
            unsigned later = threads & -bit(from->id + 1);
            id = later ? lowest_bit(later) : id;
        } else {
            bool fresh =
                trace.step_count && (trace.steps[trace.step_count - 1].flags & STEP_STARTS_THREAD);
            decision = engine.schedule.length;
            id = decide(&(struct choice){CHOICE_THREAD, threads, threads, stays ? from->id : id,
                                         !stays || fresh});
            if (UNLIKELY(id == CHOICE_ABANDON)) {
                engine.ending.end = END_ABANDONED;
                return &outside;
            }
            flags = (unsigned)(stays & !fresh & (id != from->id)) * STEP_PREEMPTS;
        }
    }
    trace.steps[trace.step_count++] = (struct step){
        trace_length(), trace.mark_count, (uint16_t)decision, (uint8_t)id, (uint8_t)flags};
    trace.thread = (uint16_t)id;
    trace.checkpoint = trace.next + TRACE_CHECKPOINT;
    trace.limit = trace.watcher ? trace.events : trace.checkpoint;
    return engine.current = &engine.threads[id];
}

__attribute__((always_inline)) static inline void schedule(struct thread *self)
{
    struct thread *next = pick(self);
    if (next != self) {
        engine.streak = 0;
        switch_to(self, next);
    }
}

__attribute__((always_inline)) static inline void point(struct thread *self, uintptr_t address,
                                                        uintptr_t pc)
{
    bool checkpoint = trace.next >= trace.checkpoint;
    if (UNLIKELY(spin_suspected(address, pc) || checkpoint)) {
        if (spin_point(address, pc))
            return;
        engine.streak += checkpoint ? YIELD_WEIGHT : 0;
    }
    schedule(self);
    if (UNLIKELY(engine.sets.parked))
        spin_resume();
    if (self->began) {
        *self->began = trace.step_count;
        self->began = NULL;
        trace.steps[trace.step_count - 1].flags |= STEP_BEGINS_CALL;
    }
}

void engine_point(const volatile void *address, uintptr_t pc)
{
    if (UNLIKELY(trace.watcher))
        trace.watcher(&(struct event){(uintptr_t)address, 0, pc, 1, EVENT_YIELD, 0, trace.thread},
                      true);
    point(engine.current, (uintptr_t)address, pc);
}

void engine_wait(struct gate gate, enum event_kind kind, uintptr_t pc)
{
    struct thread *self = engine.current;
    self->gate = gate;
    self->pending = (struct event){(uintptr_t)gate.word, 0, pc, sizeof *gate.word, (uint8_t)kind, 0,
                                   (uint16_t)self->id};
    if (UNLIKELY(trace.watcher))
        trace.watcher(&self->pending, true);
    /* A bad address must crash in this thread, not in whichever next looks at the gate. */
    (void)*(const volatile uint32_t *)gate.word;
    engine.sets.gated |= bit(self->id);
    point(self, (uintptr_t)gate.word, pc);
    engine.sets.gated &= ~bit(self->id);
}

void engine_yield(unsigned weight, uintptr_t pc)
{
    engine.streak += weight;
    engine_point((void *)TRACE_ABSTRACT, pc);
    trace_abstract(EVENT_YIELD, 0, 0, pc);
}

void engine_settle(void)
{
    if (!(engine.sets.live & ~(unsigned)FOREGROUND))
        return;
    engine.sets.resting = bit(engine.current->id);
    queue_renew_patience();
    schedule(engine.current);
    trace_abstract(EVENT_YIELD, 0, 0, 0);
}

__attribute__((always_inline)) _Noreturn static inline void exit_thread(void)
{
    struct thread *self = engine.current;
    engine.sets.live &= ~bit(self->id);
    if (UNLIKELY(engine.burning))
        spin_end_burn();
    engine.streak = 0;
    switch_to(self, pick(self));
    __builtin_unreachable();
}

_Noreturn void engine_exit_thread(void)
{
    exit_thread();
}

/* A call that never returns would put the processor's return predictor out of step. */
static void thread_entry(void)
{
    trace.steps[trace.step_count - 1].flags |= STEP_STARTS_THREAD;
    engine.current->body();
    exit_thread();
}

static void keep_only(struct thread_sets *sets, unsigned threads)
{
    *sets = (struct thread_sets){sets->live & threads,
                                 sets->gated & threads,
                                 sets->timed & threads,
                                 sets->parked & threads,
                                 sets->stuck & threads,
                                 0,
                                 0};
}

static void save_sets(void)
{
    struct thread_sets now = engine.sets;
    keep_only(&engine.sets, ~(unsigned)FOREGROUND);
    JOURNAL(engine.sets);
    engine.sets = now;
}

struct thread *engine_spawn(unsigned id, void (*body)(void))
{
    struct thread *thread = &engine.threads[id];
    if (id >= FIRST_BACKGROUND) {
        save_sets();
        tls_reset(id);
    }
    context_start(&thread->context, thread->stack_top, thread_entry);
    thread->body = body;
    thread->faults = engine.options.faults & ~bit(FAULT_ALLOCATION);
    thread->faults_met = 0;
    thread->locks_held = 0;
    thread->began = NULL;
    thread->queue = thread->site = 0;
    engine.sets.live |= bit(id);
    return thread;
}

/* The journal is the snapshot of background threads. */
static void save_background(unsigned threads)
{
    save_sets();
    FOR_EACH_BIT (id, threads) {
        struct thread *thread = &engine.threads[id];
        char *bottom = (char *)thread->context.sp - STACK_RED_ZONE;
        JOURNAL(*thread);
        journal_save(bottom, (size_t)(thread->stack_top - bottom));
        tls_save(id);
        spin_save(id);
        thread->faults = engine.options.faults & ~bit(FAULT_ALLOCATION);
    }
}

void engine_run(void)
{
    unsigned background = engine.sets.live & ~(unsigned)FOREGROUND;
    if (background)
        save_background(background);
    trace_clear();
    trace.wrapped = engine.burning = engine.stalled = false;
    engine.runs++;
    engine.work = engine.streak = engine.schedule.length = 0;
    engine.faults_offered = engine.faults_injected = engine.fault_count = 0;
    engine.schedule.faults = engine.options.faults;
    engine.ending.end = END_AT_REST;
    set_fuse();
    spin_begin_run();
    queue_renew_patience();

    schedule(&outside);

    engine.current = NULL;
    engine.effort += engine_work() + STEP_EFFORT * (uint64_t)trace.step_count + RUN_EFFORT;
    engine.unfinished = engine.sets.live;
    engine.stranded = engine.sets.gated ? engine.sets.gated & ~runnable(engine.sets.gated) : 0;
    keep_only(&engine.sets, ~(unsigned)FOREGROUND);
}
