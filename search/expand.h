/* Expands a corpus entry: probes calls in the state that its prefix reaches, and races them. */
#ifndef DUET_SEARCH_EXPAND_H
#define DUET_SEARCH_EXPAND_H

#include "search/pairs.h"

struct expander;

/* The expander borrows `search`, and lasts as long as the process. */
struct expander *expander_new(struct search *search);

/* Whether some expansion has had a call that took this path. */
bool expander_has_probed(const struct expander *expander, uint64_t path);

/* Expands the search's prefix, which has just run. `focus` may be NULL. Returns whether a call or a
 * conflict was new. */
bool expand_prefix(struct expander *expander, const struct call *focus);

/* Follows that, and may extend the prefix. See offer_combined. */
void expand_combine(struct expander *expander);

#endif
