/* The start of a reproducer: the comment on how to run it, and the includes. */
#ifndef DUET_REPORT_REPRODUCER_HEADING_H
#define DUET_REPORT_REPRODUCER_HEADING_H

#include "report/reproducer/expectation.h"

void heading_put(GString *out, const struct draft *draft, const struct expectation *expectation);

/* Puts the lines of a comment that build and run the test with no duet. With `forces`, they add the
 * file of preempt.h. */
void heading_put_build_line(GString *out, const struct draft *draft, bool forces);

#endif
