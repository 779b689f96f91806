/* Hands a job its items, which are failure records or input lines. The worker's status always names
 * the current one, so that the driver knows where a worker has stalled or died. */
#ifndef DUET_WORKER_ITEMS_H
#define DUET_WORKER_ITEMS_H

#include "search/search.h"

/* Returns the next pending record that no other worker has taken, or NULL. */
struct failure_record *items_next_record(struct search *search);

/* Has `answer` write one output line for each input line. If a worker dies in a line, that line
 * gets an empty answer and the next worker goes on after it. */
void items_answer_lines(struct search *search,
                        void (*answer)(void *context, const char *line, FILE *out), void *context);

#endif
