/* The prefixes worth coming back to, kept as a tree of calls. */
#ifndef DUET_SEARCH_CORPUS_H
#define DUET_SEARCH_CORPUS_H

#include "search/worker.h"

enum novelty { NOVELTY_NONE, NOVELTY_PATH, NOVELTY_CODE, NOVELTY_COUNT };

struct entry {
    uint32_t node;  /* the last call of the prefix */
    uint32_t focus; /* a call that does something new after it, or 0 */
    uint32_t length;
    uint64_t work; /* of running the prefix */
};

/* Keeps the worker's prefix, followed by `last` if there is one. An entry with any novelty is
 * fresh: it is visited soon, and the more novel the sooner. */
void corpus_add(const struct call *last, const struct call *focus, enum novelty novelty);

/* Puts the worker's prefix back in line, behind the fresh entries. */
void corpus_defer(const struct call *focus);

/* NULL when there is none. */
const struct entry *corpus_next_fresh(void);

/* Favours prefixes that are quick to run. NULL when the corpus is empty. */
const struct entry *corpus_pick(void);

/* Makes the entry's prefix the worker's, and runs it. Returns its focus, or NULL. */
const struct call *corpus_load(const struct entry *entry);

#endif
