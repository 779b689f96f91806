#include "cli/search.h"

#include "cli/workers.h"

#define DEFAULT_SECONDS 30.0

static uint64_t share(uint64_t total, uint32_t workers)
{
    return (total + workers - 1) / workers;
}

static uint32_t count_witnesses(const struct board *board, enum witness_state state, bool harmful)
{
    uint32_t count = 0;
    for (const struct witness *witness = board->witnesses;
         witness < board->witnesses + board_witness_count(board); witness++)
        count += witness->state == state &&
                 (!harmful || (witness->kind != KIND_DATA_RACE && !witness->expected));
    return count;
}

static bool has_harmful_finding(const struct board *board)
{
    return count_witnesses(board, WITNESS_CONFIRMED, true) ||
           count_witnesses(board, WITNESS_REFOUND, true);
}

static bool work_on_witnesses(struct session *session, enum job job, uint32_t workers,
                              GError **error)
{
    uint32_t waiting = count_witnesses(session->board, WITNESS_FOUND, false);
    return !waiting ||
           workers_run(session, &(struct shift){.job = job, .workers = MIN(workers, waiting)},
                       error);
}

static void fill_request(struct request *request, const struct options *options, uint32_t workers)
{
    request->strategy = options->strategy;
    request->shape = options->shape;
    request->seed = options->seed;
    request->shard = options->shard - 1;
    request->shards = options->shards;
    request->threads = options->threads;
    request->calls = options->calls;
    request->tests = share(options->tests, workers);
    request->executions = share(options->executions, workers);
    request->cpu_seconds = options->cpu_seconds;
    request->until_dry = options->seconds == 0 && options->cpu_seconds == 0 && !options->tests &&
                         !options->executions;
    request->first = options->first;
    request->sample = options->sample;
    g_strlcpy(request->test, options->test ? options->test : "", sizeof request->test);
}

/* With --first, a failure that is not confirmed lets the search go on. */
bool search_subject(struct session *session, const struct options *options, GError **error)
{
    struct board *board = session->board;
    uint32_t workers = options->test && !options->sample ? 1 : options->workers;
    fill_request(&board->request, options, workers);
    double seconds =
        board->request.until_dry && !board->request.suite ? DEFAULT_SECONDS : options->seconds;
    if (!work_on_witnesses(session, JOB_REPLAY, options->workers, error))
        return false;
    while (!(options->first && has_harmful_finding(board))) {
        gint64 start = g_get_monotonic_time();
        if (!workers_run(
                session,
                &(struct shift){JOB_SEARCH, workers, seconds, options->cpu_seconds == 0, false},
                error))
            return false;
        double left = seconds - (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;
        bool cut_short = options->first && count_witnesses(board, WITNESS_FOUND, true) &&
                         (seconds == 0 || left > 0);
        if ((!workers_interrupted() &&
             !work_on_witnesses(session, JOB_SHRINK, options->workers, error)) ||
            !work_on_witnesses(session, JOB_REPLAY, options->workers, error))
            return false;
        if (!cut_short || workers_interrupted())
            break;
        seconds = seconds > 0 ? left : 0;
    }
    return true;
}
