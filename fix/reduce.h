/* Picks a small regression suite from the tests of a search. */
#ifndef DUET_FIX_REDUCE_H
#define DUET_FIX_REDUCE_H

#include "driver/driver.h"

struct reduce_settings {
    struct search_settings search; /* its workers are for the mutants; one makes the tests */
    const char *path;              /* of the suite to write */
    unsigned depth;                /* see struct reduction; 0 takes it from the next two */
    double loss;                   /* in percent */
    unsigned confidence;           /* in percent */
};

struct reduction {
    unsigned tests, kept;
    unsigned verdicts; /* the tests that come from verdicts, besides those */
    unsigned depth;    /* the tests that cover each block, conflict and mutant, if so many can */
    unsigned mutants;  /* those that some test kills */
    unsigned missed;   /* those of them that a suite which was chosen without them does not kill */
    double bound;      /* the most percent of such bugs that the suite misses, at the confidence */
    bool overflowed;   /* the search made more tests than the workers could list or measure */
};

/* Searches the subject, writes the suite, and fills in `reduction`. Returns false on error. */
bool reduce_suite(struct subject *subject, const struct reduce_settings *settings,
                  struct reduction *reduction, GError **error);

#endif
