/* Explores the tests that the user gave: one, or a suite. */
#ifndef DUET_SEARCH_GIVEN_H
#define DUET_SEARCH_GIVEN_H

#include "search/worker.h"

void search_given_test(void);
void search_suite(void);

/* Makes a test the worker's, and runs its prefix. False when that fails. */
bool given_load(const struct test *test);

#endif
