#include "search/trial.h"

#include "base/table.h"
#include "search/lines.h"

enum {
    WITNESSES_PER_CLUSTER = 5,
    PLENTY_OF_WITNESSES = MAX_WITNESSES / 4,
    AFTER_FAILURE = 24,
    FIRST_RATION = 5000,
    RATIONS = 32, /* in the effort so far */
    UNPOSTED = MAX_WITNESSES + 1
};

static uint32_t lone_races[API_MAX_FUNCTIONS];

uint64_t trial_ration(uint64_t effort)
{
    return engine.sets.live ? MIN(effort, FIRST_RATION + engine.effort / RATIONS) : effort;
}

uint32_t trial_lone_races(uint32_t function)
{
    return lone_races[function];
}

static uint64_t test_hash(void)
{
    uint64_t hash = 0;
    for (uint32_t i = 0; i < worker.test.prefix + worker.test.concurrent; i++)
        hash = hash_mix(hash, call_hash(worker.api, &worker.test.calls[i]));
    return hash;
}

/* Whether the current test is one that this worker has not yet seen fail. */
static bool fails_for_the_first_time(void)
{
    static struct table failing = {.limit = 1 << 20};
    static uint64_t last_test;
    if (last_test == worker.tally->tests)
        return false;
    last_test = worker.tally->tests;
    return !(*table_at(&failing, test_hash()))++;
}

/* The board's counter for a key. When the table is full, keys share counters. */
static _Atomic uint32_t *signature(uint64_t key)
{
    struct signature *slot = NULL;
    key |= 1;
    for (unsigned probe = 0; probe < 64; probe++) {
        uint64_t found = 0;
        slot = &worker.board->signatures[(key / 2 + probe) % MAX_SIGNATURES];
        if (atomic_compare_exchange_strong(&slot->key, &found, key) || found == key)
            break;
    }
    return &slot->value;
}

static void count_failure(uint32_t tag)
{
    if (tag == UNPOSTED)
        return;
    struct witness *witness = &worker.board->witnesses[tag - 1];
    witness->failures++;
    witness->tests += fails_for_the_first_time();
}

static uint32_t post(const struct failure *failure)
{
    if (worker.board->witness_count >= MAX_WITNESSES)
        return UNPOSTED;
    uint32_t index = worker.board->witness_count++;
    if (index >= MAX_WITNESSES)
        return UNPOSTED;
    struct witness *witness = &worker.board->witnesses[index];
    witness->kind = failure->kind;
    witness->hint = failure->hint;
    witness->first_executions = worker.tally->executions;
    witness->first_cpu_seconds = worker_cpu_seconds();
    witness->state = worker_write_witness(witness, &worker.test, &failure->schedule) ? WITNESS_FOUND
                                                                                     : WITNESS_GONE;
    if (worker.request->first && failure->kind != KIND_DATA_RACE)
        worker.board->stop = true;
    return index + 1;
}

/* The functions of a wide test are mostly bystanders until it is shrunk, so only the preempted
 * one counts. A race there counts only if no pair has shown it. */
static uint64_t cluster_key(const struct failure *failure)
{
    const struct call *calls = test_concurrent(&worker.test);
    uint64_t key = 0;
    if (worker.test.concurrent > 2)
        key = failure->preempted == NO_CALL ? 1 : hash_mix(1, calls[failure->preempted].function);
    else
        for (uint32_t i = 0; i < worker.test.concurrent; i++)
            key += hash_mix(2, calls[i].function);
    return hash_mix(key, failure->kind);
}

