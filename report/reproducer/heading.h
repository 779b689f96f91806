/* The start of a reproducer: the comment on how to run it, and the includes. */
#ifndef DUET_REPORT_REPRODUCER_HEADING_H
#define DUET_REPORT_REPRODUCER_HEADING_H

#include "report/reproducer/expectation.h"

void heading_put(GString *out, const struct draft *draft, const struct expectation *expectation);

#endif
