/* It starts from changes at every place that the failure ran, and takes away what is not needed. */
#include "worker/advice.h"

#include "base/bits.h"

enum { TRIAL_BUDGET = 500000, TOTAL_BUDGET = 4000000 };

struct adviser {
    struct failure_listener listener; /* first, so that pointers convert */
    struct search *search;
    const struct failure_trace *trace;
    uint64_t end; /* see runner_cost */
    struct strengthening trial;
};

/* A failure that needs no weak memory is another bug. */
static uint32_t take_failure(struct failure_listener *listener,
                             const struct failing_execution *failure)
{
    listener->satisfied |= failure->schedule.memory != MEMORY_SC;
    return 1;
}

static bool trial_passes(struct adviser *adviser)
{
    if (runner_cost() >= adviser->end)
        return false;
    adviser->listener.satisfied = false;
    runner_strengthen(&adviser->trial);
    struct explored explored =
        explore(adviser->search, &(struct exploration){.listener = &adviser->listener,
                                                       .faults = adviser->trace->faults,
                                                       .budget = TRIAL_BUDGET});
    runner_strengthen(NULL);
    /* If another bug has the same kind, the exploration does not tell of this one. */
    unsigned hiding = harmful_kinds(bit(adviser->trace->kind));
    return !adviser->listener.satisfied && explored_in_full(&explored) &&
           !(explored.kinds & hiding);
}

static void add_change(struct strengthening *trial, struct order_change change)
{
    struct order_change *known = trial->changes, *end = known + trial->count;
    while (known < end && known->code != change.code)
        known++;
    if (known == end && change.flags && trial->count < MAX_ORDER_CHANGES)
        trial->changes[trial->count++] = change;
    else if (known < end && (change.flags & ~known->flags))
        *known = change; /* a compare-and-swap that has failed before */
}

/* Makes every operation acquire and release. With `fences`, it makes every fence seq_cst instead,
 * and puts one before every access. */
static void change_everything(struct adviser *adviser, bool fences)
{
    const struct failure_trace *trace = adviser->trace;
    adviser->trial.count = 0;
    for (uint32_t i = 0; i < trace->event_count; i++) {
        const struct event *event = &trace->events[i].event;
        bool access = event->kind >= EVENT_LOAD && event->kind <= EVENT_UPDATE &&
                      !(event->address & TRACE_ABSTRACT);
        if (!access && event->kind != EVENT_FENCE)
            continue;
        unsigned wanted = fences ? EVENT_FULL_FENCE : EVENT_ACQ_REL & event_orders(event->kind);
        bool adds_fence = fences && access;
        if (adds_fence || (wanted & ~event->flags))
            add_change(&adviser->trial,
                       (struct order_change){event->pc, i, (uint8_t)wanted, adds_fence});
    }
}

/* Gives each change the weakest order that is enough, which may be none. */
static void weaken(struct adviser *adviser, bool adds_fence, const uint8_t *orders, size_t count)
{
    for (uint32_t i = 0; i < adviser->trial.count; i++) {
        struct order_change *change = &adviser->trial.changes[i];
        uint8_t enough = change->flags;
        for (size_t j = 0; j < count && change->adds_fence == adds_fence; j++) {
            if (orders[j] == enough || (orders[j] & ~enough))
                continue;
            change->flags = orders[j];
            if (trial_passes(adviser))
                break;
            change->flags = enough;
        }
    }
}

/* New fences go first, so that the source's own are the ones that stay. */
static void minimise(struct adviser *adviser)
{
    static const uint8_t none = 0, orders[] = {0, EVENT_ACQUIRES, EVENT_RELEASES, EVENT_ACQ_REL};
    weaken(adviser, true, &none, 1);
    weaken(adviser, false, orders, LENGTH(orders));
    weaken(adviser, true, orders + 1, LENGTH(orders) - 1);
}

static bool find_enough(struct adviser *adviser)
{
    change_everything(adviser, false);
    if (adviser->trial.count && trial_passes(adviser))
        return true;
    change_everything(adviser, true);
    return trial_passes(adviser);
}

void advice_find(struct search *search, struct failure_trace *trace)
{
    struct adviser adviser = {.listener = {.failed = take_failure},
                              .search = search,
                              .trace = trace,
                              .end = runner_cost() + TOTAL_BUDGET};
    enum memory_model asked = search->memory;
    struct test test;
    test_copy(&test, &search->test);
    search->test.observers = 0;
    search->memory = MAX(asked, trace->memory);
    bool found = find_enough(&adviser);
    if (found)
        minimise(&adviser);
    for (uint32_t i = 0; found && runner_cost() < adviser.end && i < adviser.trial.count; i++)
        add_change(&trace->advice, adviser.trial.changes[i]);
    search->memory = asked;
    test_copy(&search->test, &test);
}
