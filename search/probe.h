/* Runs a call alone after the prefix, to see what it does and what it touches. */
#ifndef DUET_SEARCH_PROBE_H
#define DUET_SEARCH_PROBE_H

#include "search/corpus.h"

enum { FILTER_WORDS = 4, FILTER_BITS = 64 * FILTER_WORDS };

/* Memory is hashed by the word into the bits of the filters. */
struct probe {
    struct call call;
    enum draw draw;
    enum call_end end;
    uint64_t path, work;
    enum novelty novelty;
    bool mutates; /* it left the state changed */
    uint64_t touched[FILTER_WORDS], written[FILTER_WORDS];
    uint16_t places[FILTER_BITS]; /* a hash of the first code to touch each bit */
};

/* Rewinds first, so the prefix must have been kept. */
void probe_run(struct probe *probe);

/* Takes in a call's coverage. */
enum novelty probe_learn(const struct call *call, const struct coverage *coverage, uint64_t *path);

/* A hash of where in their code the two calls conflict; 0 when they do not, and so cannot fail. */
uint64_t probe_conflict(const struct probe *a, const struct probe *b);

#endif
