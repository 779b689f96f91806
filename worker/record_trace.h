/* Makes the trace of a confirmed failure: its events, and what serial orders give instead. */
#ifndef DUET_WORKER_RECORD_TRACE_H
#define DUET_WORKER_RECORD_TRACE_H

#include "search/search.h"

/* Fills in `trace` for the search's test. The plan's scheduler replays the failure, `judgement` is
 * the oracle's on it, `races` are its data races that count, and `preceding` is its outcome's. The
 * trace's events and stacks are valid until the next call. */
void record_trace(struct search *search, const struct plan *plan, const struct judgement *judgement,
                  const struct races *races, const uint16_t preceding[MAX_CONCURRENT],
                  struct failure_trace *trace);

#endif
