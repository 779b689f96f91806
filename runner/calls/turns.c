#include "runner/calls/turns.h"

#include "runner/fiber/engine.h"

static struct {
    unsigned started;   /* the set of calls whose turn has come */
    unsigned suspended; /* the set of threads that are inside a callback */
    /* Events on these tell the partial-order reduction that the calls cannot be reordered. */
    uint32_t words[MAX_CONCURRENT];
} turns;

void turns_begin(void)
{
    turns.started = turns.suspended = 0;
    turns_hand_over();
}

static unsigned thread_of(unsigned call)
{
    return test_concurrent(runtime.subject.test)[call].thread;
}

static int next_call(unsigned busy)
{
    for (unsigned i = 0; i < runtime.order->count; i++) {
        unsigned call = runtime.order->calls[i];
        if (!has_bit(turns.started, call) && !has_bit(busy, thread_of(call)))
            return (int)call;
    }
    return NO_CALL;
}

bool turns_hand_over(void)
{
    unsigned busy = 0;
    FOR_EACH_BIT (thread, TEST_THREADS)
        busy |= runtime.execution.current_calls[thread] != NO_CALL ? bit(thread) : 0;
    thread_set options = engine_runnable(busy & ~turns.suspended);
    int next = next_call(busy);
    if (!options)
        options = turns.suspended | (next == NO_CALL ? 0 : bit(thread_of((unsigned)next)));
    if (!options) {
        runtime.engine.sets.held_back = TEST_THREADS & ~busy;
        return false;
    }
    unsigned thread = engine_choose_thread(options);
    turns.suspended &= ~bit(thread);
    if (next != NO_CALL && !has_bit(busy, thread))
        turns.started |= bit((unsigned)next);
    runtime.engine.sets.held_back = TEST_THREADS & ~bit(thread);
    return true;
}

void turns_await(unsigned call)
{
    engine_point(&turns.words[call], 0);
    trace_access(EVENT_TAKE, EVENT_ACQUIRES, &turns.words[call], sizeof *turns.words, 0);
}

void turns_pass(void)
{
    unsigned started = turns.started;
    turns_hand_over();
    FOR_EACH_BIT (next, turns.started & ~started)
        trace_access(EVENT_POST, EVENT_RELEASES, &turns.words[next], sizeof *turns.words, 0);
}

void turns_suspend(uintptr_t pc)
{
    turns.suspended |= bit(runtime.log.thread);
    turns_pass();
    engine_yield(0, pc);
}
