/* Measures each strategy's time to each bug. Each run has one worker and starts from nothing. Of
 * the subject's own failures, only confirmed ones count. */
#ifndef DUET_DRIVER_BENCH_H
#define DUET_DRIVER_BENCH_H

#include "driver/search.h"
#include "report/report.h"

struct bench_settings {
    struct search_settings search; /* its seed is the first, and its `seconds` are CPU time */
    bool one_strategy;             /* measure only the strategy and shape in `search` */
    bool mutants;  /* the bugs are the subject's mutants, and several workers may search them */
    unsigned runs; /* for each strategy */
};

/* Returns the measurements, which the caller frees with bench_free, or NULL on error. */
struct comparison *bench_measure(struct subject *subject, const struct bench_settings *settings,
                                 GError **error);
void bench_free(struct comparison *comparison);

/* Writes duet-bench.json, .csv and .svg in the directory `out`. Returns false on error. */
bool bench_write(const struct comparison *comparison, const char *out, GError **error);

#endif
