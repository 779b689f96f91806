#include "tests/runner/rig.h"

#include "runner/calls/calls.h"
#include "runner/memory/hooks.h"
#include "runner/memory/snapshot.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>

enum { PREPARE, ACT, OBSERVE, FUNCTIONS, FAULT_BUDGET = 3, WORK_BUDGET = 100000 };

uint32_t __tsan_atomic32_load(const uint32_t *address, int order);
void __tsan_atomic32_store(uint32_t *address, uint32_t value, int order);
uint32_t __tsan_atomic32_fetch_add(uint32_t *address, uint32_t value, int order);
int __tsan_atomic32_compare_exchange_weak(uint32_t *address, uint32_t *expected, uint32_t desired,
                                          int success, int failure);
void __tsan_atomic_thread_fence(int order);

union rig_memory rig_memory;
bool rig_is_real;
static const struct scenario *current;
static struct api api;
static struct facts facts[FUNCTIONS];
static struct test test;

/* Real plain accesses are atomic, as the engine's are. */
uint32_t rig_read(const uint32_t *address, uintptr_t place)
{
    if (!rig_is_real)
        hooks_access(EVENT_READ, address, sizeof *address, place);
    return __atomic_load_n(address, __ATOMIC_SEQ_CST);
}

void rig_write(uint32_t *address, uint32_t value, uintptr_t place)
{
    if (!rig_is_real)
        hooks_access(EVENT_WRITE, address, sizeof *address, place);
    __atomic_store_n(address, value, __ATOMIC_SEQ_CST);
}

uint32_t rig_load(const uint32_t *address, int order)
{
    return rig_is_real ? __atomic_load_n(address, __ATOMIC_SEQ_CST)
                       : __tsan_atomic32_load(address, order);
}

void rig_store(uint32_t *address, uint32_t value, int order)
{
    if (rig_is_real)
        __atomic_store_n(address, value, __ATOMIC_SEQ_CST);
    else
        __tsan_atomic32_store(address, value, order);
}

uint32_t rig_add(uint32_t *address, uint32_t value, int order)
{
    return rig_is_real ? __atomic_fetch_add(address, value, __ATOMIC_SEQ_CST)
                       : __tsan_atomic32_fetch_add(address, value, order);
}

