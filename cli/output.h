/* The run's directory, and the terminal. */
#ifndef DUET_CLI_OUTPUT_H
#define DUET_CLI_OUTPUT_H

#include "cli/options.h"
#include "report/report.h"

char *output_report_path(const char *out);

/* The absolute path of the directory for what is built. */
char *output_build_path(const char *out);

/* Makes both directories, and keeps every other duet out until the descriptor that it returns is
 * closed. -1 on error. */
int output_lock(const char *out, GError **error);

/* The last run, with the verdicts as they stand now. NULL on error. */
struct run *output_load(const struct options *options, GError **error);

/* Refuses a directory that has files of a report's names which duet may not have written. Gives
 * the run that is there, or NULL. */
bool output_claim(const char *out, struct run **last, GError **error);

const char *output_reproducer_path(const char *out, const struct finding *finding);
bool output_reproducer(const char *out, const struct finding *finding, const char *source,
                       GError **error);

/* The report in each of its forms. */
bool output_write(const struct run *run, const char *out, GError **error);

struct style output_style(const struct options *options, bool full);
void output_finding(const struct finding *finding, const struct options *options, bool full);

/* The findings that need reading, a list of the others, and the summary. */
void output_run(const struct run *run, const struct options *options);

#endif
