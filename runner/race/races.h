/* Finds data races while an execution runs.
 *
 * A filter keeps three epochs for each word of memory, which prove nearly every access free of
 * races. Words share cells, so it may suspect too much, and race/suspects.h then decides. Plain
 * accesses go through the filter in batches, just before the running thread or its clock changes.
 */
#ifndef DUET_RUNNER_RACE_RACES_H
#define DUET_RUNNER_RACE_RACES_H

#include "runner/race/happens_before.h"

enum { RACE_WORD = 8 };

/* Reserves memory. Call it once. */
void races_start(void);

/* Makes the next run look for races. Call it when the run's first threads have been spawned. */
void races_begin(void);

/* Ends the search, because the trace is about to be truncated. */
void races_abandon(void);

/* Forgets the events from this one on, which are about to be removed from the trace. */
void races_rewind(uint32_t length);

struct race_search {
    bool complete;  /* false when the trace is truncated, or too large to search */
    bool new_sites; /* a place was added to the sites */
};

/* Follows the run. The execution then lists the races, of whose accesses only the events are set.
 * Unless `sites` is NULL, this adds the places that race to it. */
struct race_search races_end(struct sites *sites);

/* The slow paths of the functions below. */
void races_check_batch(const struct event *end);
void races_check_slowly(const struct event *event);

/* Checks the plain accesses that the running thread has made before `end`. */
static inline void races_catch_up(const struct event *end)
{
    if (runtime.races.checked < end)
        races_check_batch(end);
}

static inline struct race_cell *race_cell_at(uintptr_t address)
{
    size_t offset = address_spread(address) & (RACE_CELLS - 1) * RACE_WORD;
    return (struct race_cell *)((char *)runtime.races.cells +
                                offset * (sizeof(struct race_cell) / RACE_WORD));
}

/* Takes an event that has just been logged, and is neither plain nor a fence. `sync` is what it
 * reads and replaces. */
__attribute__((always_inline)) static inline void
races_synchronise(const struct event *event, enum event_kind kind, unsigned flags,
                  uintptr_t address, size_t size, struct sync *sync)
{
    const struct thread_clocks *own = runtime.happens_before.running;
    struct race_cell *cell = race_cell_at(address);
    races_catch_up(event);
    runtime.races.checked = event + 1;
    happens_before_acquire(event, kind, flags, sync);
    if (UNLIKELY(address % RACE_WORD + size > RACE_WORD || runtime.races.wide_count ||
                 !comes_after(own, cell->plain))) {
        races_check_slowly(event);
    } else {
        int32_t shared = runtime.happens_before.origin + NO_THREAD, epoch = own->epoch;
        cell->any = comes_after(own, cell->any) ? epoch : shared;
        if (event_writes(kind))
            cell->writes = cell->any;
    }
    happens_before_release(event, kind, flags, sync);
}

/* Takes a fence that has just been logged. */
void races_fence(const struct event *event);

#endif
