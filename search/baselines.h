/* The strategies to compare with. They have the same engine, oracle and values as duet's own, and
 * search until the budget is spent. */
#ifndef DUET_SEARCH_BASELINES_H
#define DUET_SEARCH_BASELINES_H

#include "search/context.h"

/* Makes each test from nothing, within the request's shape. */
void baseline_random(struct search *search);

/* Grows prefixes as Randoop does, and appends random pairs of calls (Nistor, Luo, Pradel, Gross and
 * Marinov, ICSE 2012). */
void baseline_ballerina(struct search *search);

#endif
