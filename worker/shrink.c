/* An exploration tries few preemptions first, so the first failure that it finds has the fewest. */
#include "worker/shrink.h"

#include "base/bits.h"
#include "model/test_parse.h"
#include "worker/items.h"

/* Costs: for one variant; the least for one failure; and for all failures together. */
enum { VARIANT_BUDGET = 400000, MIN_BUDGET = 600000, TOTAL_BUDGET = 100000000 };

struct shrinker {
    struct failure_listener listener; /* first, so that pointers convert */
    struct search *search;
    bool given; /* see struct shrink_request */
    enum kind kind;
    uint64_t signature;
    bool keeps_signature; /* or else two causes in one cluster could become one */
    uint64_t end;         /* see runner_cost */
    struct test test;     /* the smallest so far */
    struct schedule schedule;
};

/* A hang becomes a deadlock when more calls queue for a lock that the hung call holds. */
static bool is_same_failure(const struct shrinker *shrinker,
                            const struct failing_execution *failure)
{
    if (shrinker->keeps_signature)
        return failure->kind == shrinker->kind && failure->signature == shrinker->signature;
    return failure->kind == shrinker->kind ||
           (shrinker->kind == KIND_DEADLOCK && failure->kind == KIND_HANG);
}

static uint32_t take_failure(struct failure_listener *listener,
                             const struct failing_execution *failure)
{
    struct shrinker *shrinker = (struct shrinker *)listener;
    if (is_same_failure(shrinker, failure)) {
        listener->satisfied = true;
        shrinker->kind = failure->kind;
        shrinker->signature = failure->signature;
        test_copy(&shrinker->test, &shrinker->search->test);
        schedule_copy(&shrinker->schedule, &failure->schedule);
    }
    return 1;
}

/* Whether the search's test fails in the same way. If so, it becomes the smallest so far. */
static bool still_fails(struct shrinker *shrinker, unsigned faults)
{
    struct search *search = shrinker->search;
    struct test *test = &search->test;
    uint32_t prefix = test->prefix, concurrent = test->concurrent, observers = test->observers;
    shrinker->listener.satisfied = false;
    prefix_rebuild(search);
    if (test->prefix != prefix || !concurrent)
        return false;
    test->concurrent = concurrent;
    test->observers = observers;
    if (!shrinker->given && !gen_valid(&search->gen, &search->scope))
        return false;
    runner_save_prefix();
    explore(search, &(struct exploration){.listener = &shrinker->listener,
                                          .identity = BY_SIGNATURE,
                                          .faults = faults,
                                          .budget = VARIANT_BUDGET});
    return shrinker->listener.satisfied;
}

/* A signature is the first preemption or the last event. That may lie in a call that has no part in
 * the failure: one of a wide test, or one that the variant leaves out. */
static bool has_firm_signature(const struct shrinker *shrinker, const struct test *variant)
{
    return shrinker->kind == KIND_DATA_RACE ||
           (shrinker->test.concurrent <= 2 && variant->concurrent == shrinker->test.concurrent);
}

static bool may_go_on(const struct shrinker *shrinker)
{
    return runner_cost() < shrinker->end && !shrinker->search->shared->control.stop;
}

/* Tries the variants from `*index` on, each with new observers. Returns whether one fails. */
static bool shrink_once(struct shrinker *shrinker, uint32_t *index)
{
    struct search *search = shrinker->search;
    struct test base;
    test_copy(&base, &shrinker->test);
    base.observers = 0;
    for (; may_go_on(shrinker) && gen_smaller(search->api, &base, *index, &search->test);
         ++*index) {
        bool same =
            test_length(&search->test) == test_length(&base) &&
            memcmp(search->test.calls, base.calls, test_length(&base) * sizeof *base.calls) == 0;
        shrinker->keeps_signature = has_firm_signature(shrinker, &search->test);
        if (!same && still_fails(shrinker, shrinker->schedule.faults))
            return true;
    }
    return false;
}

