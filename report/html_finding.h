/* One finding of report.html. */
#ifndef DUET_REPORT_HTML_FINDING_H
#define DUET_REPORT_HTML_FINDING_H

#include "report/text.h"

/* Appends the finding as an article whose anchor is its id. `directory` is the run's. */
void html_finding(GString *out, const struct finding *finding, const char *directory);

/* Appends a command in a box from which it can be copied. */
void html_command(GString *out, const char *command);

#endif
