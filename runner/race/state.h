/* The parts of the runtime that the hooks use to find data races. */
#ifndef DUET_RUNNER_RACE_STATE_H
#define DUET_RUNNER_RACE_STATE_H

#include "model/event.h"
#include "runner/race/clock.h"

enum { SYNC_CACHE_SIZE = 4096, RACE_CELLS = 1 << 16, MAX_WIDE_ACCESSES = 16 };

/* See happens_before.h. */
struct thread_clocks {
    _Alignas(64) union {
        struct clock clock; /* its own time is INT32_MAX */
        int32_t times[MAX_THREADS + 1];
    };
    int32_t epoch;         /* the time of its last release, plus its id */
    struct clock fenced;   /* as of its last release fence */
    struct clock observed; /* what its next acquire fence takes in */
};

/* An address that threads synchronise on. A thread that acquires it comes after `released`. */
struct sync {
    uintptr_t address;
    int32_t tried; /* the origin of the last run in which a thread only tried to take it */
    uint16_t writer;
    struct clock released;
};

struct happens_before {
    struct thread_clocks *running;
    struct sync *syncs;
    unsigned width;     /* of all clocks */
    int32_t origin;     /* the time at which the current run began */
    thread_set started; /* the threads that have a clock in this run */
    bool any_tried;
    uint32_t sync_cache[SYNC_CACHE_SIZE]; /* by a hash of the address: an offset in `syncs` */
    struct thread_clocks threads[MAX_THREADS];
};

/* Each epoch stands for a set of accesses to the words that have this cell. A thread that comes
 * after the epoch comes after them all. */
struct race_cell {
    _Alignas(16) int32_t any;
    int32_t plain, writes;
};

/* See races.h. */
struct race_filter {
    const struct event *checked; /* the first event that it has not seen */
    bool active;
    unsigned wide_count;
    struct wide_access {
        uintptr_t start, end;
        int32_t epoch;
    } wide[MAX_WIDE_ACCESSES]; /* these would fill too many cells, so they are in none */
    struct race_cell cells[RACE_CELLS];
};

#endif
