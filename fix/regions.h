/* Finds the lines that would have to be atomic for a test to pass. */
#ifndef DUET_FIX_REGIONS_H
#define DUET_FIX_REGIONS_H

#include "cluster/cluster.h"

/* Lines of one function that would have to run as one step. */
struct region {
    struct location first;
    unsigned last_line;
    const char *lock; /* the one that guards the same fields elsewhere, or NULL */
};

struct regions {
    GArray *list;       /* of struct region */
    unsigned schedules; /* the number of ways to fail that were found */
    unsigned removed;   /* how many of them the regions rule out */
};

/* `traces` has a struct annotated_trace for each way in which one test fails, and `kind` is that of
 * the finding. The caller frees the list in the result. */
struct regions regions_find(const GPtrArray *traces, enum kind kind);

#endif
