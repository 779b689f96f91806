/* Findings as text for a terminal. Each function appends to `out`. */
#ifndef DUET_REPORT_TERMINAL_H
#define DUET_REPORT_TERMINAL_H

#include "cluster/cluster.h"

struct style {
    bool colour;
    bool full;       /* show every call, cluster and source line */
    bool unstored;   /* no report has the finding, so do not offer a command that replays it */
    const char *out; /* the run's directory, or NULL for the default */
};

/* Appends a finding's test, explanation and steps. */
void report_finding(GString *out, const struct finding *finding, const struct style *style);

/* Appends one line for each finding, those that are fixed or unchecked included. */
void report_list(GString *out, const struct run *run, const struct style *style);

/* Appends the open gaps, grouped by their causes, and how to close or accept them. Unless `all` is
 * set, it keeps to a few lines. */
void report_gaps(GString *out, const struct run *run, bool all);

/* Appends how much was tested, and how many findings and gaps there are. */
void report_totals(GString *out, const struct run *run);

/* Appends the run's notes, its gaps as report_gaps does, and what was and was not tested. */
void report_summary(GString *out, const struct run *run, bool all_gaps);

#endif
