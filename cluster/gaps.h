/* Gaps: what duet was asked to check and could not. A run with a gap does not pass, unless the key
 * "accept" of duet.json names the gap by its kind and its subject. */
#ifndef DUET_CLUSTER_GAPS_H
#define DUET_CLUSTER_GAPS_H

#include "cluster/run.h"

/* The subject of a gap that belongs to no function or finding. */
#define WHOLE_SEARCH "the search"

/* What stood in the way, and what the user can do about it. */
struct obstacle {
    const char *reason; /* a clause that follows the subject, as in "cannot be called: ..." */
    const char *advice; /* sentences on how to close the gap, or NULL */
};

/* Adds a gap to the run, and returns it. Its remedy is the advice, and then the line of duet.json
 * that accepts it. Call gaps_settle after the last one. */
struct gap *gaps_add(struct run *run, enum gap_kind kind, const char *subject,
                     struct obstacle obstacle);

/* Drops the gaps that the rest of the run closes or that another gap covers. It sorts the others
 * into open, accepted and deferred ones, and adds one if nothing was raced. It may be called again
 * after runs are joined. */
void gaps_settle(struct run *run);

/* Returns the gap in the array that has this kind and subject, or NULL. */
const struct gap *gaps_find(const GPtrArray *gaps, enum gap_kind kind, const char *subject);

/* Returns the interned line of duet.json that accepts all gaps of the array that can be accepted,
 * or NULL if none can. */
const char *gaps_accepting_line(const GPtrArray *gaps);

/* Returns the interned remedy without the line that accepts the gap. It may be empty. */
const char *gap_advice(const struct gap *gap);

/* Returns false, with an error, if "accept" in the configuration names a kind that it cannot. */
bool gaps_check_config(const cJSON *config, GError **error);

/* Returns the static name that reports and duet.json use, such as "not-raced". */
const char *gap_kind_name(enum gap_kind kind);

/* Sets `kind` from its name. Returns false when no kind has that name. */
bool gap_kind_parse(const char *name, enum gap_kind *kind);

#endif
