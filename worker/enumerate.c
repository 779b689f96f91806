#include "worker/enumerate.h"

#include "base/table.h"
#include "model/test_parse.h"
#include "worker/repair.h"

enum { ENUMERATE_BUDGET = 20000000, MAX_VARIANTS = 300 };

struct enumeration {
    struct failure_listener listener; /* first, so that pointers convert */
    struct search *search;
    enum kind kind;      /* of the first failure */
    struct table logged; /* by set of preemptions */
    bool capped;
};

/* A schedule adds nothing if one of its preemptions is enough to fail. */
static uint32_t take_failure(struct failure_listener *listener,
                             const struct failing_execution *failure)
{
    struct enumeration *enumeration = (struct enumeration *)listener;
    struct search *search = enumeration->search;
    struct failure_log *log = &search->shared->failures;
    bool needless = failure->kind == KIND_DATA_RACE && enumeration->kind != KIND_DATA_RACE;
    for (uint32_t i = 0; i < failure->preemption_count; i++)
        needless |= *table_at(&enumeration->logged, failure->preemptions[i]) != 0;
    if (needless || (*table_at(&enumeration->logged, failing_execution_key(failure)))++)
        return 1;
    if (failure_log_count(log) == MAX_VARIANTS) {
        enumeration->capped = listener->satisfied = true;
        return 1;
    }
    struct failure_record *record = failure_log_append(log);
    record->kind = failure->kind;
    if (record_write(record, search->api, &search->test, &failure->schedule))
        record->state = RECORD_PENDING;
    return 1;
}

static uint32_t ignore_failure(struct failure_listener *listener,
                               const struct failing_execution *failure)
{
    (void)listener, (void)failure;
    return 1;
}

void enumerate_job(struct search *search)
{
    const struct failure_record *first = search->shared->failures.records;
    struct enumeration enumeration = {
        {.failed = take_failure}, search, first->kind, {.limit = 1 << 16}, false};
    struct test test;
    struct schedule schedule;
    char error[MESSAGE_SIZE];
    /* A worker that replaces a dead one finds the cursor moved, and does not try again. */
    if (search->shared->control.cursor++ || !test_parse(search->api, first->test, &test, error) ||
        !schedule_parse(first->schedule, &schedule) || !given_load(search, &test, error))
        return;
    runner_use_sites(&schedule);
    search->memory = schedule.memory;
    repair_find(search, &schedule, &search->shared->repair);
    test_copy(&search->test, &test);
    /* The first exploration only learns the scheduling points. */
    struct exploration exploration = {.listener =
                                          &(struct failure_listener){.failed = ignore_failure},
                                      .faults = schedule.faults,
                                      .budget = ENUMERATE_BUDGET};
    explore(search, &exploration);
    exploration.listener = &enumeration.listener;
    exploration.identity = BY_PREEMPTIONS;
    exploration.unreduced = true;
    struct explored explored = explore(search, &exploration);
    search->shared->enumeration = enumeration.capped            ? ENUMERATION_CAPPED
                                  : explored_in_full(&explored) ? ENUMERATION_COMPLETE
                                                                : ENUMERATION_UNFINISHED;
}
