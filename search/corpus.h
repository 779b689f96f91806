/* The prefixes that are worth coming back to, kept as a tree of calls. */
#ifndef DUET_SEARCH_CORPUS_H
#define DUET_SEARCH_CORPUS_H

#include "search/context.h"

enum novelty { NOVELTY_NONE, NOVELTY_PATH, NOVELTY_CODE, NOVELTY_COUNT };

struct corpus_entry {
    uint32_t node;  /* the last call of the prefix */
    uint32_t focus; /* a call that does something new after it, or 0 */
    uint32_t length;
    uint64_t work; /* an estimate of what it takes to run the prefix */
};

/* Returns an empty corpus, which lasts as long as the process. */
struct corpus *corpus_new(void);

/* Keeps the search's prefix, followed by `last` unless that is NULL. `focus` may be NULL too. An
 * entry with any novelty is fresh: it is expanded soon, and the more novel the sooner. */
void corpus_add(struct search *search, const struct call *last, const struct call *focus,
                enum novelty novelty);

/* Queues the search's prefix again, behind the fresh entries. */
void corpus_defer(struct search *search, const struct call *focus);

/* Takes the next fresh entry off its queue. Returns NULL when there is none. */
const struct corpus_entry *corpus_next_fresh(struct corpus *corpus);

/* Draws an entry, favouring prefixes that are quick to run. Returns NULL when there is none. */
const struct corpus_entry *corpus_pick(struct corpus *corpus, struct rng *rng);

/* Makes the entry's prefix the search's, and runs it. Returns its focus, which is valid until the
 * next call, or NULL. */
const struct call *corpus_load(struct search *search, const struct corpus_entry *entry);

#endif
