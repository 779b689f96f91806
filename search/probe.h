/* Runs a call alone after the prefix, to see what it does and what it touches. */
#ifndef DUET_SEARCH_PROBE_H
#define DUET_SEARCH_PROBE_H

#include "search/corpus.h"
#include "search/footprint.h"

struct probe {
    struct call call;
    enum call_end end;
    uint64_t path, cost;
    enum novelty novelty;
    bool mutates;     /* it left the state changed */
    bool makes;       /* an object */
    bool may_precede; /* it has ended well, so a prefix could have it */
    enum draw draw;
    uint64_t unshared; /* see guards_unshared_variables */
    struct call_footprint footprint;
};

/* Returns the memory of the paths that calls have taken, which lasts as long as the process. */
struct prober *prober_new(void);

/* Runs `probe->call` and fills in the rest. It rewinds first, so the prefix must be saved. */
void probe_run(struct search *search, struct probe *probe);

/* Returns a hash of the path that a call has taken. */
uint64_t probe_path(const struct call *call, const struct coverage *coverage);

/* Takes in the coverage of a call, and returns how new it is. */
enum novelty probe_learn(struct search *search, const struct call *call,
                         const struct coverage *coverage);

#endif
