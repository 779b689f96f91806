#include "tests/runner/litmus.h"

#include <pthread.h>
#include <stdlib.h>

uint32_t __tsan_atomic32_exchange(uint32_t *address, uint32_t value, int order);
uint32_t __tsan_atomic32_compare_exchange_val(uint32_t *address, uint32_t expected,
                                              uint32_t desired, int success, int failure);
void __tsan_volatile_read4(const volatile void *address);
void __tsan_volatile_write4(volatile void *address);

static const struct litmus *running;

static struct memory {
    uint32_t locations[LITMUS_LOCATIONS], values[LITMUS_OPERATIONS];
} *const memory = (struct memory *)&rig_memory;

static int parse_order(const char *name)
{
    static const char *const names[] = {"rlx", "con", "acq", "rel", "ar", "sc"};
    unsigned order = index_of(name ? name : "", names, LENGTH(names));
    return order < LENGTH(names) ? (int)order : LITMUS_VOLATILE;
}

struct litmus litmus_parse(const char *text)
{
    struct litmus program = {.threads = 1};
    char copy[OUTCOME_TEXT], *rest = copy;
    snprintf(copy, sizeof copy, "%s", text);
    for (char *word; (word = strsep(&rest, " "));) {
        program.threads += *word == '|';
        if (!*word || *word == '|')
            continue;
        const char *head = strsep(&word, ".");
        struct litmus_operation *operation = &program.operations[program.count++];
        *operation = (struct litmus_operation){.kind = *head,
                                               .thread = program.threads - 1,
                                               .location = head[1] ? (unsigned)(head[1] - 'x') : 0};
        operation->order = parse_order(strsep(&word, "."));
        operation->failure_order = parse_order(strsep(&word, "."));
        operation->expected = word ? (uint32_t)(*word - '0') : 0;
    }
    return program;
}

void litmus_add_outcome(const struct litmus *program, const uint32_t *values,
                        const uint32_t *finals, struct outcomes *outcomes)
{
    char *text = outcomes->texts[outcomes->count], *end = text;
    for (unsigned thread = 0; thread < program->threads; thread++) {
        const char *start = end;
        for (unsigned i = 0; i < program->count; i++)
            if (program->operations[i].thread == thread &&
                strchr("RXC", program->operations[i].kind))
                *end++ = (char)('0' + values[i]);
        end = stpcpy(end, end == start ? "" : " ");
    }
    end = stpcpy(end, "= ");
    for (unsigned i = 0; i < LITMUS_LOCATIONS; i++)
        *end++ = (char)('0' + finals[i]);
    *end = '\0';
    outcomes->count += !outcomes_have(outcomes, text);
    CU_ASSERT_FATAL(outcomes->count < MAX_OUTCOMES);
}

static uint32_t perform(const struct litmus_operation *operation, uint32_t value)
{
    uint32_t *address = &memory->locations[operation->location];
    bool is_volatile = operation->order == LITMUS_VOLATILE;
    switch (operation->kind) {
    case 'R':
        if (!is_volatile)
            return rig_load(address, operation->order);
        __tsan_volatile_read4(address);
        return *(volatile uint32_t *)address;
    case 'W':
        if (is_volatile) {
            __tsan_volatile_write4(address);
            *(volatile uint32_t *)address = value;
        } else {
            rig_store(address, value, operation->order);
        }
        return 0;
    case 'X':
        return __tsan_atomic32_exchange(address, value, operation->order);
    case 'C':
        return __tsan_atomic32_compare_exchange_val(address, operation->expected, value,
                                                    operation->order, operation->failure_order);
    default:
        rig_fence(operation->order);
        return 0;
    }
}

static void *run_thread(void *thread)
{
    for (unsigned i = 0; i < running->count; i++)
        if (running->operations[i].thread == (uintptr_t)thread)
            memory->values[i] = perform(&running->operations[i], i + 1);
    return NULL;
}

/* A test has only three threads, so the first starts the fourth. */
static uint64_t act(uint64_t thread)
{
    pthread_t fourth;
    bool starts = !thread && running->threads > MAX_TEST_THREADS;
    if (starts)
        LIBC(pthread_create)(&fourth, NULL, run_thread, (void *)MAX_TEST_THREADS);
    run_thread((void *)thread);
    if (starts)
        LIBC(pthread_join)(fourth, NULL);
    return 0;
}

void litmus_explore(const struct litmus *program, enum memory_model model,
                    struct outcomes *outcomes)
{
    static struct scenario scenario = {.act = act, .calls = {{1, 0}, {2, 1}, {3, 2}}};
    struct dpor *dpor = rig_dpor();
    running = program;
    scenario.count = MIN(program->threads, MAX_TEST_THREADS);
    rig_load_scenario(&scenario);
    struct plan plan = {dpor_begin(dpor, true), .work_budget = UINT16_MAX, .memory = model};
    outcomes->count = 0;
    outcomes->complete = true;
    for (outcomes->executions = 0; plan.scheduler->start(plan.scheduler); outcomes->executions++) {
        const struct execution *execution = runner_execute(rig_test(), &plan);
        outcomes->complete &= !execution->lacks_stale;
        if (result_passed(execution->history.ending))
            litmus_add_outcome(program, memory->values, memory->locations, outcomes);
    }
    outcomes->complete &= dpor_complete(dpor);
}
