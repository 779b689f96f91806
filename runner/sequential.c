#include "runner/sequential.h"

#include "runner/calls/coverage.h"
#include "runner/calls/results.h"
#include "runner/fiber/spin.h"
#include "runner/memory/journal.h"
#include "runner/memory/snapshot.h"
#include "runner/state.h"
#include "runner/threads/mutex.h"

/* The call that call_alone is to make, and what came of it. */
static struct {
    uint32_t index;
    struct coverage *coverage;
    struct call_run run;
    uintptr_t first_new; /* the blocks from here on in its thread's region are the call's own */
} job;

void runner_reset(void)
{
    snapshot_restore(LEVEL_ROOT);
}

/* Background threads run until they are idle before each call, and after a call that starts one.
 * So the work that the prefix's last call hands them is still to do when the concurrent calls
 * start. */
static void call_alone(void)
{
    engine_await_idle();
    thread_set threads = runtime.engine.sets.live;
    errno = 0;
    coverage_record(job.coverage);
    spin_begin_call();
    calls_make(job.index, &job.run.result);
    coverage_record(NULL);
    if (runtime.engine.sets.live != threads)
        engine_await_idle();
}

/* A call that gets one object in two parameters does not show which of them takes it over. */
static bool is_passed_twice(const struct call *call, unsigned at, unsigned objects)
{
    const struct param *params =
        api_params(runtime.subject.api, runtime.subject.api->functions[call->function].params);
    duet_word value = runtime.subject.variables[call->arguments[params[at].slot].value].value;
    FOR_EACH_BIT (i, objects & ~bit(at))
        if (runtime.subject.variables[call->arguments[params[i].slot].value].value == value)
            return true;
    return false;
}

/* A call that frees an object, or destroys the lock in it, consumes it. An object from a pool may
 * lie anywhere in its block, so there only a destructor is taken to destroy the object's own lock.
 */
static void learn_ownership(uint32_t index, unsigned alive_before)
{
    const struct call *call = &runtime.subject.test->calls[index];
    const struct function *function = &runtime.subject.api->functions[call->function];
    const struct param *params = api_params(runtime.subject.api, function->params);
    struct facts *facts = &runtime.subject.facts[call->function];
    FOR_EACH_BIT (i, alive_before) {
        struct variable *variable =
            &runtime.subject.variables[call->arguments[params[i].slot].value];
        const struct block *block = heap_find(variable->value);
        uintptr_t lock = (uintptr_t)mutex_last_destroyed();
        bool destroyed = (block->start == variable->value || params[i].consumes) &&
                         lock >= variable->value && heap_find(lock) == block;
        if (block->freed || destroyed) {
            if (!is_passed_twice(call, i, alive_before))
                facts->consumes |= (uint16_t)bit(i);
            JOURNAL(*variable);
            variable->live = false;
        } else if (params[i].consumes) {
            facts_learn(&facts->spares, true);
        }
    }
}

static unsigned objects_on_heap(const struct call *call)
{
    const struct function *function = &runtime.subject.api->functions[call->function];
    const struct param *params = api_params(runtime.subject.api, function->params);
    unsigned found = 0;
    for (uint32_t i = 0; i < function->params.count; i++) {
        struct argument argument = call->arguments[params[i].slot];
        if (argument.form == FORM_VARIABLE && runner_usable((uint32_t)argument.value) &&
            heap_find(runtime.subject.variables[argument.value].value))
            found |= bit(i);
    }
    return found;
}

/* Returns how the call ended, and adds what it showed to the facts. `objects` is the set of its
 * parameters that had live objects on the heap. */
static enum call_end conclude_call(uint32_t index, unsigned objects, struct call_result *result)
{
    struct facts *facts = &runtime.subject.facts[runtime.subject.test->calls[index].function];
    if (!result_passed(runtime.engine.ending.result))
        return CALL_END_BROKEN;
    if (result->state == CALL_SKIPPED)
        return CALL_END_SKIPPED;
    if (result->state != CALL_RETURNED) {
        facts_learn(&facts->blocks, true);
        return CALL_END_BLOCKED;
    }
    if (result->fresh)
        results_number(index, result);
    learn_ownership(index, objects);
    bool holds = runtime.engine.threads[0].locks_held > 0;
    facts_learn(&facts->returns, true);
    facts_learn(&facts->names_files, runtime.named_file);
    facts_learn(&facts->drops_lock, !holds);
    return holds ? CALL_END_HOLDS_LOCK : CALL_END_CLEAN;
}

const struct call_run *runner_call(const struct test *test, uint32_t index,
                                   struct coverage *coverage, uint64_t budget)
{
    struct call_run *run = &job.run;
    uint64_t background = runtime.callbacks.background;
    runtime.subject.test = test;
    unsigned objects = objects_on_heap(&test->calls[index]);
    job.index = index;
    job.first_new = runtime.heap.regions->top;
    job.coverage = coverage;
    run->result.state = CALL_NOT_STARTED;
    run->lacking = runtime.lacking;
    runtime.lacking[0] = '\0';
    runtime.named_file = false;
    runtime.execution.history.unlocked_twice = false;
    runtime.execution.history.has_threads = runtime.engine.sets.live;
    mutex_forget_destroyed();
    coverage_begin_run();
    engine_run_alone(call_alone, budget);
    coverage_record(NULL);
    run->end = conclude_call(index, objects, &run->result);
    run->ending = &runtime.engine.ending;
    run->trace = runtime.execution.trace;
    run->work = engine_work();
    run->locks_held = runtime.engine.threads[0].locks_held;
    run->background_callbacks = runtime.callbacks.background != background;
    run->has_threads = runtime.execution.history.has_threads;
    run->unlocked_twice = runtime.execution.history.unlocked_twice;
    run->inputs = runtime.inputs;
    return run;
}

bool runner_is_calls_own(uintptr_t address)
{
    return address - HEAP_BASE < HEAP_REGION_SIZE ? address >= job.first_new
                                                  : runner_is_private(address);
}

const struct ending *runner_await_idle(uint64_t budget)
{
    coverage_begin_run();
    engine_run_alone(engine_await_idle, budget);
    return &runtime.engine.ending;
}

void runner_save_prefix(void)
{
    snapshot_take(LEVEL_PREFIX);
}

bool runner_prepare(const struct test *test)
{
    int locks_held = 0;
    runner_reset();
    for (uint32_t i = 0; i < test->prefix; i++)
        if (!call_run_goes_on(runner_call(test, i, NULL, SEQUENTIAL_BUDGET), &locks_held))
            return false;
    runner_save_prefix();
    return !locks_held;
}

void runner_rewind(void)
{
    runtime.subject.fresh_count = 0;
    snapshot_restore(LEVEL_PREFIX);
}
