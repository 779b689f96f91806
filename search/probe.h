/* Runs a call alone after the prefix, to see what it does and what it touches. */
#ifndef DUET_SEARCH_PROBE_H
#define DUET_SEARCH_PROBE_H

#include "search/corpus.h"

enum { FILTER_WORDS = 4, FILTER_BITS = 64 * FILTER_WORDS };

/* The footprint is two Bloom filters over words of memory. */
struct probe {
    struct call call;
    enum call_end end;
    uint64_t path, cost;
    enum novelty novelty;
    bool writes_static; /* it has written, or locked, some of the subject's static memory */
    bool mutates;       /* it left the state changed */
    uint64_t touched[FILTER_WORDS], written[FILTER_WORDS];
    uint64_t unlocked[FILTER_WORDS]; /* the part of `touched` that it uses with no lock held */
    uint16_t places[FILTER_BITS];    /* a hash of the first code to touch each bit */
};

/* Returns the memory of the paths that calls have taken, which lasts as long as the process. */
struct prober *prober_new(void);

/* Runs `probe->call` and fills in the rest. It rewinds first, so the prefix must be saved. */
void probe_run(struct search *search, struct probe *probe);

/* Takes in the coverage of a call, and returns how new it is. */
enum novelty probe_learn(struct search *search, const struct call *call,
                         const struct coverage *coverage);

/* Returns a hash of where in their code two calls conflict. It is 0 when they do not conflict, and
 * so cannot fail together. */
uint64_t probe_conflict(const struct probe *a, const struct probe *b);

/* Whether one of the two holds no lock at some conflict. */
bool probe_conflict_is_unlocked(const struct probe *a, const struct probe *b);

#endif
