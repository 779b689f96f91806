/* Picks a small regression suite from the tests of a search. */
#ifndef DUET_FIX_REDUCE_H
#define DUET_FIX_REDUCE_H

#include "driver/driver.h"

struct reduce_settings {
    struct search_settings search; /* it runs on one worker, whatever this says */
    const char *path;              /* of the suite to write */
    unsigned depth;                /* the tests for each block; 0 takes it from the next two */
    double loss;                   /* in percent */
    unsigned confidence;           /* in percent */
};

struct reduction {
    unsigned tests, kept;
    unsigned depth;  /* UINT_MAX when every test that covers anything had to stay */
    bool overflowed; /* the search made more tests than the workers could list or measure */
};

/* Searches the subject, writes the suite, and fills in `reduction`. Returns false on error. */
bool reduce_suite(struct subject *subject, const struct reduce_settings *settings,
                  struct reduction *reduction, GError **error);

#endif
