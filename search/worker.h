/* What all parts of a worker share. */
#ifndef DUET_SEARCH_WORKER_H
#define DUET_SEARCH_WORKER_H

#include "gen/gen.h"
#include "model/board.h"
#include "runner/runner.h"

extern struct worker {
    struct board *board;
    const struct api *api;
    const struct request *request;
    struct tally *tally;
    uint32_t index;
    double earlier_cpu_seconds; /* of the processes that it has replaced */
    bool out_of_time;
    struct generator gen;
    struct test test; /* the one that the runner has */
} worker;

/* Whether the search's budget is spent. */
static inline bool worker_spent(void)
{
    const struct request *request = worker.request;
    return request->job == JOB_SEARCH &&
           (atomic_load_explicit(&worker.board->stop, memory_order_relaxed) || worker.out_of_time ||
            worker.tally->executions > request->executions - 1);
}

/* The same, between tests. */
bool worker_finished(void);

/* Whether a strategy should start another round. It gives up if many have made no test. */
bool worker_goes_on(uint64_t round);

/* Brings the tally's CPU time up to date, and returns it. */
double worker_cpu_seconds(void);

/* Whether tests may call the function at all. */
bool worker_may_call(uint32_t function);

/* Whether the subject defines every function of the test. If not, `reason` names one. */
bool worker_defines(const struct test *test, char reason[REASON_SIZE]);

/* Keeps what the last run could not model, for the report. */
void worker_note_ending(uint32_t function);

/* Writes the text forms into a witness. False when they do not fit. */
bool worker_write_witness(struct witness *witness, const struct test *test,
                          const struct schedule *schedule);

#endif
