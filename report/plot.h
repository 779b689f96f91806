/* A plot of findings against time, averaged over the runs of a comparison. */
#ifndef DUET_REPORT_PLOT_H
#define DUET_REPORT_PLOT_H

#include "report/comparison.h"

/* Returns SVG with a logarithmic time axis. The caller frees it. */
char *comparison_svg(const struct comparison *comparison);

#endif
