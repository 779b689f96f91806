#include "runner/fiber/queue.h"

#include "runner/fiber/expiry.h"
#include "runner/memory/journal.h"
#include "runner/os/inputs.h"

#define START_TIME (INT64_C(1700000000) * NANOSECONDS)
#define MAX_SECONDS INT64_C(4000000000)

static int64_t now = START_TIME;

int64_t time_now(void)
{
    time_set(inputs_read_clock(now));
    return now;
}

void time_set(int64_t time)
{
    static uint64_t saved_in; /* the last run in which the journal got the time */
    if (time == now)
        return;
    if (saved_in != runtime.engine.runs || !runtime.engine.current)
        JOURNAL(now);
    saved_in = runtime.engine.runs;
    now = MIN(time, MAX_SECONDS * NANOSECONDS);
}

void time_reach(int64_t deadline)
{
    time_set(MAX(now, deadline));
}

int64_t time_after(int64_t nanoseconds)
{
    return now + nanoseconds;
}

void time_pass(int64_t nanoseconds)
{
    time_reach(time_after(nanoseconds));
}

int64_t time_from(const struct timespec *time)
{
    return MAX(0, MIN(time->tv_sec, MAX_SECONDS)) * NANOSECONDS + time->tv_nsec;
}

static void time_out(struct thread *thread, int64_t deadline)
{
    time_reach(deadline);
    thread->faults_met |= bit(FAULT_TIMEOUT);
    if (thread->id >= FIRST_BACKGROUND)
        runtime.inputs.timers++;
}

static void arm(int64_t deadline, bool sleeping)
{
    struct thread *self = runtime.engine.current;
    self->deadline = deadline;
    self->timed_out = false;
    self->sleeping = sleeping;
    if (deadline == NO_DEADLINE)
        return;
    runtime.engine.sets.timed |= thread_bit(self->id);
    expiry_note_wait();
}

static bool meets_fault(enum fault fault)
{
    return !expiry_is_repeating() && engine_fault(fault);
}

static bool times_out_at_once(int64_t deadline)
{
    if (deadline == NO_DEADLINE || !meets_fault(FAULT_TIMEOUT))
        return false;
    time_out(runtime.engine.current, deadline);
    return true;
}

enum wakeup queue_join(uintptr_t key, int64_t deadline, bool may_be_spurious)
{
    if (times_out_at_once(deadline))
        return WAKEUP_TIMED_OUT;
    if (may_be_spurious && meets_fault(FAULT_SPURIOUS_WAKEUP))
        return WAKEUP_SPURIOUS;
    runtime.engine.current->queue = key;
    runtime.engine.current->woken = 0;
    runtime.engine.current->in_queue = true;
    runtime.engine.current->may_wake = may_be_spurious;
    arm(deadline, !key);
    return WAKEUP_SIGNALLED;
}

enum wakeup queue_block(uintptr_t pc)
{
    struct thread *self = runtime.engine.current;
    engine_wait((struct wait_condition){&self->woken, 1, true}, EVENT_TAKE, pc);
    self->in_queue = false;
    trace_access(EVENT_TAKE, self->timed_out ? 0 : EVENT_ACQUIRES, &self->woken, sizeof self->woken,
                 pc);
    return self->timed_out ? WAKEUP_TIMED_OUT : WAKEUP_SIGNALLED;
}

thread_set queue_waiters(uintptr_t key)
{
    thread_set waiters = 0;
    FOR_EACH_BIT (id, runtime.engine.sets.live)
        waiters |= runtime.engine.threads[id].queue == key ? thread_bit(id) : 0;
    return waiters;
}

static void dequeue(struct thread *thread)
{
    thread->woken = 1;
    thread->queue = 0;
    runtime.engine.sets.timed &= ~thread_bit(thread->id);
}

bool queue_wake_spuriously(void)
{
    bool woke = false;
    FOR_EACH_BIT (id, runtime.engine.sets.live) {
        struct thread *thread = &runtime.engine.threads[id];
        if (thread->queue && thread->may_wake) {
            dequeue(thread);
            woke = true;
        }
    }
    return woke;
}

unsigned queue_wake(uintptr_t key, unsigned count, uintptr_t pc)
{
    return queue_wake_among(queue_waiters(key), count, pc);
}

unsigned queue_wake_among(thread_set waiters, unsigned count, uintptr_t pc)
{
    unsigned woken = 0;
    for (; waiters && woken < count; woken++) {
        bool all = count - woken >= count_bits(waiters);
        struct thread *thread =
            &runtime.engine.threads[all ? lowest_bit(waiters) : engine_choose_thread(waiters)];
        trace_access(EVENT_POST, EVENT_RELEASES, &thread->woken, sizeof thread->woken, pc);
        dequeue(thread);
        waiters &= ~thread_bit(thread->id);
    }
    return woken;
}

/* A timeout that is injected makes the wait an attempt, which fails unless the condition
 * holds. */
bool queue_wait_until(struct wait_condition awaited, enum event_kind kind, int64_t deadline,
                      uintptr_t pc)
{
    struct thread *self = runtime.engine.current;
    if (deadline == NO_DEADLINE) {
        engine_wait(awaited, kind, pc);
        return true;
    }
    if (meets_fault(FAULT_TIMEOUT)) {
        engine_point(awaited.word, pc);
        if (wait_satisfied(awaited) && !runtime.engine.options.when_idle)
            return true;
    } else {
        arm(deadline, false);
        engine_wait(awaited, kind, pc);
        runtime.engine.sets.timed &= ~thread_bit(self->id);
        if (!self->timed_out)
            return true;
    }
    time_out(self, deadline);
    trace_access(EVENT_TRY_FAILED, 0, awaited.word, sizeof *awaited.word, pc);
    return false;
}

/* A call that sleeps only lets others run. A background thread really waits, or one that polls
 * would never be idle. */
void queue_sleep(int64_t deadline, uintptr_t pc)
{
    if (runtime.engine.current->id >= FIRST_BACKGROUND) {
        trace_abstract(EVENT_WAIT, 0, 0, pc);
        if (queue_join(0, deadline, false) == WAKEUP_SIGNALLED) {
            queue_block(pc);
            return;
        }
    }
    time_reach(deadline);
    engine_yield(YIELD_WEIGHT, pc);
}

void queue_expire(struct thread *thread)
{
    time_out(thread, thread->deadline);
    thread->timed_out = true;
    thread->waits_again = false;
    dequeue(thread);
    runtime.engine.sets.waiting &= ~thread_bit(thread->id);
    runtime.engine.sets.parked &= ~thread_bit(thread->id);
    runtime.engine.sets.held_back &= ~thread_bit(thread->id);
}
