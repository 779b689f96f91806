#include "runner/fiber/expiry.h"

#include "runner/fiber/queue.h"
#include "runner/fiber/stack.h"
#include "runner/memory/snapshot.h"
#include "runner/os/inputs.h"

/* Counts of expiries. Threads are examined after FEW. From HURRIED on, each expiry moves the clock
 * on by a minute more, so that a loop that watches the clock ends. */
enum { WHEN_IDLE = 2, FEW = 16, HURRIED = 1536, LIMIT = 2048 };

/* Unwinding a stack is slow, so only two of a thread's waits in this many are examined. */
enum { EXAMINED_PERIOD = 128 };

/* A thread's last timed wait. */
static struct timed_wait {
    uint64_t call;          /* see `calls` in struct engine */
    unsigned number;        /* in the period */
    uint64_t stack, memory; /* hashes; the first covers the inputs so far too */
    bool repeated;
} waits[MAX_THREADS];

static struct expiries *expiries_of(unsigned thread)
{
    return thread < FIRST_BACKGROUND ? &runtime.engine.foreground_expiries
                                     : &runtime.engine.background_expiries;
}

void expiry_note_wait(void)
{
    struct timed_wait *last = &waits[runtime.log.thread], wait = {.call = runtime.engine.calls};
    if (!expiry_is_repeating()) {
        *last = (struct timed_wait){0};
        return;
    }
    if (last->call == wait.call && !last->repeated)
        wait.number = (last->number + 1) % EXAMINED_PERIOD;
    if (wait.number < 2) {
        wait.stack = hash_mix(stack_hash(), inputs_digest());
        wait.memory = snapshot_hash();
        wait.repeated = wait.number && wait.stack == last->stack && wait.memory == last->memory;
    }
    *last = wait;
}

bool expiry_is_repeating(void)
{
    return expiries_of(runtime.log.thread)->count > FEW;
}

/* Returns the threads whose timeouts may still change something. */
static thread_set unsteady(thread_set threads)
{
    FOR_EACH_BIT (id, threads)
        if (waits[id].repeated && waits[id].call == runtime.engine.calls &&
            waits[id].memory == snapshot_hash())
            threads &= ~thread_bit(id);
    return threads;
}

static struct thread *earliest(thread_set threads)
{
    struct thread *found = NULL;
    FOR_EACH_BIT (id, threads)
        if (!found || runtime.engine.threads[id].deadline < found->deadline)
            found = &runtime.engine.threads[id];
    return found;
}

static bool fire(struct thread *thread, unsigned limit)
{
    struct expiries *expiries = thread ? expiries_of(thread->id) : NULL;
    if (!expiries || expiries->count >= limit)
        return false;
    if (++expiries->count == LIMIT / 2) {
        expiries->memory = snapshot_hash();
        expiries->clock = runtime.inputs.digests[INPUT_CLOCK];
    }
    if (expiries->count > HURRIED)
        time_pass(60 * NANOSECONDS);
    queue_expire(thread);
    return true;
}

static struct thread *next_background(void)
{
    return earliest(unsteady(runtime.engine.sets.timed & BACKGROUND));
}

static struct thread *next_foreground(void)
{
    return earliest(unsteady(runtime.engine.sets.timed & FOREGROUND));
}

static bool call_waits(void)
{
    const struct thread_sets *sets = &runtime.engine.sets;
    return sets->live & FOREGROUND & ~(sets->awaiting_idle | sets->held_back);
}

static thread_set sleepers(void)
{
    thread_set found = 0;
    FOR_EACH_BIT (id, runtime.engine.sets.timed & BACKGROUND)
        found |= runtime.engine.threads[id].sleeping ? thread_bit(id) : 0;
    return found;
}

/* While no call waits, each sleeper wakes only a few times. */
bool expiry_fire_background(void)
{
    if (!call_waits())
        return fire(earliest(sleepers()), WHEN_IDLE * count_bits(sleepers()));
    struct thread *thread = next_background(), *call = next_foreground();
    if (!fire(thread, thread && call && call->deadline < thread->deadline ? FEW : LIMIT))
        return false;
    /* Sleeps that end together must be able to overlap in what follows them. */
    FOR_EACH_BIT (id, sleepers())
        if (runtime.engine.threads[id].deadline == thread->deadline)
            queue_expire(&runtime.engine.threads[id]);
    return true;
}

bool expiry_fire_foreground(void)
{
    return fire(next_foreground(), LIMIT);
}

/* A thread that reads the clock is never seen to be steady, since it keeps the time in its
 * variables. It counts as steady if many hours have changed nothing else. */
static bool is_overdue(const struct thread *thread)
{
    const struct expiries *expiries = thread ? expiries_of(thread->id) : NULL;
    return expiries &&
           !(expiries->count == LIMIT && expiries->clock != runtime.inputs.digests[INPUT_CLOCK] &&
             expiries->memory == snapshot_hash());
}

bool expiry_fire_overdue(void)
{
    struct thread *const threads[] = {call_waits() ? next_background() : NULL, next_foreground()};
    bool overdue = false;
    for (size_t i = 0; i < LENGTH(threads); i++) {
        if (!is_overdue(threads[i]))
            continue;
        if (fire(threads[i], LIMIT * runtime.engine.budget_factor))
            return true;
        overdue = true;
    }
    if (overdue) {
        runtime.engine.ending.result = result_unknown(REASON_BUDGET);
        runtime.engine.ending.thread =
            lowest_bit(runtime.engine.sets.live & ~runtime.engine.sets.held_back);
    }
    return false;
}
