/* The axioms that a graph must keep beyond coherence and atomicity, which clocks and ranks give. */
#ifndef DUET_RUNNER_WEAK_AXIOMS_H
#define DUET_RUNNER_WEAK_AXIOMS_H

#include "runner/weak/graph.h"

/* Whether the seq_cst accesses and fences have one order: RC11's relation psc has no cycle. */
bool axioms_allow_c11(const struct graph *graph);

/* Whether x86 can do it, with the usual instruction for each atomic operation (Owens, Sarkar and
 * Sewell, TPHOLs 2009). */
bool axioms_allow_tso(const struct graph *graph);

#endif
