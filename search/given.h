/* Checks the tests that the user gave: one, or a suite. */
#ifndef DUET_SEARCH_GIVEN_H
#define DUET_SEARCH_GIVEN_H

#include "search/context.h"

/* Checks the one input line to its end. If it cannot run, the worker's status gets the error. */
void given_check_test(struct search *search);

/* Checks the input lines, which the workers and shards divide among them. */
void given_check_suite(struct search *search);

/* Makes a test the search's, and runs and saves its prefix. On failure it returns false and writes
 * `error`. */
bool given_run_prefix(struct search *search, const struct test *test, char error[MESSAGE_SIZE]);

/* Does the same, and also calls each function once, so that observers can be chosen well. */
bool given_load(struct search *search, const struct test *test, char error[MESSAGE_SIZE]);

#endif
