/* Decides which of two threads is to blame for a conflict between them. */
#ifndef DUET_CLUSTER_CONFLICTS_H
#define DUET_CLUSTER_CONFLICTS_H

#include "cluster/suspects.h"

/* Add the suspects of a window and of a data race, the likeliest first. */
void conflicts_add_window(struct suspects *suspects, const struct window *window);
void conflicts_add_race(struct suspects *suspects, const struct traced_race *race);

/* Whether the window lies inside a critical section, and the other thread races with it. */
bool conflicts_ignore_lock(const struct annotated_trace *trace, const struct window *window);

#endif
