/* What `duet bench` measures: for each contender and seed, when each finding first showed. */
#ifndef DUET_REPORT_COMPARISON_H
#define DUET_REPORT_COMPARISON_H

#include "cluster/run.h"

enum { COMPARISON_FORMAT = 1 };

struct sighting {
    unsigned contender, run;
    const char *id, *title;
    struct first_failure first;
};

struct comparison {
    GPtrArray *contenders; /* names; the others are compared with the first */
    GPtrArray *sightings;
    unsigned runs;
    uint64_t first_seed;
    double seconds; /* the budget of each run, in CPU time; 0 when it is counted */
};

char *comparison_table(const struct comparison *comparison);
char *comparison_json(const struct comparison *comparison);
char *comparison_csv(const struct comparison *comparison);
char *comparison_svg(const struct comparison *comparison);

#endif
