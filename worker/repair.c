/* The candidates are the fields that the failing calls wrote, and the values to try are those that
 * each serial order leaves in them. */
#include "worker/repair.h"

enum { MAX_FIELDS = 24, MAX_SERIALS = 32, REPAIR_BUDGET = 200000000 };

struct repairer {
    struct search *search;
    struct repair *repair;
    uint64_t end; /* see runner_cost */
    struct replayable broken;
    uint32_t serial_count, field_count;
    const struct recording *serials[MAX_SERIALS];
    struct patch fields[MAX_FIELDS];
    struct patch valid[MAX_SERIALS][MAX_FIELDS]; /* the fields, with each serial order's values */
    struct decision decisions[MAX_DECISIONS];
};

static void list_fields(struct repairer *repairer, const struct trace *trace)
{
    for (uint32_t i = trace->event_count; i-- > 0 && repairer->field_count < MAX_FIELDS;) {
        const struct event *event = &trace->events[i];
        bool stores =
            event->kind == EVENT_WRITE || event->kind == EVENT_STORE || event->kind == EVENT_UPDATE;
        bool wanted = stores && event->size <= sizeof(uint64_t) && runner_is_field(event->address);
        for (uint32_t j = 0; j < repairer->field_count; j++)
            wanted &= repairer->fields[j].address != event->address;
        if (wanted)
            repairer->fields[repairer->field_count++] = (struct patch){
                event->address, event->size, i, runner_peek(event->address, event->size), 0};
    }
}

static void list_serials(struct repairer *repairer)
{
    const struct oracle *oracle = judge_oracle(repairer->search->judge);
    struct orders orders = orders_of(oracle->test, oracle_calls(oracle), NULL);
    while (repairer->serial_count < MAX_SERIALS && orders_next(&orders)) {
        const struct recording *serial =
            oracle->source->run(oracle->source, &orders.order, false)->first;
        if (!serial || serial->history.blocked)
            continue;
        replayable_run(replayable_of(serial), oracle->test);
        for (uint32_t i = 0; i < repairer->field_count; i++) {
            struct patch *patch = &repairer->valid[repairer->serial_count][i];
            *patch = repairer->fields[i];
            patch->after = runner_peek(patch->address, patch->size);
        }
        repairer->serials[repairer->serial_count++] = serial;
    }
}

static bool invariant_holds(struct repairer *repairer, uint32_t function)
{
    struct test *test = &repairer->search->test;
    uint32_t first = test->prefix + test->concurrent;
    uint32_t count =
        gen_observers(&repairer->search->gen, test, function, &test->calls[first], MAX_MUTATORS);
    replayable_run(&repairer->broken, test);
    for (uint32_t i = first; i < first + count; i++) {
        const struct call_run *run = runner_call(test, i, NULL, OBSERVER_BUDGET);
        if (run->end != CALL_END_SKIPPED && (run->end != CALL_END_CLEAN || !run->result.values[0]))
            return false;
    }
    return count > 0;
}

static bool is_valid(struct repairer *repairer)
{
    const struct search *search = repairer->search;
    for (uint32_t function = 0; function < search->api->function_count; function++)
        if (search->api->functions[function].invariant)
            return invariant_holds(repairer, function);
    struct state_comparison comparison =
        observers_compare(judge_oracle(search->judge), &repairer->broken.recording,
                          repairer->serials, repairer->serial_count, OBSERVE_DIFFERENCES);
    return result_passed(comparison.result) || comparison.doubt != OBSERVERS_SURE;
}

/* Whether adding `more` of the patches, from the index `from` on, can make the state valid. */
static bool try_patches(struct repairer *repairer, const struct patch *patches, uint32_t from,
                        uint32_t more)
{
    struct repair *repair = repairer->repair;
    if (!more)
        return is_valid(repairer);
    for (uint32_t i = from; i < repairer->field_count && runner_cost() < repairer->end; i++) {
        if (patches[i].after == patches[i].before)
            continue;
        repair->patches[repair->count++] = patches[i];
        if (try_patches(repairer, patches, i + 1, more - 1))
            return true;
        repair->count--;
    }
    return false;
}

void repair_find(struct search *search, const struct schedule *schedule, struct repair *repair)
{
    struct repairer repairer = {.search = search, .repair = repair};
    struct replay_scheduler replay = replay_scheduler_make(schedule->decisions, schedule->length);
    struct plan plan = {&replay.scheduler, schedule->faults, 1, .work_budget = SERIAL_BUDGET,
                        .memory = schedule->memory};
    *repair = (struct repair){.state = REPAIR_NO_STATE};
    const struct execution *execution = runner_execute(&search->test, &plan);
    if (!result_passed(execution->ending->result) || execution->history.blocked)
        return;
    replayable_make(&repairer.broken, &search->test, &plan, execution, repairer.decisions);
    repairer.broken.repair = repair;
    repairer.end = runner_cost() + REPAIR_BUDGET;
    list_fields(&repairer, &execution->trace);
    search->test.observers = 0;
    judge_reset(search->judge);
    list_serials(&repairer);
    repair->state = REPAIR_NOT_FOUND;
    for (uint32_t size = 0; size <= MAX_PATCHES; size++) {
        for (uint32_t i = 0; i < repairer.serial_count; i++) {
            if (try_patches(&repairer, repairer.valid[i], 0, size)) {
                repair->state = REPAIR_FOUND;
                return;
            }
        }
    }
}
