#include "search/serial.h"

#include "base/memory.h"
#include "base/table.h"
#include "runner/effects.h"
#include "runner/snapshot.h"

enum {
    MAX_SETS = 1 << 15,
    MAX_RECORDINGS = 1 << 15,
    CHOICE_STORE = 1 << 24,
    SEARCH_EFFORT = 2000000,
    MAX_FAULTS = 3
};

static struct table set_numbers = {.limit = 4 * MAX_SETS}, distinct = {.limit = 4 * MAX_RECORDINGS};
static struct serial_set *sets;
static struct recording *recordings;
static uint8_t *choice_store;
static size_t set_count, recording_count, choices_used;
static struct explorer *explorer;

void serial_begin(void)
{
    if (!sets) {
        sets = memory_reserve(MAX_SETS * sizeof *sets);
        recordings = memory_reserve(MAX_RECORDINGS * sizeof *recordings);
        choice_store = memory_reserve(CHOICE_STORE);
        explorer = explorer_new();
    }
    table_clear(&set_numbers);
    set_count = recording_count = choices_used = 0;
}

void recording_make(struct recording *recording, const struct plan *plan,
                    const struct execution *execution)
{
    recording->plan = *plan;
    recording->order = plan->order ? *plan->order : (struct order){0};
    execution_copy(&recording->execution, execution);
    recording->effects = effects_active();
    recording->bytes = snapshot_hash();
    recording->walked = false;
    recording->repair = NULL;
    recording->length = engine.schedule.length;
    recording->choices = engine.schedule.choices;
}

void recording_revisit(const struct recording *recording)
{
    static struct schedule schedule;
    static struct execution execution;
    struct replayer replayer = replayer_make(&schedule);
    struct plan plan = recording->plan;
    schedule.length = recording->length;
    memcpy(schedule.choices, recording->choices, recording->length);
    replayer.open_ended = true;
    plan.scheduler = &replayer.scheduler;
    plan.order = plan.order ? &recording->order : NULL;
    runner_execute(&plan, &execution);
    for (uint32_t i = 0; recording->repair && i < recording->repair->count; i++) {
        const struct patch *patch = &recording->repair->patches[i];
        memcpy((void *)patch->address, &patch->after, patch->size);
    }
}

const struct state *recording_state(struct recording *recording)
{
    if (!recording->walked) {
        recording_revisit(recording);
        recording->state = state_walk(worker.test.prefix + worker.test.concurrent);
        recording->walked = true;
    }
    return &recording->state;
}

/* False when there is no room. */
static bool keep(struct serial_set *set, const struct plan *plan, const struct execution *execution)
{
    if (recording_count == MAX_RECORDINGS || choices_used + engine.schedule.length > CHOICE_STORE)
        return false;
    struct recording *recording = &recordings[recording_count];
    recording_make(recording, plan, execution);
    if (set->searched && !recording->effects &&
        (*table_at(&distinct, hash_mix(execution_hash(execution), recording->bytes)))++)
        return true;
    recording->choices = memcpy(choice_store + choices_used, recording->choices, recording->length);
    choices_used += recording->length;
    recording_count++;
    set->count++;
    return true;
}

static void explore_order(struct serial_set *set, const struct order *order, bool search)
{
    static struct execution execution;
    struct scheduler *scheduler = explorer_begin(explorer, true);
    struct plan plan = {scheduler, 0, MAX_FAULTS, (uint64_t)SERIAL_BUDGET * engine.patience, order};
    uint64_t end = engine.effort + (search ? (uint64_t)SEARCH_EFFORT * engine.patience : 1);
    uint32_t runs = 0;
    bool kept = true, more;
    *set = (struct serial_set){.recordings = recordings + recording_count, .searched = search};
    if (search)
        table_clear(&distinct);
    while ((more = scheduler->start(scheduler)) && engine.effort < end && kept &&
           !(runs && worker_spent())) {
        runner_execute(&plan, &execution);
        scheduler->finish(scheduler);
        if (!runs++) {
            set->end = engine.ending.end;
            set->work = engine_work();
        }
        set->fails |= engine.ending.end == END_FAILED || engine.ending.end == END_UNMODELLED;
        if (set->end == END_AT_REST && engine.ending.end != END_AT_REST &&
            engine.ending.end != END_ABANDONED && engine.faults_injected)
            engine_shun_fault();
        for (unsigned call = 0; call < worker.test.concurrent; call++)
            set->reached[call] |= execution.faults_reached[call];
        if (engine.ending.end == END_AT_REST)
            kept = keep(set, &plan, &execution);
    }
    set->complete = !more && kept && explorer_complete(explorer);
}

const struct serial_set *serial_run(const struct order *order, bool search)
{
    static const struct serial_set too_many = {.end = END_AT_REST};
    uint64_t key =
        hash_bytes(hash_bytes(0, order->calls, order->count), order->faults, sizeof order->faults);
    uint32_t *number = table_at(&set_numbers, key);
    if (!*number) {
        if (set_count == MAX_SETS)
            return &too_many;
        *number = (uint32_t)++set_count;
        explore_order(&sets[*number - 1], order, search);
    }
    struct serial_set *set = &sets[*number - 1];
    if (search && !set->complete && !set->searched)
        explore_order(set, order, true);
    return set;
}
