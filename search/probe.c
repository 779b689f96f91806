#include "search/probe.h"

#include "base/table.h"
#include "runner/callbacks.h"
#include "runner/effects.h"
#include "runner/snapshot.h"
#include "search/prefix.h"
#include "search/trial.h"

enum { WORD = 4, LONG_CALL = 256 /* blocks */, RELEASE_ATTEMPTS = 3 };

/* Stands for all of the worker's own memory, so that a search does not depend on where that lies.
 */
enum { RUNNER_PLACE = 64 };

static struct table paths = {.limit = 1 << 20};

enum novelty probe_learn(const struct call *call, const struct coverage *coverage, uint64_t *path)
{
    unsigned magnitude = (unsigned)__builtin_clz(MIN(coverage->blocks, LONG_CALL) | 1);
    *path = hash_mix(coverage->path + magnitude, call->function);
    uint32_t seen = (*table_at(&paths, *path))++;
    for (uint32_t i = 0; !(seen & (seen - 1)) && i < coverage->comparison_count; i++) {
        const struct comparison *comparison = &coverage->comparisons[i];
        gen_learn(&worker.gen, call, comparison->left, comparison->right, comparison->size);
    }
    return coverage->novel ? NOVELTY_CODE : seen ? NOVELTY_NONE : NOVELTY_PATH;
}

static void touch(struct probe *probe, const struct event *event)
{
    uintptr_t address = runner_owns(event->address) ? RUNNER_PLACE : event->address;
    uintptr_t first = address / WORD, end = (address + event->size + WORD - 1) / WORD;
    for (uintptr_t word = first; word < MIN(end, first + FILTER_BITS); word++) {
        size_t at = (word + word / FILTER_BITS * 37) % FILTER_BITS;
        uint64_t mask = (uint64_t)1 << at % 64;
        if (!(probe->touched[at / 64] & mask))
            probe->places[at] = (uint16_t)event->pc;
        probe->touched[at / 64] |= mask;
        probe->written[at / 64] |= event_writes(event->kind) ? mask : 0;
    }
    for (unsigned i = 0; end - first > FILTER_BITS && i < FILTER_WORDS; i++)
        probe->touched[i] = probe->written[i] = UINT64_MAX;
}

/* Background threads may go on to touch anything. */
static void take_footprint(struct probe *probe)
{
    bool unseen = trace.wrapped || engine.sets.live;
    memset(probe->touched, 0, sizeof probe->touched);
    memset(probe->written, 0, sizeof probe->written);
    for (const struct event *event = trace.events; event < trace.next; event++)
        if (event->size && !engine_stacks_hold(event->address) &&
            !snapshot_predates(event->address))
            touch(probe, event);
    if (unseen) {
        probe->places[0] = 1;
        probe->touched[0] |= 1;
        probe->written[0] |= 1;
    }
}

/* Whether any function of the API gives back the lock that the call has kept. */
static bool another_releases(const struct call *call)
{
    for (uint32_t function = 0; function < worker.api->function_count; function++) {
        for (unsigned attempt = 0; attempt < RELEASE_ATTEMPTS && worker_may_call(function);
             attempt++) {
            struct result result;
            runner_rewind();
            prefix_try(call, NULL);
            prefix_scope.usable[prefix_scope.length] = runner_usable(prefix_scope.length);
            prefix_scope.length++;
            bool drawn = gen_call(&worker.gen, &prefix_scope, function, DRAW_SHARED,
                                  &worker.test.calls[worker.test.prefix + 1]);
            prefix_scope.length--;
            if (drawn &&
                runner_call(worker.test.prefix + 1, &result, NULL, SEQUENTIAL_BUDGET) ==
                    CALL_END_CLEAN &&
                engine.threads[0].locks_held < 0)
                return true;
        }
    }
    return false;
}

/* A lock that is kept on only some paths, and that nothing releases, is a failure by itself. */
static void examine_kept_lock(const struct probe *probe)
{
    struct facts *facts = &subject.facts[probe->call.function];
    if (probe->novelty && !facts->lends_lock)
        facts->lends_lock = worker.api->functions[probe->call.function].lends_lock ||
                            another_releases(&probe->call);
    if (facts->lends_lock || !facts->drops_lock || !gen_may_race(&worker.gen, probe->call.function))
        return;
    worker.test.calls[worker.test.prefix] = probe->call;
    gen_place(worker.api, &worker.test.calls[worker.test.prefix], 1);
    worker.test.concurrent = 1;
    trial_run(1, false);
}

void probe_run(struct probe *probe)
{
    struct coverage coverage = {0};
    struct facts *facts = &subject.facts[probe->call.function];
    worker.test.concurrent = 0;
    runner_rewind();
    uint64_t background = callbacks.background, effort = engine.effort;
    probe->end = prefix_try(&probe->call, &coverage);
    probe->novelty = probe_learn(&probe->call, &coverage, &probe->path);
    probe->work = engine.effort - effort;
    take_footprint(probe);
    probe->mutates = effects_active() || snapshot_changed() || callbacks.background != background;
    facts_learn(&facts->mutates, probe->end == CALL_END_CLEAN && probe->mutates);
    if (probe->end == CALL_END_HOLDS_LOCK)
        examine_kept_lock(probe);
}

uint64_t probe_conflict(const struct probe *a, const struct probe *b)
{
    uint64_t places = 0;
    for (unsigned word = 0; word < FILTER_WORDS; word++) {
        uint64_t bits =
            (a->written[word] & b->touched[word]) | (a->touched[word] & b->written[word]);
        for (; bits; bits &= bits - 1) {
            unsigned at = word * 64 + (unsigned)__builtin_ctzll(bits);
            places |= (uint64_t)1 << (hash_mix(0, (uint64_t)a->places[at] * b->places[at] +
                                                      a->places[at] + b->places[at]) %
                                      64);
        }
    }
    return places;
}
