#include "runner/os/inputs.h"

#include "runner/memory/journal.h"

enum { VARIED_TIME = 1001001001 }; /* nanoseconds; it changes every field of a time */

static uint64_t thread_draws[MAX_THREADS];

static int current_call(void)
{
    return execution_current_call(&runtime.execution, runtime.log.thread);
}

uint64_t inputs_draw(void)
{
    int call = current_call();
    uint64_t stream = runtime.log.thread, position;
    if (call == NO_CALL) {
        JOURNAL(thread_draws[stream]);
        position = ++thread_draws[stream];
    } else {
        stream = MAX_THREADS + (uint64_t)call;
        position = ++runtime.inputs.draws[call];
    }
    uint64_t variation = inputs_vary(INPUT_RANDOM) ? runtime.input_variation.number : 0;
    uint64_t value = hash_mix(hash_mix(stream, variation), position);
    inputs_note(INPUT_RANDOM, value);
    return value;
}

int64_t inputs_read_clock(int64_t now)
{
    struct clock_log *log = &runtime.execution.history.clock;
    int call = current_call();
    if (inputs_vary(INPUT_CLOCK))
        now += (int64_t)runtime.input_variation.number * VARIED_TIME;
    if (call != NO_CALL && log->counts[call] < LOGGED_CLOCK_READS) {
        unsigned read = log->counts[call]++;
        if (runtime.order && read < runtime.order->clock.counts[call])
            now = runtime.order->clock.times[call][read];
        log->times[call][read] = now;
    }
    inputs_note(INPUT_CLOCK, (uint64_t)now + (uint64_t)call);
    return now;
}
