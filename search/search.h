/* The loop that joins the generator, the runner and the oracle: it makes tests, explores their
 * schedules, and logs what fails. */
#ifndef DUET_SEARCH_SEARCH_H
#define DUET_SEARCH_SEARCH_H

#include "search/budget.h"
#include "search/check.h"
#include "search/context.h"
#include "search/exploration.h"
#include "search/given.h"
#include "search/guided.h"
#include "search/judge.h"
#include "search/prefix.h"
#include "search/strategy.h"
#include "search/supply.h"

#endif
