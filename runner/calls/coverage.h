/* Records the path that a call takes, and the comparisons that it makes. */
#ifndef DUET_RUNNER_CALLS_COVERAGE_H
#define DUET_RUNNER_CALLS_COVERAGE_H

#include "runner/calls/new_code.h"
#include "runner/runtime.h"
#include "runner/sequential.h"
#include "runner/settings.h"

/* A loop that touches no memory logs no events, so basic blocks count against the budget too. */
enum { BLOCKS_PER_CHARGE = 1 << 14 };

/* Starts the count of blocks and the list of new code afresh. */
static inline void coverage_begin_run(void)
{
    runtime.coverage.blocks_left = BLOCKS_PER_CHARGE;
    if (runtime.coverage.new_count)
        new_code_clear();
}

/* Clears `coverage` and records into it from now on. NULL stops the recording. */
void coverage_record(struct coverage *coverage);

/* Charges the budget for the blocks, whose count has run out, and starts that again. */
void coverage_charge_blocks(void);

/* Records that two strings were compared, up to `limit` bytes. A recording must be on. */
void coverage_note_texts(const char *a, const char *b, size_t limit);

/* See runner_watch_blocks. */
void coverage_watch(block_watcher reached, void *context);

#endif
