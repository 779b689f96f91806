/* Statistics of times to a finding. A run that missed it has the value INFINITY, so it ranks after
 * every run that found it and ties with the other misses. */
#ifndef DUET_REPORT_STATISTICS_H
#define DUET_REPORT_STATISTICS_H

#include <stddef.h>

struct sample {
    const double *values; /* ascending */
    size_t count;
};

/* The interval is from order statistics, and covers the true median at least 95% of the time. With
 * fewer than 6 values it is from 0 to INFINITY. */
struct median {
    double value, low, high;
};

struct median statistics_median(struct sample sample);

struct contrast {
    double a12; /* the chance that a value of the first is less than one of the second */
    double p;   /* two-sided Mann-Whitney, by the normal approximation with ties and continuity */
};

struct contrast statistics_contrast(struct sample first, struct sample second);

/* Returns the largest share of all trials that may be events, at a confidence such as 0.95, when
 * `events` of `trials` were. It is the one-sided bound of Clopper and Pearson. */
double statistics_most_share(unsigned events, unsigned trials, double confidence);

#endif
