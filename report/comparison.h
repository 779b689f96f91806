/* What `duet bench` measures: for each strategy and seed, when each finding first showed. */
#ifndef DUET_REPORT_COMPARISON_H
#define DUET_REPORT_COMPARISON_H

#include "cluster/cluster.h"

enum { COMPARISON_FORMAT = 1 };

/* One run of one strategy found one finding. The strings are interned. */
struct detection {
    unsigned strategy, run; /* indexes */
    const char *id, *title;
    struct first_failure first;
};

struct comparison {
    GPtrArray *strategies; /* names; the others are compared with the first */
    GPtrArray *detections; /* of struct detection */
    unsigned runs;         /* for each strategy */
    uint64_t first_seed;
    double seconds; /* the CPU budget of each run; 0 when the budget is a count */
};

/* Return the comparison as text in each form. The caller frees it. */
char *comparison_table(const struct comparison *comparison);
char *comparison_json(const struct comparison *comparison);
char *comparison_csv(const struct comparison *comparison);

#endif
