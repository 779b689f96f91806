/* report.html: one page that works offline, and with no script. */
#ifndef DUET_REPORT_HTML_H
#define DUET_REPORT_HTML_H

#include "report/text.h"

/* Returns the page, which the caller frees. */
char *report_html(const struct run *run, const struct invocation *invocation);

#endif
