/* report.json, which holds a whole run. */
#ifndef DUET_REPORT_JSON_H
#define DUET_REPORT_JSON_H

#include "cluster/cluster.h"

enum { REPORT_FORMAT = 1 };

/* The caller frees the result. */
cJSON *report_to_json(const struct run *run);

/* Returns the run in the file, or NULL on error. The caller frees it with run_free. */
struct run *report_load(const char *path, GError **error);

#endif
