/* A whole run: it builds the subject, searches it, compares with earlier runs, and writes the
 * reports. */
#ifndef DUET_DRIVER_RUN_H
#define DUET_DRIVER_RUN_H

#include "driver/search.h"

/* Another build of the subject's API, and how to compare the two on sequences of calls. */
struct reference {
    struct subject *build;
    const char *name;           /* what sentences call it, such as "the old code" */
    const GPtrArray *sequences; /* to compare besides the new ones, or NULL */
    uint64_t seed;
    struct deadline deadline;
};

/* Adds to the run a finding for each function that differs from the reference, and a gap for each
 * that could not be compared. Returns how many sequences it compared, which is 0 on error. */
typedef unsigned (*reference_check)(struct subject *subject, const struct reference *reference,
                                    struct run *run, GError **error);

struct run_settings {
    const char *out;               /* the run's directory */
    struct search_settings search; /* its source and lines come from the next three */
    const char *test;              /* one test as text, or NULL */
    const char *seeds, *suite;     /* paths, or NULL; at most one of the three may be set */
    reference_check check_reference;
};

/* Reads the tests that the settings name, and makes them the source and lines of `search`. Returns
 * the lines, which the caller frees, or NULL on error. */
GPtrArray *run_read_tests(const struct api *api, const struct run_settings *settings,
                          struct search_settings *search, GError **error);

/* Does a run, and takes over `config` as subject_open does. Returns the run, which the caller frees
 * with run_free, or NULL on error. If only writing the files fails, it sets the error and still
 * returns the run, so that the findings can be shown. */
struct run *run_subject(struct config *config, const struct run_settings *settings, GError **error);

#endif
