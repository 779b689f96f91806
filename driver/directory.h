/* The run's directory, `out`, which holds the reports, the reproducers and what is built. */
#ifndef DUET_DRIVER_DIRECTORY_H
#define DUET_DRIVER_DIRECTORY_H

#include "report/report.h"

/* Returns the path of report.json, which the caller frees. */
char *directory_report_path(const char *out);

/* Returns the absolute path of the directory for what is built, which the caller frees. */
char *directory_build_path(const char *out);

/* Makes `out` and the build directory. Returns a descriptor that keeps every other duet out until
 * the caller closes it, or -1 on error. */
int directory_lock(const char *out, GError **error);

/* Returns the run in `out`, with the verdicts as they stand now, or NULL on error. The caller frees
 * it with run_free. */
struct run *directory_load(const char *out, GError **error);

/* Checks that a new report may replace what is in `out`. Returns false with an error if a file
 * there has a report's name, and duet may not have written it. Otherwise it sets `*last` to the run
 * that is there or to NULL, which the caller frees. */
bool directory_claim(const char *out, struct run **last, GError **error);

/* Writes the report in each of its forms. Returns false on error. */
bool directory_write_reports(const char *out, const struct run *run, GError **error);

/* Returns a finding's reproducer, which the caller frees, or NULL if there is none. */
struct reproducer *directory_read_reproducer(const char *out, const struct finding *finding);

/* Returns false on error. */
bool directory_write_reproducer(const char *out, const struct finding *finding,
                                const struct reproducer *reproducer, GError **error);

#endif