/* A cluster gets a witness for each hint, up to a limit; the rest count towards its first. */
static uint32_t take_failure(const struct failure *failure)
{
    uint64_t cluster = cluster_key(failure);
    _Atomic uint32_t *own = signature(hash_mix(cluster, failure->hint)),
                     *first = signature(cluster);
    _Atomic uint32_t *anywhere = signature(hash_mix(failure->hint, failure->kind));
    if (!*own) {
        bool plenty = worker.board->witness_count >= PLENTY_OF_WITNESSES;
        if (*anywhere && worker.test.concurrent > 2 && (failure->kind == KIND_DATA_RACE || plenty))
            *own = *anywhere;
        else if (*first &&
                 ((*anywhere && plenty) || ++*signature(hash_mix(cluster, 0) + 2) >=
                                               WITNESSES_PER_CLUSTER * (*anywhere ? 1U : 2U)))
            *own = *first;
        else
            *own = post(failure);
        uint32_t none = 0;
        atomic_compare_exchange_strong(first, &none, *own);
        none = 0;
        atomic_compare_exchange_strong(anywhere, &none, *own);
    }
    uint32_t tag = MIN(*own, (uint32_t)UNPOSTED);
    count_failure(tag);
    return tag;
}

static void keep_tallies(const struct explored *explored, bool by_fault)
{
    const struct call *calls = test_concurrent(&worker.test);
    worker.tally->complete += explored->complete;
    worker.tally->misused += explored->misuse;
    if (explored->misuse || !explored->executions)
        return;
    for (uint32_t i = 0; i < worker.test.concurrent; i++)
        if (!worker.board->functions[calls[i].function].raced)
            worker.board->functions[calls[i].function].raced = true;
    if (worker.test.concurrent != 2)
        return;
    for (uint32_t i = 0; i < 2 && explored->kinds == bit(KIND_DATA_RACE); i++)
        lone_races[calls[i].function]++;
    uint8_t *pair =
        &worker.board->pairs[board_pair(worker.board, calls[0].function, calls[1].function)];
    uint8_t flags = explored->kinds & ~bit(KIND_DATA_RACE)
                        ? (by_fault ? PAIR_FAILED_BY_FAULT : PAIR_FAILED)
                    : explored->complete ? PAIR_COMPLETE
                                         : PAIR_SAMPLED;
    if (!(*pair & flags) && (flags != PAIR_SAMPLED || !worker_spent()))
        *pair |= flags;
}

struct explored trial_run(uint64_t effort, bool faults)
{
    struct sampler sampler = sampler_make(rng_next(&worker.gen.rng), true);
    bool given = worker.request->test[0];
    struct exploration exploration = {.scheduler =
                                          worker.request->sample ? &sampler.scheduler : NULL,
                                      .effort = effort,
                                      .samples = true,
                                      .after_failure = given ? 0 : AFTER_FAILURE,
                                      .failed = take_failure,
                                      .repeated = count_failure};
    worker.tally->tests++;
    census_add(&worker.board->tests, test_hash());
    worker.tally->function =
        (int)test_concurrent(&worker.test)[worker.tally->tests % worker.test.concurrent].function;
    struct explored explored = explore(&exploration);
    exploration.faults = explored.faults_offered & FAULTS_INJECTED;
    if (worker.test.concurrent <= 2 || rng_one_in(&worker.gen.rng, 2))
        exploration.faults &= given ? FAULTS_INJECTED : ~bit(FAULT_REUSE);
    faults &= exploration.faults && !explored.misuse && !(explored.kinds & ~bit(KIND_DATA_RACE));
    if (faults) {
        struct explored faulty = explore(&exploration);
        explored.executions += faulty.executions;
        explored.kinds |= faulty.kinds;
    }
    keep_tallies(&explored, faults);
    if (worker.request->lists && !explored.misuse && explored.executions)
        lines_list_test();
    worker.tally->function = NO_FUNCTION;
    return explored;
}

unsigned trial_pair_flags(void)
{
    unsigned flags = 0;
    const struct call *calls = test_concurrent(&worker.test), *end = calls + worker.test.concurrent;
    for (const struct call *a = calls; a < end; a++)
        for (const struct call *b = a + 1; b < end; b++)
            if (a->thread != b->thread)
                flags |= worker.board->pairs[board_pair(worker.board, a->function, b->function)];
    return flags;
}
