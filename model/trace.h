/* The events of one execution, and the steps between its scheduling points. */
#ifndef DUET_MODEL_TRACE_H
#define DUET_MODEL_TRACE_H

#include "base/hash.h"
#include "model/event.h"
#include "model/schedule.h"

enum { NO_DECISION = MAX_DECISIONS, MAX_RACES = 16, MAX_STALE = 16 };

enum step_flag {
    STEP_BEGINS_CALL = 1,
    STEP_ENDS_CALL = 2,
    STEP_STARTS_THREAD = 4,
    STEP_PREEMPTS = 8, /* it takes over from a thread that was under way, and could go on */
};

/* What one thread does from one scheduling point to the next. */
struct step {
    uint32_t event;    /* the index of its first event */
    uint32_t visible;  /* the same, among the visible events */
    uint32_t decision; /* the index of the decision that chose it, or NO_DECISION */
    uint8_t thread;
    uint8_t flags; /* enum step_flag */
};

#define NO_STORE UINT32_MAX /* stands for the value that a location had before the execution */

/* An atomic access that reads a store which is not the newest, or that comes before the newest. */
struct stale_access {
    uint32_t event;
    uint32_t source, newer; /* the events of the stores just before it and just after it */
    uint64_t value;         /* what it loaded or stored */
};

/* An event is visible if a scheduler can see it. All are, but for plain accesses that are no
 * scheduling points. */
struct trace {
    struct event *events;
    uint32_t *visible; /* indexes of events */
    struct step *steps;
    uint32_t event_count, visible_count, step_count;
    uint32_t truncated; /* how often it was full, and lost all its events so far */
    uint32_t stale_count;
    struct stale_access stale[MAX_STALE];
};

/* One side of a data race. */
struct racing_access {
    uint32_t event;
    int call; /* among the concurrent calls, or NO_CALL */
    code_address code;
    bool writes;
};

struct race {
    struct racing_access earlier, later;
};

/* The data races of an execution: one for each pair of places in the code. */
struct races {
    uint32_t count;
    struct race list[MAX_RACES];
};

/* Returns the signature of a race between two places in the code, in either order. */
static inline uint64_t race_signature(code_address a, code_address b)
{
    return hash_mix(0, a) + hash_mix(0, b);
}

#endif
