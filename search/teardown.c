#include "search/teardown.h"

#include "base/hash.h"
#include "search/budget.h"
#include "search/check.h"

enum { TESTS_PER_PREFIX = 4, PREFIXES_PER_TEST = 4 };

struct teardown {
    struct search *search;
    const struct candidates *candidates;
    const struct probe *ender; /* of a destructor */
    unsigned tests;
};

static bool works_on_object(const struct teardown *teardown, const struct probe *probe)
{
    const struct api *api = teardown->search->api;
    return api->functions[probe->call.function].role == ROLE_OPERATION &&
           call_uses(api, &probe->call, (uint32_t)teardown->ender->call.arguments->value);
}

/* The subject's threads may have undone a change by the time the probe ends, so any write counts.
 */
static bool changes_object(const struct teardown *teardown, const struct probe *probe)
{
    return probe->end == CALL_END_CLEAN && probe->footprint.writes &&
           works_on_object(teardown, probe);
}

static void append(struct search *search, const struct probe *probe, uint32_t thread)
{
    struct call *call = &search->test.calls[search->test.prefix + search->test.concurrent++];
    *call = probe->call;
    gen_place(search->api, call, thread);
}

/* Races `first` and then the destructor, beside `other` unless that is NULL. */
static void race_if_new(struct teardown *teardown, const struct probe *first,
                        const struct probe *other)
{
    struct search *search = teardown->search;
    uint64_t key = hash_mix(hash_mix(first->path, teardown->ender->path), other ? other->path : 0);
    uint8_t *tries = &search->shared->feedback.conflicts[key % MAX_CONFLICTS];
    if (*tries >= PREFIXES_PER_TEST || teardown->tests == TESTS_PER_PREFIX ||
        budget_finished(search))
        return;
    search->test.concurrent = search->test.observers = 0;
    append(search, first, 1);
    append(search, teardown->ender, 1);
    if (other)
        append(search, other, 2);
    if (!gen_valid(&search->gen, &search->scope))
        return;
    ++*tries;
    teardown->tests++;
    check_test(search, check_scale_budget(PAIR_BUDGET), false);
}

static void race_after(struct teardown *teardown, const struct probe *first)
{
    const struct candidates *candidates = teardown->candidates;
    if (candidates->has_threads && changes_object(teardown, first))
        race_if_new(teardown, first, NULL);
    if (first->end != CALL_END_BLOCKED ||
        !teardown->search->api->functions[first->call.function].awaits ||
        !works_on_object(teardown, first))
        return;
    for (uint32_t i = 0; i < candidates->count; i++)
        if (changes_object(teardown, candidates->probes[i]))
            race_if_new(teardown, first, candidates->probes[i]);
}

void teardown_race(struct search *search, const struct candidates *candidates)
{
    struct teardown teardown = {.search = search, .candidates = candidates};
    if (search->request->calls < 2)
        return;
    for (uint32_t i = 0; i < candidates->count; i++) {
        teardown.ender = candidates->probes[i];
        if (search->api->functions[teardown.ender->call.function].role != ROLE_DESTRUCTOR ||
            teardown.ender->call.arguments->form != FORM_VARIABLE)
            continue;
        for (uint32_t j = 0; j < candidates->count; j++)
            race_after(&teardown, candidates->probes[j]);
    }
}
