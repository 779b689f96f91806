#include "tests/runner/rig.h"

#include "base/memory.h"
#include "runner/hooks.h"
#include "runner/signals.h"
#include "runner/snapshot.h"
#include "runner/spin.h"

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
    struct board *board = memory_reserve(sizeof *board);
    struct api *api = &board->api;
    api->function_count = FUNCTIONS;
    api->params[0] = (struct param){.type = word, .length = NO_PARAM};
    api->functions[ACT] = (struct function){.result = word, .params = {0, 1}, .slots = 1};
    api->functions[OBSERVE].result = word;
    board->request.job = JOB_SHRINK;
    worker = (struct worker){
        .board = board, .api = api, .request = &board->request, .tally = board->tallies};
    subject.api = api;
    subject.stubs = &stubs;
    subject.facts = board->facts;
    engine_start();
    calls_start();
    signals_start();
    snapshot_cover((struct area){(uintptr_t)&rig_memory, (uintptr_t)(&rig_memory + 1)});
    memset(&rig_memory, 0, sizeof rig_memory);
    snapshot_take(LEVEL_ROOT);
}

static void load(const struct scenario *scenario)
{
    struct test *test = &worker.test;
    if (!worker.board)
        start();
    current = scenario;
    test->prefix = test->observers = 1;
    test->concurrent = scenario->count;
    test->calls[0] = (struct call){.function = PREPARE};
    for (uint32_t i = 0; i < scenario->count; i++)
        test->calls[1 + i] = (struct call){
            ACT, scenario->calls[i].thread, {{FORM_LITERAL, scenario->calls[i].number}}};
    test->calls[1 + scenario->count] = (struct call){.function = OBSERVE};
    spin_forget();
    CU_ASSERT_TRUE_FATAL(runner_prepare(test));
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
        const struct result *result = &outcome->results[i];
        finished &= result->state == CALL_RETURNED;
        fputs(i ? " " : "", out);
        if (result->state == CALL_RETURNED)
            fprintf(out, "%" PRIu64, result->values[0]);
        else
            fputc('-', out);
        if (real_time)
            fprintf(out, "/%x", outcome->preceding[i]);
    }
    struct result observed;
    if (current->observe && finished && rig_is_real)
        fprintf(out, " = %" PRIu64, current->observe());
    else if (current->observe && finished &&
             runner_call(1 + current->count, &observed, NULL, WORK_BUDGET) == CALL_END_CLEAN)
        fprintf(out, " = %" PRIu64, observed.values[0]);
    fclose(out);
}

static struct scheduler *begin_exploring(struct rig_options options)
{
    static struct explorer *explorer;
    if (!explorer)
        explorer = explorer_new();
    return explorer_begin(explorer, !options.unreduced);
}

/* False when a new site makes it start again. */
static bool explore_once(struct rig_options options, struct outcomes *outcomes)
{
    static struct execution execution;
    struct scheduler *scheduler = begin_exploring(options);
    struct plan plan = {scheduler, options.faults, FAULT_BUDGET, WORK_BUDGET, NULL};
    struct races races;
    outcomes->count = 0;
    outcomes->complete = outcomes->races = false;
    for (outcomes->executions = 0; scheduler->start(scheduler); outcomes->executions++) {
        char *text = outcomes->texts[outcomes->count];
        if ((options.limit && outcomes->executions == options.limit) ||
            outcomes->count + 1 == MAX_OUTCOMES)
            return true;
        runner_execute(&plan, &execution);
        scheduler->finish(scheduler);
        races_find(&races, true);
        if (races.new_sites)
            return false;
        if (engine.ending.end == END_ABANDONED)
            continue;
        outcomes->races |= races.count > 0;
        if (engine.ending.end == END_AT_REST)
            write_outcome(&execution.outcome, options.real_time, text);
        else
            snprintf(text, OUTCOME_TEXT, "%s",
                     engine.ending.end == END_FAILED ? kind_name(engine.ending.kind) : "unknown");
        outcomes->count += !outcomes_have(outcomes, text);
    }
    outcomes->complete = explorer_complete((struct explorer *)scheduler);
    return true;
}

static int compare_texts(const void *a, const void *b)
{
    return strcmp(a, b);
}

void rig_explore(const struct scenario *scenario, struct rig_options options,
                 struct outcomes *outcomes)
{
    load(scenario);
    if (!options.keep_sites)
        sites_adopt(&(struct schedule){0});
    while (!explore_once(options, outcomes))
        continue;
    qsort(outcomes->texts, outcomes->count, sizeof *outcomes->texts, compare_texts);
}

static uint32_t ignore_failure(const struct failure *failure)
{
    (void)failure;
    return 1;
}

unsigned rig_judge(struct rig_options options)
{
    struct explored explored = explore(&(struct exploration){.scheduler = begin_exploring(options),
                                                             .faults = options.faults,
                                                             .effort = UINT64_MAX,
                                                             .failed = ignore_failure});
    return explored.misuse ? bit(KIND_COUNT) : explored.kinds;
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
