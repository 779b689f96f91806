/* Learns which types some lock or atomic guards. Most C libraries promise only that different
 * objects may be used at once, so once sharing an unguarded type has failed a few times, the search
 * gives each thread objects of its own. */
#ifndef DUET_SEARCH_GUARDS_H
#define DUET_SEARCH_GUARDS_H

#include "search/context.h"

/* Takes in how a call that ran alone after the prefix synchronised. */
void guards_learn(struct search *search, const struct call *call, const struct trace *trace);

/* Takes in the set of kinds with which the search's test failed. */
void guards_note_failure(struct search *search, unsigned kinds);

/* Whether two calls after the prefix share an object of a type that nothing has guarded. */
bool guards_pair_is_exposed(const struct search *search, const struct call *a,
                            const struct call *b);

/* Whether two calls, or the search's test, are still worth racing in that respect. */
bool guards_allow_pair(const struct search *search, const struct call *a, const struct call *b);
bool guards_allow_test(const struct search *search);

/* Whether the threads of the current test share an object that nothing has been seen to guard. */
bool guards_test_is_exposed(const struct search *search);

/* Returns those of the call's variables below 64 that no call on another thread may have. This
 * rules out most pairs sooner than the contract and guards_allow_pair do. */
uint64_t guards_unshared_variables(const struct search *search, const struct call *call);

#endif
