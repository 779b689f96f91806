/* Turns the log of a program's calls into sequential tests. */
#ifndef DUET_API_RECORD_LOG_H
#define DUET_API_RECORD_LOG_H

#include "base/support.h"
#include "model/api.h"
#include "model/test.h"

/* What the tests lack, compared with the log. */
struct recorder_losses {
    unsigned dropped_calls;     /* they take an object that no recorded call made */
    unsigned shortened_buffers; /* they are longer than MAX_BUFFER_LENGTH */
    unsigned lost_strings;      /* they did not fit the table of strings, and became NULL */
    unsigned merged_items;      /* a test has more distinct pointers than MAX_TOKENS */
    unsigned split_tests;       /* they are longer than MAX_PREFIX */
};

/* Returns a struct test for each sequence in `log`, in an array that the caller unrefs. It adds
 * what it had to leave out to `losses`. */
GPtrArray *recorder_read(const struct api *api, const char *log, struct recorder_losses *losses);

#endif
