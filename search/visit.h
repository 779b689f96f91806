/* Tests the state that the worker's prefix reaches: probes calls there, and races those that
 * conflict in ways that have been tried least. */
#ifndef DUET_SEARCH_VISIT_H
#define DUET_SEARCH_VISIT_H

#include "search/probe.h"

/* `focus` may be NULL. Returns whether anything was new. */
bool visit_prefix(const struct call *focus);

/* A test with more than two calls, from those probed. */
void wide_test(const struct probe *const *probes, uint32_t count);

#endif
