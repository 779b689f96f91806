#include "search/probe.h"

#include "base/bits.h"
#include "base/memory.h"
#include "base/table.h"
#include "search/brackets.h"
#include "search/budget.h"
#include "search/check.h"
#include "search/prefix.h"
#include "search/supply.h"

enum { WORD = 4, LONG_CALL = 256 /* blocks */, BRACKET_ODDS = 4 };

/* Stands for all of the worker's own memory, so that a search does not depend on where that lies.
 */
enum { RUNNER_PLACE = 64 };

struct prober {
    struct table paths; /* how often each has been taken */
};

struct prober *prober_new(void)
{
    struct prober *prober = memory_reserve(sizeof *prober);
    prober->paths.limit = 1 << 20;
    return prober;
}

/* Calls that run the same blocks differ if one runs about twice as many. */
static uint64_t path_of(const struct call *call, const struct coverage *coverage)
{
    unsigned magnitude = (unsigned)__builtin_clz(MIN(coverage->blocks, LONG_CALL) | 1);
    return hash_mix(coverage->path + magnitude, call->function);
}

enum novelty probe_learn(struct search *search, const struct call *call,
                         const struct coverage *coverage)
{
    uint32_t seen = (*table_at(&search->prober->paths, path_of(call, coverage)))++;
    if (!several_bits(seen)) /* ever more rarely, as the path grows familiar */
        supply_operands(search, call, coverage);
    return coverage->novel ? NOVELTY_CODE : seen ? NOVELTY_NONE : NOVELTY_PATH;
}

static void touch(struct probe *probe, const struct event *event, bool unlocked)
{
    uintptr_t address = runner_owns(event->address) ? RUNNER_PLACE : event->address;
    if (!probe->writes_static && event_writes(event->kind) && address != RUNNER_PLACE)
        probe->writes_static = !runner_block_start(address);
    uintptr_t first = address / WORD, end = (address + event->size + WORD - 1) / WORD;
    for (uintptr_t word = first; word < MIN(end, first + FILTER_BITS); word++) {
        size_t at = (word + word / FILTER_BITS * 37) % FILTER_BITS;
        uint64_t mask = (uint64_t)1 << at % 64;
        if (!(probe->touched[at / 64] & mask))
            probe->places[at] = (uint16_t)event->pc;
        probe->touched[at / 64] |= mask;
        probe->unlocked[at / 64] |= unlocked ? mask : 0;
        probe->written[at / 64] |= event_writes(event->kind) ? mask : 0;
    }
    for (unsigned i = 0; end - first > FILTER_BITS && i < FILTER_WORDS; i++)
        probe->touched[i] = probe->written[i] = UINT64_MAX;
}

static void take_footprint(struct probe *probe, const struct trace *trace)
{
    probe->writes_static = false;
    memset(probe->touched, 0, sizeof probe->touched);
    memset(probe->written, 0, sizeof probe->written);
    memset(probe->unlocked, 0, sizeof probe->unlocked);
    int locks = 0;
    for (const struct event *event = trace->events; event < trace->events + trace->event_count;
         event++) {
        locks += event->kind == EVENT_LOCK || event->kind == EVENT_READ_LOCK;
        if (event->size && !runner_is_private(event->address))
            touch(probe, event, locks <= 0);
        locks -= event->kind == EVENT_UNLOCK || event->kind == EVENT_READ_UNLOCK;
    }
    /* The subject's own threads may go on to touch anything, so such calls always conflict. */
    if (trace->truncated || runner_background_threads()) {
        probe->places[0] = 1;
        probe->touched[0] |= 1;
        probe->written[0] |= 1;
    }
}

/* Makes the call a test by itself. */
static void check_alone(struct search *search, const struct call *call, uint64_t budget)
{
    struct test *test = &search->test;
    if (!gen_may_race(&search->gen, call->function))
        return;
    test->calls[test->prefix] = *call;
    gen_place(search->api, &test->calls[test->prefix], 1);
    test->concurrent = 1;
    check_test(search, budget, false);
}

/* A lock that is kept on only some paths, and that nothing releases, is a failure by itself. */
static void examine_kept_lock(struct search *search, const struct probe *probe)
{
    uint32_t function = probe->call.function;
    struct facts *facts = &search->facts[function];
    if (probe->novelty && !facts->lends_lock)
        facts->lends_lock =
            search->api->functions[function].lends_lock || brackets_can_close(search, &probe->call);
    if (!facts->lends_lock && facts->drops_lock)
        check_alone(search, &probe->call, 1);
    if (facts->lends_lock && !budget_finished(search) &&
        (probe->novelty || !search->statistics->functions[function].raced ||
         rng_one_in(search_rng(search), BRACKET_ODDS)))
        brackets_race(search, &probe->call);
}

void probe_run(struct search *search, struct probe *probe)
{
    struct coverage coverage = {0};
    search->test.concurrent = 0;
    runner_rewind();
    uint64_t cost = runner_cost();
    const struct call_run *run = prefix_try(search, &probe->call, &coverage);
    probe->end = run->end;
    probe->path = path_of(&probe->call, &coverage);
    probe->novelty = probe_learn(search, &probe->call, &coverage);
    probe->cost = runner_cost() - cost;
    take_footprint(probe, &run->trace);
    probe->mutates = runner_state_changed() || run->background_callbacks;
    facts_learn(&search->facts[probe->call.function].mutates,
                probe->end == CALL_END_CLEAN && probe->mutates);
    facts_learn(&search->facts[probe->call.function].lends,
                probe->end == CALL_END_CLEAN && !probe->mutates &&
                    runner_variable(search->test.prefix).live);
    if (probe->end == CALL_END_HOLDS_LOCK)
        examine_kept_lock(search, probe);
    /* A call that fails or blocks alone is mostly a misuse, but these need not be. */
    else if (probe->novelty && (run->unlocked_twice || run->has_threads) &&
             (result_failed(run->ending->result) || probe->end == CALL_END_BLOCKED))
        check_alone(search, &probe->call, check_scale_budget(PAIR_BUDGET));
}

uint64_t probe_conflict(const struct probe *a, const struct probe *b)
{
    uint64_t places = 0;
    for (unsigned word = 0; word < FILTER_WORDS; word++) {
        uint64_t bits =
            (a->written[word] & b->touched[word]) | (a->touched[word] & b->written[word]);
        for (; bits; bits &= bits - 1) {
            unsigned at = word * 64 + (unsigned)__builtin_ctzll(bits);
            uint64_t symmetric =
                (uint64_t)a->places[at] * b->places[at] + a->places[at] + b->places[at];
            places |= (uint64_t)1 << hash_mix(0, symmetric) % 64;
        }
    }
    return places;
}

bool probe_conflict_is_unlocked(const struct probe *a, const struct probe *b)
{
    uint64_t bits = 0;
    for (unsigned word = 0; word < FILTER_WORDS; word++)
        bits |= (a->unlocked[word] | b->unlocked[word]) &
                ((a->written[word] & b->touched[word]) | (a->touched[word] & b->written[word]));
    return bits;
}
