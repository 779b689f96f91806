/* Turns the calls that a program makes into sequential tests. */
#ifndef DUET_API_RECORDER_H
#define DUET_API_RECORDER_H

#include "api/api.h"
#include "model/test.h"

enum { RECORDER_DESCRIPTOR = 3 };

/* A header that makes each call of the API write a line to the log. */
char *recorder_wrappers(const struct api *api, const GPtrArray *details);

/* The tests that a log holds, each a struct test. `dropped` counts the calls on objects that no
 * recorded call made. */
GPtrArray *recorder_read(const struct api *api, const char *log, unsigned *dropped);

#endif
