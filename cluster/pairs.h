/* What became of each pair of a run's functions. They are numbered as in its `functions`. */
#ifndef DUET_CLUSTER_PAIRS_H
#define DUET_CLUSTER_PAIRS_H

#include "cluster/run.h"

/* Each state overrides those before it: a pair is explored in full only if nothing of it had to be
 * sampled. */
enum pair_state { PAIR_STATE_SKIPPED, PAIR_STATE_COMPLETE, PAIR_STATE_SAMPLED, PAIR_STATE_FAILED };
enum { PAIR_STATE_COUNT = PAIR_STATE_FAILED + 1 };

/* Returns the state of two functions, in either order. */
enum pair_state pairs_state(const struct run *run, unsigned a, unsigned b);

/* Gives the pair this state, unless it has one that overrides it. */
void pairs_raise(struct run *run, unsigned a, unsigned b, enum pair_state state);

/* Marks as failed the pair of each cluster whose concurrent calls are of at most two functions. */
void pairs_mark_clusters(struct run *run);

/* Returns how many pairs have this state, which is not PAIR_STATE_SKIPPED. */
unsigned pairs_count(const struct run *run, enum pair_state state);

/* Returns the static name that reports use. */
const char *pair_state_name(enum pair_state state);

/* Sets `state` from its name. Returns false when no state has that name. */
bool pair_state_parse(const char *name, enum pair_state *state);

#endif