/* With threads of the subject's own, one thread of the test may fail alone. That is cheap to try,
 * while each variant that is only one call smaller may have hundreds of serial orders to explore.
 */
static void try_single_threads(struct shrinker *shrinker)
{
    struct test *test = &shrinker->search->test;
    const struct test *best = &shrinker->test;
    for (uint32_t kept = test_concurrent(best)[best->concurrent - 1].thread; kept; kept--) {
        test_copy(test, best);
        test->observers = 0;
        for (uint32_t at = best->prefix + best->concurrent; at-- > best->prefix;)
            if (best->calls[at].thread != kept)
                test_remove(shrinker->search->api, test, at);
        shrinker->keeps_signature = has_firm_signature(shrinker, test);
        if (still_fails(shrinker, shrinker->schedule.faults))
            return;
    }
}

/* The last observer is the one that shows the failure, so it stays. */
static void shrink_observers(struct shrinker *shrinker)
{
    const struct test *best = &shrinker->test;
    struct search *search = shrinker->search;
    shrinker->keeps_signature = true;
    for (uint32_t left = best->observers; left > 1 && !search->shared->control.stop;
         left = MIN(left - 1, best->observers)) {
        test_copy(&search->test, best);
        test_remove(search->api, &search->test, best->prefix + best->concurrent + left - 2);
        if (search->test.observers)
            still_fails(shrinker, shrinker->schedule.faults);
    }
}

/* Looks for the same kind of failure under a stronger memory model, where its signature differs. */
static void strengthen_model(struct shrinker *shrinker)
{
    struct search *search = shrinker->search;
    bool keeps_signature = shrinker->keeps_signature;
    search->memory = shrinker->schedule.memory - 1;
    shrinker->keeps_signature = shrinker->kind == KIND_DATA_RACE;
    test_copy(&search->test, &shrinker->test);
    search->test.observers = 0;
    still_fails(shrinker, shrinker->schedule.faults);
    search->memory = shrinker->schedule.memory;
    shrinker->keeps_signature = keeps_signature;
}

static void shrink(struct shrinker *shrinker, struct failure_record *record)
{
    struct search *search = shrinker->search;
    char error[MESSAGE_SIZE];
    if (!test_parse(search->api, record->test, &shrinker->test, error) ||
        !schedule_parse(record->schedule, &shrinker->schedule))
        return; /* its replay will say so */
    uint32_t share = TOTAL_BUDGET / (failure_log_count(&search->shared->failures) + 4);
    shrinker->kind = record->kind;
    shrinker->signature = record->signature;
    shrinker->end = runner_cost() + MAX(MIN_BUDGET, share);
    shrinker->keeps_signature = has_firm_signature(shrinker, &shrinker->test);
    runner_use_sites(&shrinker->schedule);
    search->memory = shrinker->schedule.memory;
    if (shrinker->schedule.memory != MEMORY_SC)
        strengthen_model(shrinker);
    if (shrinker->schedule.faults) {
        test_copy(&search->test, &shrinker->test);
        still_fails(shrinker, 0);
    }
    if (!shrinker->given && shrinker->test.concurrent > 2)
        try_single_threads(shrinker);
    for (bool shrunk = !shrinker->given; shrunk;) {
        shrunk = false;
        for (uint32_t index = 0; shrink_once(shrinker, &index);)
            shrunk = true;
    }
    if (shrinker->schedule.memory != MEMORY_SC)
        strengthen_model(shrinker);
    shrink_observers(shrinker);
    record->kind = shrinker->kind;
    record_write(record, search->api, &shrinker->test, &shrinker->schedule);
}

void shrink_job(struct search *search, const struct shrink_request *request)
{
    struct shrinker shrinker = {
        .listener = {.failed = take_failure}, .search = search, .given = request->given};
    for (struct failure_record *record; (record = items_next_record(search));)
        if (!record->stored && !search->shared->control.stop)
            shrink(&shrinker, record);
}
