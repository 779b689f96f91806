#include "runner/queue.h"

#include "runner/journal.h"

#define START_TIME (INT64_C(1700000000) * NANOSECONDS)
#define MAX_SECONDS INT64_C(4000000000)

enum { EXPIRIES_WHILE_AWAITED = 16, EXPIRIES_AT_REST = 2 };

struct chance chance;
struct expiries expiries;
static int64_t now = START_TIME;

int64_t time_now(void)
{
    chance.time_read = true;
    if (chance.variation)
        time_pass(chance.variation * (NANOSECONDS + 1001001));
    return now;
}

void time_reach(int64_t deadline)
{
    if (deadline <= now)
        return;
    JOURNAL(now);
    now = MIN(deadline, MAX_SECONDS * NANOSECONDS);
    chance.time_moved = true;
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
    chance.background_timer |= thread->id >= FIRST_BACKGROUND;
}

static void arm(int64_t deadline, bool sleeping)
{
    struct thread *self = engine.current;
    self->deadline = deadline;
    self->timed_out = false;
    self->sleeping = sleeping;
    if (deadline != NO_DEADLINE)
        engine.sets.timed |= bit(self->id);
}

static bool times_out_at_once(int64_t deadline)
{
    if (deadline == NO_DEADLINE || !engine_fault(FAULT_TIMEOUT))
        return false;
    time_out(engine.current, deadline);
    return true;
}

enum wakeup queue_join(uintptr_t key, int64_t deadline, bool may_be_spurious)
{
    if (times_out_at_once(deadline))
        return WAKEUP_TIMED_OUT;
    if (may_be_spurious && engine_fault(FAULT_SPURIOUS_WAKEUP))
        return WAKEUP_SPURIOUS;
    engine.current->queue = key;
    engine.current->woken = 0;
    arm(deadline, !key);
    return WAKEUP_SIGNALLED;
}

enum wakeup queue_block(uintptr_t pc)
{
    struct thread *self = engine.current;
    engine_wait((struct gate){&self->woken, 1, true}, EVENT_TAKE, pc);
    trace_access(EVENT_TAKE, self->timed_out ? 0 : EVENT_ACQUIRES, &self->woken, sizeof self->woken,
                 pc);
    return self->timed_out ? WAKEUP_TIMED_OUT : WAKEUP_SIGNALLED;
}

unsigned queue_waiters(uintptr_t key)
{
    unsigned waiters = 0;
    FOR_EACH_BIT (id, engine.sets.live)
        waiters |= engine.threads[id].queue == key ? bit(id) : 0;
    return waiters;
}

static void dequeue(struct thread *thread)
{
    thread->woken = 1;
    thread->queue = 0;
    engine.sets.timed &= ~bit(thread->id);
}

unsigned queue_wake(uintptr_t key, unsigned count, uintptr_t pc)
{
    unsigned waiters = queue_waiters(key), woken = 0;
    for (; waiters && woken < count; woken++) {
        bool all = count - woken >= count_bits(waiters);
        struct thread *thread =
            &engine.threads[all ? lowest_bit(waiters) : engine_choose_thread(waiters)];
        trace_access(EVENT_POST, EVENT_RELEASES, &thread->woken, sizeof thread->woken, pc);
        dequeue(thread);
        waiters &= ~bit(thread->id);
    }
    return woken;
}

/* A timeout that is injected makes the wait an attempt, which fails if the gate is closed. */
bool queue_wait_until(struct gate gate, enum event_kind kind, int64_t deadline, uintptr_t pc)
{
    struct thread *self = engine.current;
    if (deadline == NO_DEADLINE) {
        engine_wait(gate, kind, pc);
        return true;
    }
    if (engine_fault(FAULT_TIMEOUT)) {
        engine_point(gate.word, pc);
        if (gate_open(gate) && !engine.options.when_idle)
            return true;
    } else {
        arm(deadline, false);
        engine_wait(gate, kind, pc);
        engine.sets.timed &= ~bit(self->id);
        if (!self->timed_out)
            return true;
    }
    time_out(self, deadline);
    trace_access(EVENT_TRY_FAILED, 0, gate.word, sizeof *gate.word, pc);
    return false;
}

/* A call that sleeps only lets others run. A background thread really waits, or one that polls
 * would never come to rest. */
void queue_sleep(int64_t deadline, uintptr_t pc)
{
    if (engine.current->id >= FIRST_BACKGROUND) {
        trace_abstract(EVENT_WAIT, 0, 0, pc);
        if (queue_join(0, deadline, false) == WAKEUP_SIGNALLED) {
            queue_block(pc);
            return;
        }
    }
    time_reach(deadline);
    engine_yield(YIELD_WEIGHT, pc);
}

static bool expire_earliest(unsigned threads, unsigned *count, unsigned limit)
{
    struct thread *earliest = NULL;
    FOR_EACH_BIT (id, threads & engine.sets.timed)
        if (!earliest || engine.threads[id].deadline < earliest->deadline)
            earliest = &engine.threads[id];
    if (!earliest || *count >= limit)
        return false;
    ++*count;
    time_out(earliest, earliest->deadline);
    earliest->timed_out = true;
    dequeue(earliest);
    engine.sets.gated &= ~bit(earliest->id);
    engine.sets.parked &= ~bit(earliest->id);
    engine.sets.held &= ~bit(earliest->id);
    return true;
}

bool queue_expire_background(void)
{
    unsigned threads = engine.sets.timed & ~(unsigned)FOREGROUND;
    if (engine.sets.live & FOREGROUND & ~(engine.sets.resting | engine.sets.held))
        return expire_earliest(threads, &expiries.background,
                               EXPIRIES_WHILE_AWAITED * engine.patience);
    FOR_EACH_BIT (id, threads)
        if (!engine.threads[id].sleeping)
            threads &= ~bit(id);
    return expire_earliest(threads, &expiries.background, EXPIRIES_AT_REST * count_bits(threads));
}

bool queue_expire_foreground(void)
{
    return expire_earliest(FOREGROUND, &expiries.foreground,
                           EXPIRIES_WHILE_AWAITED * engine.patience);
}
