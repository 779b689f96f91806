/* What would remove a failure, and what it damaged. */
#ifndef DUET_CLUSTER_ADVICE_H
#define DUET_CLUSTER_ADVICE_H

#include "cluster/debuginfo.h"

/* Lines of one function that would have to run as one step. */
struct region {
    struct location first;
    unsigned last_line;
    const char *lock; /* that guards the same fields elsewhere, or NULL */
};

struct advice {
    GArray *regions;
    unsigned schedules, removed; /* the ways to fail that were found; those that regions remove */
};

/* From all confirmed witnesses, which are of one test. The caller frees the regions. */
struct advice advice_find_regions(const struct board *board, struct debuginfo *debuginfo);

/* A sentence for each patch of the board's repair, which is that of the first witness. */
GPtrArray *advice_tell_repair(const struct board *board, struct debuginfo *debuginfo);

#endif
