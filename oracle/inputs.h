/* Finds out which results follow the nondeterministic inputs: the clock, random numbers and the
 * addresses of blocks. */
#ifndef DUET_ORACLE_INPUTS_H
#define DUET_ORACLE_INPUTS_H

#include "oracle/source.h"

/* How many variations it takes to see whether a result follows an input. */
enum { INPUT_VARIATIONS = 16 };

/* Returns the concurrent calls whose results change with the set of `inputs`, in some order. */
unsigned inputs_varying_calls(const struct oracle *oracle, unsigned inputs);

/* Whether some serial order explains `seen` but for the results that follow the set of `inputs`, of
 * which that order got other values. */
bool inputs_explain(const struct oracle *oracle, const struct recording *seen, unsigned inputs);

/* Whether the first serial order gives the same results again, with the same inputs. */
bool inputs_order_repeats(const struct oracle *oracle);

#endif
