#include "search/failure_sink.h"

#include "base/bits.h"
#include "base/memory.h"
#include "base/table.h"
#include "search/budget.h"
#include "search/guards.h"

enum {
    RECORDS_PER_CLUSTER = 5,
    PLENTY_OF_RECORDS = MAX_FAILURES / 4,
    MAX_PROBES = 64,
    NOT_LOGGED = MAX_FAILURES + 1 /* any other tag is the number of a record, from 1 */
};

struct failure_sink {
    struct failure_listener listener; /* first, so that pointers convert */
    struct search *search;
    struct table failing_tests;
    uint64_t last_failing_test; /* its number in the search */
};

/* Whether this worker sees the current test fail for the first time. */
static bool is_new_failing_test(struct failure_sink *sink)
{
    const struct search *search = sink->search;
    if (sink->last_failing_test == search->statistics->tests)
        return false;
    sink->last_failing_test = search->statistics->tests;
    return !(*table_at(&sink->failing_tests, test_hash(search->api, &search->test)))++;
}

/* Returns the value that all workers share for a key. When the table is full, keys share values. */
static _Atomic uint32_t *shared_value(const struct search *search, uint64_t key)
{
    struct signature_slot *slot = NULL;
    key |= 1;
    for (unsigned probe = 0; probe < MAX_PROBES; probe++) {
        uint64_t found = 0;
        slot = &search->shared->feedback.signatures[(key / 2 + probe) % MAX_SIGNATURES];
        if (atomic_compare_exchange_strong(&slot->key, &found, key) || found == key)
            break;
    }
    return &slot->value;
}

static void count_failure(struct failure_listener *listener, uint32_t tag)
{
    struct failure_sink *sink = (struct failure_sink *)listener;
    if (tag == NOT_LOGGED)
        return;
    struct failure_record *record = &sink->search->shared->failures.records[tag - 1];
    record->count++;
    record->tests += is_new_failing_test(sink);
}

/* Returns the tag of the new record. */
static uint32_t append_record(struct search *search, const struct failing_execution *failure)
{
    struct failure_log *log = &search->shared->failures;
    struct failure_record *record = failure_log_append(log);
    if (!record)
        return NOT_LOGGED;
    record->kind = failure->kind;
    record->signature = failure->signature;
    record->first = budget_so_far(search);
    if (record_write(record, search->api, &search->test, &failure->schedule))
        record->state = RECORD_PENDING;
    if (search->request->first && failure->kind != KIND_DATA_RACE)
        search->shared->control.stop = true;
    return (uint32_t)(record - log->records) + 1;
}

/* Until a wide test is shrunk, most of its functions have no part in the failure. So only the one
 * that was preempted counts. */
static uint64_t cluster_key(const struct test *test, const struct failing_execution *failure)
{
    const struct call *calls = test_concurrent(test);
    uint64_t key = 0;
    if (test->concurrent > 2)
        key = failure->preempted == NO_CALL ? 1 : hash_mix(1, calls[failure->preempted].function);
    else
        for (uint32_t i = 0; i < test->concurrent; i++)
            key += hash_mix(2, calls[i].function);
    return hash_mix(key, failure->kind);
}

/* Returns the tag for a signature that is new in its cluster. A cluster gets a record for each
 * signature, up to a limit; the rest count towards its first record. A race in a wide test gets one
 * only if no other test has shown it. A cluster whose threads share an unguarded object has one. */
static uint32_t choose_record(struct search *search, const struct failing_execution *failure,
                              uint64_t cluster, bool exposed)
{
    _Atomic uint32_t *first = shared_value(search, cluster);
    _Atomic uint32_t *elsewhere = shared_value(search, hash_mix(failure->signature, failure->kind));
    bool plenty = failure_log_count(&search->shared->failures) >= PLENTY_OF_RECORDS;
    uint32_t tag, limit = exposed ? 1 : RECORDS_PER_CLUSTER * (*elsewhere ? 1U : 2U);
    if (*elsewhere && search->test.concurrent > 2 && (failure->kind == KIND_DATA_RACE || plenty))
        tag = *elsewhere;
    else if (*first &&
             ((*elsewhere && plenty) || ++*shared_value(search, hash_mix(cluster, 0) + 2) >= limit))
        tag = *first;
    else
        tag = append_record(search, failure);
    atomic_compare_exchange_strong(first, &(uint32_t){0}, tag);
    atomic_compare_exchange_strong(elsewhere, &(uint32_t){0}, tag);
    return tag;
}

static uint32_t take_failure(struct failure_listener *listener,
                             const struct failing_execution *failure)
{
    struct search *search = ((struct failure_sink *)listener)->search;
    /* A failure with separate objects must not be counted towards one that shares them. */
    bool exposed = guards_test_is_exposed(search);
    uint64_t cluster = cluster_key(&search->test, failure) + exposed;
    _Atomic uint32_t *known = shared_value(search, hash_mix(cluster, failure->signature));
    if (!*known)
        *known = choose_record(search, failure, cluster, exposed);
    uint32_t tag = MIN(*known, (uint32_t)NOT_LOGGED);
    count_failure(listener, tag);
    return tag;
}

struct failure_sink *failure_sink_new(struct search *search)
{
    struct failure_sink *sink = memory_reserve(sizeof *sink);
    *sink = (struct failure_sink){.listener = {.failed = take_failure, .repeated = count_failure},
                                  .search = search,
                                  .failing_tests = {.limit = 1 << 20}};
    return sink;
}

struct failure_listener *failure_sink_listener(struct failure_sink *sink)
{
    return &sink->listener;
}
