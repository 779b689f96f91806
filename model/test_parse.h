/* Reads a test from its text form. */
#ifndef DUET_MODEL_TEST_PARSE_H
#define DUET_MODEL_TEST_PARSE_H

#include "model/test.h"

/* Fills in `test`. On failure it returns false, and `error` says what is wrong and where. */
bool test_parse(const struct api *api, const char *text, struct test *test,
                char error[MESSAGE_SIZE]);

/* Like test_parse, for calls with no threads. They become the test's prefix. */
bool test_parse_sequence(const struct api *api, const char *text, struct test *test,
                         char error[MESSAGE_SIZE]);

#endif
