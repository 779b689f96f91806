/* Chooses the observers of the current test, and runs them. */
#ifndef DUET_SEARCH_OBSERVERS_H
#define DUET_SEARCH_OBSERVERS_H

#include "search/recording.h"

/* Where the choice of observers stands. */
struct observer_choice {
    uint32_t given; /* the observers that the test came with; if there are any, they are all */
    uint32_t first_function, next_function, sequences; /* `next_function` counts from the first */
    bool wants_all;                                    /* whatever they cost */
    uint32_t reader_count;
    struct call readers[MAX_READERS];
};

/* Gives the test its first or next sequence of observers: the calls that only read the state, and
 * then each other function followed by those. Returns false when there is none left. */
bool observers_choose(struct search *search, struct observer_choice *choice,
                      struct replayable *serial, bool first);

/* Replays an execution, and runs the test's observers after it. */
void observers_run(struct search *search, const struct replayable *replayable,
                   struct observation *observation);

#endif
