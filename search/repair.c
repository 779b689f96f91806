/* The candidates are the fields that the failing calls wrote, and the values are those that each
 * serial order leaves in them. */
#include "search/repair.h"

#include "oracle/oracle.h"
#include "search/observe.h"

enum { MAX_FIELDS = 24, MAX_SERIALS = 32, REPAIR_EFFORT = 200000000 };

static struct {
    struct recording broken, *serials[MAX_SERIALS];
    uint32_t serial_count, field_count;
    struct patch fields[MAX_FIELDS], valid[MAX_SERIALS][MAX_FIELDS];
    struct repair *repair;
    uint64_t deadline;
} job;

static void list_fields(void)
{
    job.field_count = 0;
    for (uint32_t i = trace_length(); i-- > 0 && job.field_count < MAX_FIELDS;) {
        const struct event *event = &trace.events[i];
        const struct block *block = heap_find(event->address);
        bool skipped = (event->kind != EVENT_WRITE && event->kind != EVENT_STORE &&
                        event->kind != EVENT_UPDATE) ||
                       event->size > sizeof(uint64_t) || (event->address & TRACE_ABSTRACT) ||
                       engine_stacks_hold(event->address) || (block && block->freed) ||
                       calls_own(event->address);
        for (uint32_t j = 0; j < job.field_count; j++)
            skipped |= job.fields[j].address == event->address;
        if (!skipped)
            job.fields[job.field_count++] = (struct patch){
                event->address, event->size, i, trace_peek(event->address, event->size), 0};
    }
}

static bool add_serial(void *unused, const struct order *order)
{
    (void)unused;
    const struct serial_set *set = serial_run(order, false);
    if (!set->count || set->recordings->execution.blocked)
        return false;
    recording_revisit(set->recordings);
    for (uint32_t i = 0; i < job.field_count; i++) {
        struct patch *patch = &job.valid[job.serial_count][i];
        *patch = job.fields[i];
        patch->after = trace_peek(patch->address, patch->size);
    }
    job.serials[job.serial_count++] = set->recordings;
    return job.serial_count == MAX_SERIALS;
}

static bool invariant_holds(uint32_t function)
{
    uint32_t first = worker.test.prefix + worker.test.concurrent;
    uint32_t count =
        gen_observers(&worker.gen, &worker.test, function, &worker.test.calls[first], MAX_PROBES);
    recording_revisit(&job.broken);
    for (uint32_t i = first; i < first + count; i++) {
        struct result result;
        enum call_end end = runner_call(i, &result, NULL, OBSERVER_BUDGET);
        if (end != CALL_END_SKIPPED && (end != CALL_END_CLEAN || !result.values[0]))
            return false;
    }
    return count > 0;
}

static bool is_valid(void)
{
    job.broken.repair = job.repair;
    worker.test.observers = 0;
    for (uint32_t function = 0; function < worker.api->function_count; function++)
        if (worker.api->functions[function].invariant)
            return invariant_holds(function);
    return observe_difference(&job.broken, job.serials, job.serial_count) == KIND_COUNT;
}

static bool try_patches(const struct patch *patches, uint32_t from, uint32_t more)
{
    if (!more)
        return is_valid();
    for (uint32_t i = from; i < job.field_count && engine.effort < job.deadline; i++) {
        if (patches[i].after == patches[i].before)
            continue;
        job.repair->patches[job.repair->count++] = patches[i];
        if (try_patches(patches, i + 1, more - 1))
            return true;
        job.repair->count--;
    }
    return false;
}

void repair_find(const struct schedule *schedule, struct repair *repair)
{
    static struct execution execution;
    struct replayer replayer = replayer_make(schedule);
    struct plan plan = {&replayer.scheduler, schedule->faults, 1, SERIAL_BUDGET, NULL};
    *repair = (struct repair){.state = REPAIR_NO_STATE};
    runner_execute(&plan, &execution);
    if (engine.ending.end != END_AT_REST || execution.blocked)
        return;
    recording_make(&job.broken, &plan, &execution);
    job.broken.choices = schedule->choices;
    job.repair = repair;
    job.serial_count = 0;
    job.deadline = engine.effort + REPAIR_EFFORT;
    list_fields();
    serial_begin();
    oracle_each_order(test_concurrent(&worker.test), bit(worker.test.concurrent) - 1, NULL,
                      add_serial, NULL);
    repair->state = REPAIR_NOT_FOUND;
    for (uint32_t size = 0; size <= MAX_PATCHES; size++) {
        for (uint32_t i = 0; i < job.serial_count; i++) {
            if (try_patches(job.valid[i], 0, size)) {
                repair->state = REPAIR_FOUND;
                return;
            }
        }
    }
}
