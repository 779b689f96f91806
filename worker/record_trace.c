#include "worker/record_trace.h"

#include "base/bits.h"

/* Runs an order with the observers, and writes the results as in "1; 2 | 3; then 4". */
static void describe_order(const struct test *test, const struct order *order, char *line,
                           size_t size)
{
    char texts[MAX_CALLS][RESULT_TEXT_SIZE];
    enum call_state states[MAX_CALLS];
    runner_describe_results(texts);
    runner_execute(test, &(struct plan){.work_budget = SERIAL_BUDGET, .order = order});
    runner_run_observers(test, states);
    runner_describe_results(NULL);
    FILE *out = fmemopen(line, size - 1, "w");
    for (uint32_t i = test->prefix; i < test_length(test); i++) {
        uint32_t thread = test->calls[i].thread;
        if (i > test->prefix)
            fputs(thread == test->calls[i - 1].thread ? "; " : thread ? " | " : "; then ", out);
        fputs(states[i] == CALL_RETURNED     ? (texts[i][0] ? texts[i] : "-")
              : states[i] == CALL_UNFINISHED ? "blocked"
                                             : "not run",
              out);
    }
    fclose(out);
}

static void list_alternatives(const struct test *test, const uint16_t *preceding,
                              struct failure_trace *trace)
{
    struct orders orders = orders_of(test, bit(test->concurrent) - 1, preceding);
    while (trace->alternative_count < MAX_ALTERNATIVES && orders_next(&orders)) {
        char *line = trace->alternatives[trace->alternative_count];
        uint32_t same = 0;
        describe_order(test, &orders.order, line, sizeof *trace->alternatives);
        while (strcmp(trace->alternatives[same], line) != 0)
            same++;
        trace->alternative_count += same == trace->alternative_count;
    }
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
    trace->unexplained = judgement->unexplained;
    if (trace->kind == KIND_WRONG_RESULT)
        list_alternatives(test, preceding, trace);
}
