/* Tells which pairs of probed calls are worth racing before all others.
 *
 * Most bugs at a place in the code show with any partner that conflicts there. So each place gets
 * only a few partners at first, and the number of these tests grows with the code, not with its
 * square. */
#ifndef DUET_SEARCH_PROSPECTS_H
#define DUET_SEARCH_PROSPECTS_H

#include "search/probe.h"

/* Why a call should race, from the most promising reason to the least. */
enum prospect {
    PROSPECT_BARE,   /* it and its partner hold no common lock */
    PROSPECT_WAKES,  /* it changes what a waiting partner has read */
    PROSPECT_WINDOW, /* a partner can run between two of its accesses */
    PROSPECT_PLACE,  /* it conflicts at a place that has not been raced */
    PROSPECT_COUNT
};

/* Returns a record in which no place has been raced. It lasts as long as the process. */
struct prospects *prospects_new(void);

/* Returns the words at which the call's code still wants a partner for that reason. */
struct word_set prospects_wanted(const struct search *search, enum prospect prospect,
                                 const struct probe *probe);

/* Returns those of the wanted words for which the partner will do. There are none if calls that
 * conflict at the same places have been raced for that reason. */
struct word_set prospects_served(const struct search *search, enum prospect prospect,
                                 const struct probe *probe, const struct probe *partner,
                                 struct word_set wanted);

/* Notes that the two have been raced for those words. */
void prospects_note(struct search *search, enum prospect prospect, const struct probe *probe,
                    const struct probe *partner, struct word_set served);

#endif
