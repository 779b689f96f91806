/* The execution graph of the current run: its visible events, the store that each load reads, the
 * order of the stores to each location, and happens-before as vector clocks. The terms are those
 * of RC11 (Lahav, Vafeiadis, Kang, Hur and Dreyer, PLDI 2017).
 *
 * The stores to a location have ranks from 1, in modification order. Rank 0 is the value that the
 * location had before. Memory itself always holds the store of the highest rank. */
#ifndef DUET_RUNNER_WEAK_GRAPH_H
#define DUET_RUNNER_WEAK_GRAPH_H

#include "model/event.h"
#include "runner/race/clock.h"

enum { MAX_NODES = 1024, NO_NODE = -1 };

struct graph_location {
    struct event extent; /* only its address and size are set */
    uint64_t initial;    /* the value of rank 0, once there is a store */
    unsigned top;        /* the highest rank */
    int latest;          /* the node that ran last */
    int newest;          /* the store of the highest rank */
    int last_store;      /* the store that ran last */
    int16_t next;        /* the one before it in its bucket, plus 1 */
    bool overlaps;       /* another location */
    bool synchronises;   /* it has had an access that is not plain */
    bool mixed;          /* and so has another location that overlaps it */

    /* What has to run before a read of it, and before a write; see graph_thread. */
    struct clock before_reads, before_writes;
};

/* In a clock, the time of a node is its index plus 1. */
struct graph_node {
    struct graph_location *location; /* NULL for a fence */
    uint64_t value;                  /* of a store that is not the newest */
    uintptr_t pc;
    uint32_t event;
    int earlier;       /* the node that ran before it at the location */
    unsigned position; /* twice its rank; or for a load, one more than that of its store */
    uint8_t thread, flags;
    bool reads, writes, stale;
    struct clock clock;    /* the nodes that happen before it, and itself */
    struct clock released; /* for a store: what a load that acquires it comes after */
};

struct graph_thread {
    struct clock clock;
    struct clock fenced;   /* as of its last release fence */
    struct clock observed; /* what its next acquire fence takes in */
    struct clock past; /* the nodes that run before it in every order of the independent events */
};

enum { LOCATION_BUCKETS = 256 };

struct graph {
    int node_count, location_count;
    thread_set started;
    unsigned width; /* of the clocks. It never shrinks, so all times beyond it are 0. */
    bool has_machine_access;
    bool fences_updates; /* a seq_cst update is a full barrier */
    int16_t
        buckets[LOCATION_BUCKETS]; /* by a hash of the first word: its newest location, plus 1 */
    int16_t wide;                  /* the same for the locations that cover several words */
    struct graph_thread threads[MAX_THREADS];
    struct graph_location locations[MAX_NODES];
    struct graph_node nodes[MAX_NODES];
};

void graph_clear(struct graph *graph, bool fences_updates);

/* Whether there is room for one more event. The functions that take an event need it. */
bool graph_has_room(const struct graph *graph);

/* Adds an event that read or replaced the newest store. `index` is its place in the trace. */
void graph_add(struct graph *graph, const struct event *event, uint32_t index);

/* Returns the location that the event accesses, which may be a new one. */
struct graph_location *graph_locate(struct graph *graph, const struct event *event);

/* Whether the access acts on the newest store, with a seq_cst fence on each side. */
bool graph_is_barrier(const struct graph *graph, const struct graph_location *location,
                      const struct event *event);

/* Adds an access on trial, and returns its node. It reads the store of rank `rank`, or comes just
 * after it, or both. Follow it with graph_accept or graph_retract. */
struct graph_node *graph_propose(struct graph *graph, struct graph_location *location,
                                 const struct event *event, unsigned rank);
void graph_accept(struct graph *graph);
void graph_retract(struct graph *graph);

/* Returns the store of a rank, or NULL for rank 0. */
const struct graph_node *graph_store(const struct graph *graph,
                                     const struct graph_location *location, unsigned rank);

/* Returns the lowest rank that coherence lets the thread read, or store after. */
unsigned graph_floor(const struct graph *graph, const struct graph_location *location,
                     unsigned thread);

/* Whether the store that ran last at the location would run before the thread's next event in every
 * order of the independent events. */
bool graph_follows_last_store(const struct graph *graph, const struct graph_location *location,
                              unsigned thread);

/* Whether a clock has reached the node. */
static inline bool graph_precedes(const struct graph *graph, int node, const struct clock *clock)
{
    return clock->times[graph->nodes[node].thread] > node;
}

#endif
