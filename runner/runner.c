/* Loading the subject, and the calls that run alone. */
#include "runner/runner.h"

#include "runner/binary.h"
#include "runner/bind.h"
#include "runner/effects.h"
#include "runner/journal.h"
#include "runner/models/models.h"
#include "runner/modules.h"
#include "runner/results.h"
#include "runner/sandbox.h"
#include "runner/signals.h"
#include "runner/spin.h"
#include "runner/tls.h"

#include <dlfcn.h>
#include <stdio_ext.h>
#include <unistd.h>

enum { LOAD_BUDGET = 1 << 30 };

static struct {
    const char *path;
    uint32_t index;
    struct result *result;
    struct coverage *coverage;
} job;

static void run_alone(void (*body)(void), uint64_t budget)
{
    engine.options = (struct engine_options){.work_budget = budget};
    coverage_fuel = COVERAGE_TANK;
    engine_spawn(0, body);
    engine_run();
}

static void load(void)
{
    void *library = dlopen(job.path, RTLD_NOW | RTLD_LOCAL);
    if (library)
        subject.stubs = dlsym(library, "duet_stubs");
    if (!subject.stubs) {
        const char *reason = dlerror(), *after_path = strstr(reason, "undefined symbol");
        engine_unmodelled("%s", after_path ? after_path : reason);
    }
}

static void set_up(void)
{
    for (uint32_t i = 0; i < subject.api->function_count; i++)
        if (subject.api->functions[i].role == ROLE_SETUP)
            subject.stubs->functions[i].call(NULL);
    engine_settle();
}

static bool run_step(void (*body)(void), const char *what)
{
    run_alone(body, LOAD_BUDGET);
    if (engine.ending.end == END_AT_REST && !has_bit(engine.unfinished, 0))
        return true;
    char reason[REASON_SIZE];
    bool told = engine.ending.end == END_FAILED || engine.ending.end == END_UNMODELLED;
    snprintf(reason, sizeof reason, "%s: %.150s", what,
             told ? engine.ending.message : "does not return");
    memcpy(engine.ending.message, reason, sizeof reason);
    return false;
}

bool runner_open(const struct api *api, struct facts *facts, const char *path)
{
    static const struct test no_test;
    subject.api = api;
    subject.facts = facts;
    subject.test = &no_test;
    job.path = path;
    engine_start();
    signals_start();
    /* A crash inside printf must not leave the stream locked. */
    __fsetlocking(stdout, FSETLOCKING_BYCALLER);
    __fsetlocking(stderr, FSETLOCKING_BYCALLER);
    modules_note_own();
    sandbox_enter();
    if (!run_step(load, "cannot load the subject"))
        return false;
    calls_start();
    tls_cover();
    if (!run_step(set_up, "the setup function"))
        return false;
    binary_start(subject.stubs);
    engine.switches_tls = bind_needs_tls() || tls_area(0, 0).start;
    effects_arm();
    snapshot_take(LEVEL_ROOT);
    return true;
}

bool runner_defines(uint32_t function)
{
    return subject.api->functions[function].role == ROLE_STORAGE ||
           subject.stubs->functions[function].address;
}

void runner_reset(const struct test *test)
{
    effects_undo_all();
    snapshot_restore(LEVEL_ROOT);
    subject.test = test;
}

bool runner_owns(uintptr_t address)
{
    extern char __executable_start[];
    address &= ~TRACE_ABSTRACT;
    return address >= (uintptr_t)__executable_start && address < (uintptr_t)sbrk(0);
}

bool runner_usable(uint32_t variable)
{
    const struct variable *held = &subject.variables[variable];
    const struct block *block = held->live ? heap_find(held->value) : NULL;
    return held->live && !(block && block->freed);
}

/* Background threads rest before each call, and after one that starts them. Work that the last
 * call of the prefix hands them is still to do when the concurrent calls start. */
static void call_alone(void)
{
    engine_settle();
    unsigned threads = engine.sets.live;
    errno = 0;
    coverage_record(job.coverage);
    spin_begin_call();
    calls_make(job.index, job.result);
    coverage_record(NULL);
    if (errno == EACCES && effects_active())
        subject.denied = true;
    if (engine.sets.live != threads)
        engine_settle();
}

/* Then the call does not show which of the two parameters takes the object over. */
static bool is_passed_twice(const struct call *call, unsigned at, unsigned objects)
{
    const struct param *params =
        api_params(subject.api, subject.api->functions[call->function].params);
    duet_word value = subject.variables[call->arguments[params[at].slot].value].value;
    FOR_EACH_BIT (i, objects & ~bit(at))
        if (subject.variables[call->arguments[params[i].slot].value].value == value)
            return true;
    return false;
}

/* A call that frees an object, or destroys the lock in it, consumes it. */
static void learn_ownership(uint32_t index, unsigned alive_before)
{
    const struct call *call = &subject.test->calls[index];
    const struct function *function = &subject.api->functions[call->function];
    const struct param *params = api_params(subject.api, function->params);
    struct facts *facts = &subject.facts[call->function];
    FOR_EACH_BIT (i, alive_before) {
        struct variable *variable = &subject.variables[call->arguments[params[i].slot].value];
        const struct block *block = heap_find(variable->value);
        bool dismantled = block->start == variable->value &&
                          heap_find((uintptr_t)mutex_last_destroyed()) == block;
        if (block->freed || dismantled) {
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
    const struct function *function = &subject.api->functions[call->function];
    const struct param *params = api_params(subject.api, function->params);
    unsigned found = 0;
    for (uint32_t i = 0; i < function->params.count; i++) {
        struct argument argument = call->arguments[params[i].slot];
        if (argument.form == FORM_VARIABLE && runner_usable((uint32_t)argument.value) &&
            heap_find(subject.variables[argument.value].value))
            found |= bit(i);
    }
    return found;
}

enum call_end runner_call(uint32_t index, struct result *result, struct coverage *coverage,
                          uint64_t budget)
{
    const struct call *call = &subject.test->calls[index];
    struct facts *facts = &subject.facts[call->function];
    unsigned objects = objects_on_heap(call);
    job.index = index;
    job.result = result;
    job.coverage = coverage;
    result->state = CALL_NOT_STARTED;
    mutex_forget_destroyed();
    run_alone(call_alone, budget);
    coverage_record(NULL);
    if (engine.ending.end != END_AT_REST)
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
    bool holds = engine.threads[0].locks_held > 0;
    facts_learn(&facts->returns, true);
    facts_learn(&facts->drops_lock, !holds);
    return holds ? CALL_END_HOLDS_LOCK : CALL_END_CLEAN;
}

void runner_keep(void)
{
    effects_settle();
    snapshot_take(LEVEL_PREFIX);
}

bool runner_prepare(const struct test *test)
{
    struct result result;
    runner_reset(test);
    for (uint32_t i = 0; i < test->prefix; i++)
        if (runner_call(i, &result, NULL, SEQUENTIAL_BUDGET) != CALL_END_CLEAN)
            return false;
    runner_keep();
    return true;
}

void runner_rewind(void)
{
    results_fresh_count = 0;
    if (!UNLIKELY(effects_active()) || effects_undo()) {
        snapshot_restore(LEVEL_PREFIX);
        return;
    }
    /* A prefix that does not repeat itself leaves a state that no failure is confirmed in. */
    trace_watcher watcher = trace.watcher;
    trace.watcher = NULL;
    if (!runner_prepare(subject.test))
        runner_keep();
    trace.watcher = watcher;
    results_fresh_count = 0;
}
