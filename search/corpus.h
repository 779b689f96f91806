/* The prefixes that are worth coming back to, kept as a tree of calls. */
#ifndef DUET_SEARCH_CORPUS_H
#define DUET_SEARCH_CORPUS_H

#include "search/context.h"

enum novelty { NOVELTY_NONE, NOVELTY_PATH, NOVELTY_CODE, NOVELTY_COUNT };

struct corpus_entry {
    uint32_t node;  /* the last call of the prefix */
    uint32_t focus; /* a call that does something new after it, or 0 */
    uint32_t length;
    uint64_t path;    /* that the focus takes, if that is why the entry is fresh; or 0 */
    uint32_t promise; /* about how many functions may do something new after it */
    uint64_t work;    /* an estimate of what it takes to run the prefix */
};

/* Returns an empty corpus, which lasts as long as the process. */
struct corpus *corpus_new(void);

/* Keeps the search's prefix, followed by `last` unless that is NULL. An entry with any novelty is
 * fresh: it is expanded soon, and the more novel the sooner. */
void corpus_add(struct search *search, const struct call *last, enum novelty novelty);

/* The same, for a call that changes the state by new code. */
void corpus_add_promising(struct search *search, const struct call *last, uint32_t promise);

/* Keeps the search's prefix for the sake of a call that takes a new path after it. */
void corpus_add_focus(struct search *search, const struct call *focus, uint64_t path,
                      enum novelty novelty);

/* Keeps a constructor's call with only the start-up before it, if it takes no object. All later
 * calls then share what it makes. */
void corpus_add_alone(struct search *search, const struct call *call);

/* Queues the search's prefix again, behind the fresh entries. */
void corpus_defer(struct search *search, const struct call *focus);

/* Whether an entry of NOVELTY_CODE is still fresh. */
bool corpus_has_new_code(const struct corpus *corpus);

/* Takes the next fresh entry off its queue. Returns NULL when there is none. */
const struct corpus_entry *corpus_next_fresh(struct corpus *corpus);

/* Draws an entry, favouring prefixes that are quick to run. Returns NULL when there is none. */
const struct corpus_entry *corpus_pick(struct corpus *corpus, struct rng *rng);

/* Makes the entry's prefix the search's, and runs it. Returns its focus, which is valid until the
 * next call, or NULL. */
const struct call *corpus_load(struct search *search, const struct corpus_entry *entry);

#endif