bool rig_exchange_weakly(uint32_t *address, uint32_t expected, uint32_t desired)
{
    return rig_is_real ? __atomic_compare_exchange_n(address, &expected, desired, true,
                                                     __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST)
                       : __tsan_atomic32_compare_exchange_weak(address, &expected, desired,
                                                               __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
}

void rig_fence(int order)
{
    if (!rig_is_real)
        __tsan_atomic_thread_fence(order);
}

static duet_word call_prepare(const duet_word *arguments)
{
    (void)arguments;
    if (current->prepare)
        current->prepare();
    return 0;
}

static duet_word call_act(const duet_word *arguments)
{
    return current->act(arguments[0]);
}

static duet_word call_observe(const duet_word *arguments)
{
    (void)arguments;
    return current->observe ? current->observe() : 0;
}

static void start(void)
{
    static const struct duet_function functions[FUNCTIONS] = {
        {call_prepare, NULL}, {call_act, NULL}, {call_observe, NULL}};
    static const struct duet_stubs stubs = {.functions = functions};
    static const struct type word = {.kind = TYPE_INT, .size = sizeof(uint64_t)};
    api.function_count = FUNCTIONS;
    api.params[0] = (struct param){.type = word, .length = NO_PARAM};
    api.functions[ACT] = (struct function){.result = word, .params = {0, 1}, .slots = 1};
    api.functions[OBSERVE].result = word;
    strcpy(api.functions[PREPARE].name, "prepare");
    strcpy(api.functions[ACT].name, "act");
    runtime_start(&api, facts);
    runtime.subject.stubs = &stubs;
    calls_start();
    snapshot_cover((struct area){(uintptr_t)&rig_memory, (uintptr_t)(&rig_memory + 1)});
    memset(&rig_memory, 0, sizeof rig_memory);
    snapshot_take(LEVEL_ROOT);
}

void rig_load_scenario(const struct scenario *scenario)
{
    if (!api.function_count)
        start();
    current = scenario;
    test.prefix = test.observers = 1;
    test.concurrent = scenario->count;
    test.calls[0] = (struct call){.function = PREPARE};
    for (uint32_t i = 0; i < scenario->count; i++)
        test.calls[1 + i] = (struct call){
            ACT, scenario->calls[i].thread, {{FORM_LITERAL, scenario->calls[i].number}}};
    test.calls[1 + scenario->count] = (struct call){.function = OBSERVE};
    runner_forget_spins();
    CU_ASSERT_TRUE_FATAL(runner_prepare(&test));
}

const struct api *rig_api(void)
{
    return &api;
}

struct test *rig_test(void)
{
    return &test;
}

bool outcomes_have(const struct outcomes *outcomes, const char *text)
{
    for (uint32_t i = 0; i < outcomes->count; i++)
        if (strcmp(outcomes->texts[i], text) == 0)
            return true;
    return false;
}

const char *outcomes_text(const struct outcomes *outcomes)
{
    static char text[MAX_OUTCOMES * OUTCOME_TEXT];
    char *end = text;
    *end = '\0';
    for (uint32_t i = 0; i < outcomes->count; i++)
        end = stpcpy(stpcpy(end, i ? "|" : ""), outcomes->texts[i]);
    return text;
}

static void write_outcome(const struct outcome *outcome, bool real_time, char text[OUTCOME_TEXT])
{
    FILE *out = fmemopen(text, OUTCOME_TEXT, "w");
    bool finished = true;
    for (uint32_t i = 0; i < current->count; i++) {
        const struct call_result *result = &outcome->results[i];
        finished &= result->state == CALL_RETURNED;
        fputs(i ? " " : "", out);
        if (result->state == CALL_RETURNED)
            fprintf(out, "%" PRIu64, result->values[0]);
        else
            fputc('-', out);
        if (real_time)
            fprintf(out, "/%x", outcome->preceding[i]);
    }
    if (current->observe && finished && rig_is_real) {
        fprintf(out, " = %" PRIu64, current->observe());
    } else if (current->observe && finished) {
        const struct call_run *observer = runner_call(&test, 1 + current->count, NULL, WORK_BUDGET);
        if (observer->end == CALL_END_CLEAN)
            fprintf(out, " = %" PRIu64, observer->result.values[0]);
    }
    fclose(out);
}

struct dpor *rig_dpor(void)
{
    static struct dpor *dpor;
    if (!dpor)
        dpor = dpor_new();
    return dpor;
}

/* Returns false when a new site calls for a fresh start. */
static bool explore_once(struct rig_options options, struct outcomes *outcomes)
{
    struct dpor *dpor = rig_dpor();
    struct scheduler *scheduler = dpor_begin(dpor, !options.unreduced);
    struct plan plan = {scheduler, options.faults, FAULT_BUDGET, WORK_BUDGET, .races = RACES_LEARN};
    outcomes->count = 0;
    outcomes->complete = outcomes->races = false;
    for (outcomes->executions = 0; scheduler->start(scheduler); outcomes->executions++) {
        char *text = outcomes->texts[outcomes->count];
        if ((options.limit && outcomes->executions == options.limit) ||
            outcomes->count + 1 == MAX_OUTCOMES)
            return true;
        const struct execution *execution = runner_execute(&test, &plan);
        struct result ending = execution->history.ending;
        if (execution->new_sites)
            return false;
        if (result_has_reason(ending, REASON_ABANDONED))
            continue;
        outcomes->races |= execution->races.count > 0;
        if (result_passed(ending))
            write_outcome(&execution->history.outcome, options.real_time, text);
        else
            snprintf(text, OUTCOME_TEXT, "%s",
                     result_failed(ending) ? kind_name(ending.kind) : "unknown");
        outcomes->count += !outcomes_have(outcomes, text);
    }
    outcomes->complete = dpor_complete(dpor);
    return true;
}

static int compare_texts(const void *a, const void *b)
{
    return strcmp(a, b);
}

void rig_explore(const struct scenario *scenario, struct rig_options options,
                 struct outcomes *outcomes)
{
    rig_load_scenario(scenario);
    if (!options.keep_sites)
        runner_use_sites(NULL);
    while (!explore_once(options, outcomes))
        continue;
    qsort(outcomes->texts, outcomes->count, sizeof *outcomes->texts, compare_texts);
}

static struct {
    pthread_barrier_t start;
    struct outcome outcome;
} real;

static void *run_real_thread(void *thread)
{
    pthread_barrier_wait(&real.start);
    for (uint32_t i = 0; i < current->count; i++) {
        if (current->calls[i].thread != (uintptr_t)thread)
            continue;
        real.outcome.results[i].values[0] = current->act(current->calls[i].number);
        real.outcome.results[i].state = CALL_RETURNED;
    }
    return NULL;
}

void rig_run_really(const struct scenario *scenario, char text[OUTCOME_TEXT])
{
    static unsigned turn;
    pthread_t threads[MAX_TEST_THREADS];
    uint32_t count = scenario->calls[scenario->count - 1].thread;
    current = scenario;
    rig_is_real = true;
    memset(&rig_memory, 0, sizeof rig_memory);
    call_prepare(NULL);
    pthread_barrier_init(&real.start, NULL, count);
    turn++;
    for (uintptr_t i = 0; i < count; i++)
        pthread_create(&threads[i], NULL, run_real_thread, (void *)(1 + (i + turn) % count));
    for (uint32_t i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
    pthread_barrier_destroy(&real.start);
    write_outcome(&real.outcome, false, text);
    rig_is_real = false;
}
