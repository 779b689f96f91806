/* A run in each of the forms that people and programs read. */
#ifndef DUET_REPORT_REPORT_H
#define DUET_REPORT_REPORT_H

#include "cluster/run.h"

enum { REPORT_FORMAT = 1 };

cJSON *report_to_json(const struct run *run);

/* NULL on error. */
struct run *report_load(const char *path, GError **error);

struct style {
    bool colour;
    bool full;       /* every call, cluster and source line */
    bool unstored;   /* no report has it, so no command can name it */
    const char *out; /* the --out that commands need, or NULL */
};

void report_finding(GString *out, const struct finding *finding, const struct style *style);

/* One line for each finding. */
void report_list(GString *out, const struct run *run, const struct style *style);

/* What was and was not tested. */
void report_summary(GString *out, const struct run *run);

char *report_html(const struct run *run);
char *report_junit(const struct run *run);
char *report_sarif(const struct run *run);
char *report_tap(const struct run *run);

#endif
