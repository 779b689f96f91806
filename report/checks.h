/* A run as a list of checks that pass, fail or are skipped. */
#ifndef DUET_REPORT_CHECKS_H
#define DUET_REPORT_CHECKS_H

#include "cluster/cluster.h"

/* Return the run as JUnit XML or as TAP. The caller frees the text. */
char *report_junit(const struct run *run);
char *report_tap(const struct run *run);

#endif
