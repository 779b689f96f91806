#include "cli/collect.h"

#include "cluster/cluster.h"
#include "cluster/lines.h"

#include <inttypes.h>

void collect_findings(struct run *run, const struct session *session, struct finding **homes)
{
    cluster_witnesses(run, session->board, session->debuginfo, homes);
}

/* An unlock function runs only in the stubs of others. */
static uint64_t count_calls(const struct board *board, uint32_t index)
{
    const struct api *api = &board->api;
    uint64_t calls = board->functions[index].calls + (api->functions[index].role == ROLE_SETUP);
    for (uint32_t i = 0; i < api->function_count; i++)
        if (api->functions[i].lock == (int)index || api->functions[i].unlock == (int)index)
            calls += board->functions[i].calls;
    return calls;
}

static const char *why_not(const struct board *board, uint32_t index)
{
    const struct function *function = &board->api.functions[index];
    if (!function_callable(function))
        return g_intern_string(function->why_not);
    if (board->functions[index].missing)
        return "is declared, but no source or library defines it";
    if (board->request.test[0])
        return "is not in the given test";
    return "was never reached: no call made the objects that it needs within the budget";
}

static const char *note_on(const struct board *board, uint32_t index)
{
    const struct function_tally *tally = &board->functions[index];
    const struct function *function = &board->api.functions[index];
    const struct facts *facts = &board->facts[index];
    if (tally->wrecks >= MAX_WRECKS)
        return "was left out after it wrecked several workers";
    if (tally->note[0])
        return g_intern_string(tally->note);
    if (tally->misuses && !facts->returns && !facts->blocks)
        return intern_printf("fails even alone, on every call: it %s", tally->misuse);
    if (facts->lends_lock)
        return "returns with a lock held, so it runs on no thread; wrap it with the call that "
               "releases the lock";
    bool meant_to_race =
        function->role == ROLE_OPERATION && !function->helper && function_callable(function);
    return meant_to_race && !tally->raced && !board->request.test[0] && !board->request.first
               ? "was called, but never at the same time as another call"
               : NULL;
}

static void collect_functions(struct run *run, const struct board *board)
{
    for (uint32_t i = 0; i < board->api.function_count; i++) {
        const struct function *function = &board->api.functions[i];
        uint64_t calls = count_calls(board, i);
        if (function->role == ROLE_STORAGE)
            continue;
        *APPEND(run->functions, struct function_result) =
            (struct function_result){.name = g_intern_string(function->name),
                                     .tested = calls,
                                     .raced = board->functions[i].raced,
                                     .why_not = calls ? NULL : why_not(board, i),
                                     .note = calls ? note_on(board, i) : NULL,
                                     .calls = calls,
                                     .points = board->functions[i].points};
        for (uint32_t j = 0; j <= i; j++) {
            uint8_t flags = board->pairs[board_pair(board, i, j)];
            if (flags)
                *APPEND(run->pairs, struct pair_result) = (struct pair_result){
                    g_intern_string(board->api.functions[j].name), g_intern_string(function->name),
                    flags & (PAIR_FAILED | PAIR_FAILED_BY_FAULT) ? PAIR_STATE_FAILED
                    : flags & PAIR_SAMPLED                       ? PAIR_STATE_SAMPLED
                                                                 : PAIR_STATE_COMPLETE};
        }
    }
}

static void note_count(struct run *run, uint64_t count, const char *what)
{
    if (count)
        g_ptr_array_add(run->notes, g_strdup_printf("%s: %" PRIu64, what, count));
}

static void collect_tallies(struct run *run, const struct board *board)
{
    static const char *const doubts[DOUBT_COUNT] = {
        [DOUBT_BUDGET] = "outcomes not judged because an execution outran its budget",
        [DOUBT_SERIAL] = "outcomes not judged because no serial order could be compared with them",
        [DOUBT_UNMODELLED] =
            "outcomes not judged because they met something that duet does not model",
    };
    struct stats *stats = &run->stats;
    uint64_t deaths = 0, doubted[DOUBT_COUNT] = {0};
    for (const struct tally *tally = board->tallies; tally < board->tallies + MAX_WORKERS;
         tally++) {
        stats->tests += tally->tests;
        stats->executions += tally->executions;
        stats->complete_tests += tally->complete;
        stats->misuse_tests += tally->misused;
        stats->search_cpu_seconds += tally->cpu_seconds;
        deaths += tally->deaths;
        if (tally->stale)
            g_ptr_array_add(run->notes,
                            g_strdup_printf("%" PRIu64 " tests of the suite no longer run; %.*s",
                                            tally->stale, REASON_SIZE, tally->staleness));
        for (enum doubt doubt = 0; doubt < DOUBT_COUNT; doubt++)
            doubted[doubt] += tally->doubts[doubt];
    }
    for (enum doubt doubt = 0; doubt < DOUBT_COUNT; doubt++) {
        stats->undecided += doubted[doubt];
        note_count(run, doubted[doubt], doubts[doubt]);
    }
    stats->distinct_tests = MIN(census_count(&board->tests), stats->tests);
    note_count(run, stats->misuse_tests, "tests dropped because they fail even in a serial order");
    note_count(run, deaths, "workers that died and were replaced");
}

void collect_coverage(struct run *run, const struct session *session)
{
    const struct board *board = session->board;
    collect_functions(run, board);
    lines_count(run, board, session->debuginfo);
    collect_tallies(run, board);
    FOR_EACH (const struct finding, finding, run->findings) {
        FOR_EACH (const struct cluster, cluster, finding->clusters) {
            run->stats.failures += cluster->failures;
            run->stats.failing_tests += cluster->tests;
        }
    }
    for (const struct witness *witness = board->witnesses;
         witness < board->witnesses + board_witness_count(board); witness++) {
        if (witness->stored || witness->state == WITNESS_CONFIRMED)
            continue;
        run->stats.unconfirmed++;
        g_debug("not repeated%s: %s of %s %s", witness->departed ? " (departed)" : "",
                kind_name(witness->kind), witness->test, witness->error);
    }
    note_count(run, run->stats.unconfirmed,
               "failures left out because a fresh worker did not repeat them");
    if (board->witness_count >= MAX_WITNESSES)
        list_add(run->notes, "there were more kinds of failure than one run keeps; fix some, or "
                             "narrow the run with --only");
}
