#include "tests/oracle/queue.h"

#include "base/bits.h"
#include "base/hash.h"

#include <stdio.h>

enum { CAPACITY = 16, MAX_RUNS = 512, OBSERVERS = 4 };

struct queue_run {
    struct recording recording; /* first, so that pointers convert */
    struct serial_set set;
    char digits[CAPACITY];
    uint32_t leaked;
};

struct queue_setting queue_setting;
static struct api api;
static struct test test;
static const struct queue_history *current;
static struct queue_run runs[MAX_RUNS];
static const struct queue_run *observed;
static size_t run_count;
static uint64_t excused[MAX_RULES];

static struct call_result result_of(int value)
{
    return (struct call_result){value == BLOCKS ? CALL_UNFINISHED : CALL_RETURNED, 1,
                                .values = {(uint64_t)value}};
}

static int apply(char *digits, enum queue_function function, int digit)
{
    int size = (int)strlen(digits), first = digits[0] - '0';
    if (function == PUSH) {
        digits[size] = (char)('0' + digit);
        digits[size + 1] = '\0';
        return 1;
    }
    if (function == SIZE || function == DIVIDE)
        return size;
    if (!size)
        return function == TAKE ? BLOCKS : 0;
    memmove(digits, digits + 1, (size_t)size);
    return first;
}

static struct queue_run *start_run(const char *digits)
{
    struct queue_run *run = &runs[run_count++ % MAX_RUNS];
    *run = (struct queue_run){.set = {.complete = !queue_setting.incomplete}};
    snprintf(run->digits, sizeof run->digits, "%s", digits);
    return run;
}

static void finish_run(struct queue_run *run)
{
    run->recording.digest = hash_bytes(0, run->digits, strlen(run->digits));
}

/* A push that may meet a failed allocation does meet it. A waiting call goes on after a push. */
static const struct serial_set *run_order(struct serial_source *self, const struct order *order,
                                          bool every_schedule)
{
    struct queue_run *run = start_run(current->before);
    struct history *history = &run->recording.history;
    (void)self, (void)every_schedule;
    run->recording.order = *order;
    for (unsigned i = 0; i < order->count; i++) {
        unsigned at = order->calls[i];
        const struct queue_call *call = &current->calls[at];
        if (call->function == DIVIDE && !*run->digits) {
            run->set.usual = result_fail(KIND_CRASH);
            run->set.fails = true;
            return &run->set;
        }
        run->set.reached[at] = call->function == PUSH ? 1 << FAULT_ALLOCATION : 0;
        run->set.reaches_allocation |= call->function == PUSH;
        int value = order->faults[at] & run->set.reached[at]
                        ? 0
                        : apply(run->digits, call->function, call->digit);
        history->outcome.results[at] = result_of(value);
        history->blocked |= value == BLOCKS ? bit(at) : 0;
        if (history->blocked && *run->digits) {
            history->outcome.results[lowest_bit(history->blocked)] =
                result_of(apply(run->digits, TAKE, 0));
            history->blocked &= history->blocked - 1;
        }
    }
    finish_run(run);
    run->set.first = &run->recording;
    return &run->set;
}

static const struct history *run_varied(struct serial_source *self, const struct order *order,
                                        struct variation variation)
{
    (void)variation;
    return &run_order(self, order, false)->first->history;
}

static struct result run_longer(struct serial_source *self, const struct recording *recording)
{
    (void)self, (void)recording;
    return current->longer;
}

static struct state state(struct serial_source *self, const struct recording *recording)
{
    (void)self;
    return (struct state){recording->digest, ((const struct queue_run *)recording)->leaked};
}

/* The one sequence of observers pops a few digits. */
static bool choose_observers(struct serial_source *self, const struct recording *serial,
                             enum observer_use use, bool first)
{
    (void)self, (void)serial, (void)use;
    test.observers = OBSERVERS;
    for (uint32_t i = 0; i < OBSERVERS; i++)
        test.calls[test.concurrent + i] = (struct call){.function = POP};
    return first;
}

