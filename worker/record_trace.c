#include "worker/record_trace.h"

#include "base/bits.h"

enum { DETAIL_STEP = 32, MAX_DETAIL = 4096 };

/* Runs the test and its observers, and describes the results of all but the prefix. */
static struct outcome describe(const struct test *test, const struct plan *plan, size_t detail,
                               char (*texts)[RESULT_TEXT_SIZE], enum call_state *states)
{
    runner_describe_results(texts);
    runner_describe_in_detail(detail);
    if (plan->scheduler)
        plan->scheduler->start(plan->scheduler);
    struct outcome outcome = runner_execute(test, plan)->history.outcome;
    runner_run_observers(test, states);
    runner_describe_in_detail(0);
    runner_describe_results(NULL);
    return outcome;
}

static struct alternative compare_order(const struct test *test, const struct order *order,
                                        size_t detail, const struct outcome *seen,
                                        const struct failure_trace *trace)
{
    char texts[MAX_CALLS][RESULT_TEXT_SIZE];
    enum call_state states[MAX_CALLS];
    struct alternative found = {.order = *order};
    struct outcome serial = describe(
        test, &(struct plan){.work_budget = SERIAL_BUDGET, .order = order}, detail, texts, states);
    found.other_background = serial.background != seen->background;
    found.other_releases = serial.releases != seen->releases;
    for (uint32_t i = test->prefix;
         i < test_length(test) && found.difference_count < MAX_DIFFERENCES; i++) {
        bool returned = states[i] == CALL_RETURNED;
        if (states[i] == trace->states[i] &&
            (!returned || strcmp(texts[i], trace->results[i]) == 0))
            continue;
        struct other_result *difference = &found.differences[found.difference_count++];
        *difference = (struct other_result){.call = i, .state = states[i]};
        memcpy(difference->result, texts[i], returned ? RESULT_TEXT_SIZE : 0);
    }
    return found;
}

/* Returns whether every order's results read differently from the failure's. */
static bool list_alternatives(const struct test *test, const struct plan *plan,
                              const uint16_t *preceding, size_t detail, struct failure_trace *trace)
{
    const struct outcome seen = describe(test, plan, detail, trace->results, trace->states);
    struct orders orders = orders_of(test, bit(test->concurrent) - 1, preceding);
    bool all_differ = true;
    trace->alternative_count = 0;
    while (trace->alternative_count < MAX_ALTERNATIVES && orders_next(&orders)) {
        struct alternative *found = &trace->alternatives[trace->alternative_count],
                           *same = trace->alternatives;
        *found = compare_order(test, &orders.order, detail, &seen, trace);
        while (memcmp(same->differences, found->differences, sizeof found->differences) != 0)
            same++;
        trace->alternative_count += same == found;
        all_differ &= found->difference_count || found->other_background || found->other_releases;
    }
    return all_differ;
}

/* Results that differ may read alike, since a text leaves out the identity of a pointer, the
 * arguments of callbacks and the tail of a string. Then this looks for the detail that shows the
 * difference. */
static void find_alternatives(const struct test *test, const struct plan *plan,
                              const uint16_t *preceding, struct failure_trace *trace)
{
    if (list_alternatives(test, plan, preceding, 0, trace))
        return;
    for (size_t detail = 1; detail < MAX_DETAIL; detail += DETAIL_STEP) {
        if (list_alternatives(test, plan, preceding, detail, trace))
            return;
        bool goes_on = false;
        for (uint32_t i = test->prefix; i < test_length(test); i++)
            goes_on |= strstr(trace->results[i], "\"...") != NULL;
        if (!goes_on)
            break;
    }
    list_alternatives(test, plan, preceding, 0, trace);
}

/* A setter that is mostly given the value which it finds seems to change nothing, but it writes. */
static unsigned writers(const struct failure_trace *trace)
{
    unsigned calls = 0;
    for (const struct traced_event *traced = trace->events;
         traced < trace->events + trace->event_count; traced++)
        if (traced->event.kind == EVENT_WRITE && traced->shared && traced->call != NO_CALL)
            calls |= bit((unsigned)traced->call);
    return calls;
}

void record_trace(struct search *search, const struct plan *plan, const struct judgement *judgement,
                  const struct races *races, const uint16_t preceding[MAX_CONCURRENT],
                  struct failure_trace *trace)
{
    const struct test *test = &search->test;
    unsigned readers = 0;
    for (uint32_t i = 0; i < test->concurrent; i++) {
        const struct facts *facts = &search->facts[test_concurrent(test)[i].function];
        readers |= facts->returns && !facts->mutates ? bit(i) : 0;
    }
    unsigned varying =
        inputs_varying_calls(judge_oracle(search->judge), bit(INPUT_CLOCK) | bit(INPUT_RANDOM));
    FOR_EACH_BIT (call, varying)
        facts_learn(&search->facts[test_concurrent(test)[call].function].varies, true);
    runner_record_failure(test, plan, judgement->result.kind, races, trace);
    trace->readers = readers & ~writers(trace);
    for (uint32_t i = 0; i < test->prefix; i++)
        trace->variables[i] =
            search->api->functions[test->calls[i].function].product.kind == TYPE_OBJECT
                ? runner_variable(i).value
                : 0;
    trace->unexplained = judgement->unexplained;
    trace->by_observer = judgement->observers;
    if (trace->kind == KIND_WRONG_RESULT)
        find_alternatives(test, plan, preceding, trace);
}
