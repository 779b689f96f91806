/* Chooses which two probed calls to race: first those that conflict in a way that has not been
 * tried, and then the least-tried ones (CovCon; Choudhary, Lu and Pradel, ICSE 2016). */
#ifndef DUET_SEARCH_PAIRS_H
#define DUET_SEARCH_PAIRS_H

#include "search/probe.h"

enum { MAX_CANDIDATES = 320 };

/* The calls that may run on a thread after the current prefix. */
struct candidates {
    bool has_threads; /* the prefix leaves threads of the subject's running */
    uint32_t count;
    const struct probe *probes[MAX_CANDIDATES];
    const struct probe *focus; /* the one that the prefix was kept for, or NULL */
};

struct pairs_raced {
    bool any; /* it found a new conflict */
    bool all; /* the budget was enough for every new conflict */
};

/* Returns the record of what each pair of functions has cost. It lasts as long as the process. */
struct pair_selector *pair_selector_new(void);

/* Races the pairs that prospects.h picks, and returns whether there were any. */
bool pairs_race_prospects(struct search *search, const struct candidates *candidates);

/* Races each new conflict, starting with those of the focus, until it has cost `budget`. */
struct pairs_raced pairs_race_new(struct search *search, const struct candidates *candidates,
                                  uint64_t budget);

/* Draws a few pairs, and races the one whose conflict has been tried least. */
void pairs_race_least_tried(struct search *search, const struct candidates *candidates);

/* Races two calls after the saved prefix, if the contract allows it. */
void pairs_race_calls(struct search *search, const struct call *a, const struct call *b,
                      uint64_t budget);

/* A call that may not share its objects can still race on static memory. This races each new path
 * of that kind against the same call on copies of its objects. The prefix must be saved. It is left
 * as it was, but no longer saved. */
void pairs_race_twins(struct search *search, const struct candidates *candidates);

#endif