static void observe(struct serial_source *self, const struct recording *recording,
                    struct variation variation, struct observation *observation)
{
    observed = (const struct queue_run *)recording;
    struct queue_run copy = *observed;
    (void)self, (void)variation;
    *observation = (struct observation){.count = OBSERVERS};
    for (uint32_t i = 0; i < OBSERVERS; i++)
        observation->results[i] = result_of(apply(copy.digits, POP, 0));
}

static uint32_t count_leaked(struct serial_source *self)
{
    (void)self;
    return current->freed_by_pops ? 0 : observed->leaked;
}

static uint64_t constant(uint32_t index)
{
    return index;
}

void queue_reset(void)
{
    queue_setting = (struct queue_setting){.functions = api.functions};
    api.function_count = QUEUE_FUNCTIONS;
    for (uint32_t i = 0; i < QUEUE_FUNCTIONS; i++) {
        api.functions[i] = (struct function){.result = {.kind = TYPE_INT, .size = sizeof(int)}};
        queue_setting.facts[i] =
            (struct facts){.returns = true, .drops_lock = true, .mutates = i < SIZE};
    }
}

const struct oracle *queue_oracle(const struct queue_history *history)
{
    static struct serial_source source = {.run = run_order,
                                          .run_varied = run_varied,
                                          .run_longer = run_longer,
                                          .state = state,
                                          .choose_observers = choose_observers,
                                          .observe = observe,
                                          .count_leaked = count_leaked,
                                          .constant = constant};
    static struct table alike = {.limit = 1 << 8};
    static const struct oracle oracle = {.api = &api,
                                         .test = &test,
                                         .facts = queue_setting.facts,
                                         .source = &source,
                                         .excused = excused,
                                         .alike = &alike};
    table_clear(&alike);
    current = history;
    memset(excused, 0, sizeof excused);
    run_count = test.concurrent = test.observers = 0;
    for (const struct queue_call *call = history->calls; call->thread; call++)
        test.calls[test.concurrent++] =
            (struct call){.function = call->function, .thread = call->thread};
    return &oracle;
}

static const struct recording *record(const struct queue_history *given)
{
    struct queue_run *run = start_run(given->after ? given->after : "");
    struct history *history = &run->recording.history;
    for (unsigned i = 0; i < test.concurrent; i++) {
        const struct queue_call *call = &given->calls[i];
        history->outcome.results[i] = result_of(call->result);
        history->outcome.preceding[i] = call->after;
        history->faults_met[i] = (uint8_t)call->faults;
        history->blocked |= call->result == BLOCKS ? bit(i) : 0;
        history->retried |= call->retried ? bit(i) : 0;
        history->outcome.results[i].questions = call->questions;
        history->holding |= call->keeps_lock ? bit(i) : 0;
    }
    history->ending = given->ending;
    history->inputs = given->inputs;
    history->waits_for_lock = given->waits_for_lock;
    run->leaked = given->leaked;
    finish_run(run);
    run->recording.digest += given->rearranged;
    return &run->recording;
}

const char *queue_judge(struct queue_history history)
{
    static const char *const states[] = {[RESULT_PASS] = "pass",
                                         [RESULT_UNKNOWN] = "unknown",
                                         [RESULT_NOT_RUNNABLE] = "not runnable"};
    static char text[MESSAGE_SIZE];
    const struct oracle *oracle = queue_oracle(&history);
    struct result result = oracle_judge(oracle, record(&history)).result;
    FILE *out = fmemopen(text, sizeof text, "w");
    fputs(result_failed(result) ? kind_name(result.kind) : states[result.state], out);
    for (unsigned i = 0; rules_at(i); i++)
        if (excused[i])
            fprintf(out, " [%s]", rules_at(i)->name);
    fclose(out);
    current = NULL;
    return text;
}
