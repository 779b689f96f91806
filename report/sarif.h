/* A run as SARIF 2.1.0, with one thread flow for each thread of a finding. */
#ifndef DUET_REPORT_SARIF_H
#define DUET_REPORT_SARIF_H

#include "report/text.h"

/* The caller frees the text. */
char *report_sarif(const struct run *run, const struct invocation *invocation);

#endif
