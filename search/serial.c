#include "search/serial.h"

#include "base/bits.h"
#include "base/memory.h"
#include "base/table.h"
#include "search/budget.h"

enum {
    MAX_SETS = 1 << 15,
    MAX_RECORDINGS = 1 << 15,
    MAX_STORED_DECISIONS = 1 << 24,
    ORDER_BUDGET = 2000000, /* the cost of exploring one order */
    ORDER_MARGIN = 2,       /* so that a replay lists at least the outcomes that the search did */
    MAX_FAULTS = 3
};

struct cached_set {
    struct serial_set set;
    struct recording *last;
    bool every_schedule; /* was asked for */
};

struct serial_cache {
    struct search *search;
    struct dpor *dpor;
    struct table set_numbers; /* by order, from 1 */
    struct table outcomes;    /* those of the set that is being explored */
    size_t set_count, recording_count, decision_count;
    struct serial_ending last;
    struct cached_set sets[MAX_SETS];
    struct replayable recordings[MAX_RECORDINGS];
    struct decision decisions[MAX_STORED_DECISIONS];
};

struct serial_cache *serial_cache_new(struct search *search)
{
    struct serial_cache *cache = memory_reserve(sizeof *cache);
    cache->search = search;
    cache->dpor = dpor_new();
    cache->set_numbers.limit = 4 * MAX_SETS;
    cache->outcomes.limit = 4 * MAX_RECORDINGS;
    return cache;
}

void serial_clear(struct serial_cache *cache)
{
    table_clear(&cache->set_numbers);
    cache->set_count = cache->recording_count = cache->decision_count = 0;
}

const struct serial_ending *serial_last_ending(const struct serial_cache *cache)
{
    return &cache->last;
}

/* Adds the execution to the set, unless that has its outcome. Returns false if there is no room. */
static bool keep(struct serial_cache *cache, struct cached_set *cached, const struct plan *plan,
                 const struct execution *execution)
{
    const struct test *test = &cache->search->test;
    if (cache->recording_count == MAX_RECORDINGS ||
        cache->decision_count + execution->schedule->length > MAX_STORED_DECISIONS)
        return false;
    struct replayable *replayable = &cache->recordings[cache->recording_count];
    struct recording *recording = &replayable->recording;
    replayable_make(replayable, test, plan, execution, cache->decisions + cache->decision_count);
    if (cached->every_schedule) {
        uint64_t key =
            hash_mix(history_hash(&recording->history, test->concurrent), recording->digest);
        if ((*table_at(&cache->outcomes, key))++)
            return true;
    }
    cache->decision_count += replayable->length;
    cache->recording_count++;
    *(cached->last ? &cached->last->next : &cached->set.first) = recording;
    cached->last = recording;
    return true;
}

static void note_ending(struct serial_cache *cache, const struct execution *execution)
{
    struct serial_ending *last = &cache->last;
    last->ending = *execution->ending;
    last->function = test_concurrent(&cache->search->test)[MAX(execution->ending_call, 0)].function;
    if (result_has_kind(execution->history.ending, KIND_DEADLOCK)) {
        last->ending.result = execution->history.ending;
        strcpy(last->ending.message, "deadlocks");
    }
    search_note_ending(cache->search, last->function, execution->ending);
}

static void note_execution(struct serial_cache *cache, struct serial_set *set,
                           const struct execution *execution, bool usual)
{
    const struct history *history = &execution->history;
    if (usual) {
        set->usual = history->ending;
        cache->last.work = execution->work;
    }
    if (usual ? !result_passed(history->ending) : result_failed(history->ending))
        note_ending(cache, execution);
    set->fails |= result_failed(history->ending);
    set->overruns |= result_has_reason(history->ending, REASON_BUDGET);
    set->unlocks_twice |= history->unlocked_twice;
    set->reaches_allocation |= history->reaches_allocation;
    /* A fault that breaks a serial order would only break the concurrent executions again. */
    if (result_passed(set->usual) && !result_passed(history->ending) &&
        !result_has_reason(history->ending, REASON_ABANDONED) && execution->faults_injected)
        runner_avoid_fault(execution->last_fault);
    for (uint32_t call = 0; call < cache->search->test.concurrent; call++)
        set->reached[call] |= history->faults_reached[call];
}

static void explore_order(struct serial_cache *cache, struct cached_set *cached,
                          const struct order *order, bool every_schedule)
{
    const struct test *test = &cache->search->test;
    struct scheduler *scheduler = dpor_begin(cache->dpor, true);
    uint64_t factor = runner_budget_factor();
    uint64_t end = runner_cost() + (every_schedule ? ORDER_BUDGET * MIN(factor, ORDER_MARGIN) : 1);
    /* A call may allocate hundreds of times, and mostly the same failure explains the outcome. */
    struct order tried = *order;
    tried.fails_only_there = order->allocation && !every_schedule;
    unsigned least = tried.fails_only_there ? 2 : 1;
    struct plan plan = {.scheduler = scheduler,
                        .faults = order->timers ? bit(FAULT_TIMEOUT) : 0,
                        .fault_budget = MAX_FAULTS,
                        .work_budget = SERIAL_BUDGET * factor,
                        .order = &tried};
    bool kept = true, more;
    *cached = (struct cached_set){.every_schedule = every_schedule};
    if (every_schedule)
        table_clear(&cache->outcomes);
    for (unsigned count = 0;
         (more = scheduler->start(scheduler)) && kept &&
         (count < least || (runner_cost() < end && !budget_spent(cache->search)));
         count++) {
        const struct execution *execution = runner_execute(test, &plan);
        note_execution(cache, &cached->set, execution, !count);
        end +=
            factor > 1 && every_schedule && execution->work > SERIAL_BUDGET ? execution->work : 0;
        if (result_passed(execution->history.ending))
            kept = keep(cache, cached, &plan, execution);
    }
    cached->set.complete = !more && kept && !tried.fails_only_there && dpor_complete(cache->dpor);
}

static uint64_t key_of(const struct order *order)
{
    uint64_t key = hash_mix(order->allocation, (uint64_t)order->split << 1 | order->timers);
    key = hash_bytes(hash_bytes(key, order->calls, order->count), order->faults,
                     sizeof order->faults);
    if (!order->clock.end)
        return key;
    return hash_bytes(hash_mix(key, (uint64_t)order->clock.end), order->clock.times,
                      sizeof order->clock.times);
}

const struct serial_set *serial_run(struct serial_cache *cache, const struct order *order,
                                    bool every_schedule)
{
    static const struct serial_set no_room = {.complete = false};
    uint32_t *number = table_at(&cache->set_numbers, key_of(order));
    bool known = *number;
    if (!known && cache->set_count == MAX_SETS)
        return &no_room;
    if (!known)
        *number = (uint32_t)++cache->set_count;
    struct cached_set *cached = &cache->sets[*number - 1];
    if (!known || (every_schedule && !cached->set.complete && !cached->every_schedule))
        explore_order(cache, cached, order, every_schedule);
    return &cached->set;
}
