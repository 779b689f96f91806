/* The rules that blame a wakeup which is lost, or trusted too far. See cause.c. */
#ifndef DUET_CLUSTER_WAKEUPS_H
#define DUET_CLUSTER_WAKEUPS_H

#include "cluster/suspects.h"

/* A thread is left waiting although another has changed what it waits for. That one should have
 * woken it: its signal went to another waiter, or there was none. */
void wakeups_blame_missed(struct suspects *suspects);

/* A caller may take and give back a resource by two calls. That another thread starts to wait in
 * between is no fault of the caller's: the second callee should wake it. */
void wakeups_blame_callee(struct suspects *suspects);

/* A thread resets a flag after another has set it, and then polls it for ever. */
void wakeups_blame_erased(struct suspects *suspects);

/* A wait has ended with no signal, and the call goes on as if it had one. */
void wakeups_blame_unchecked(struct suspects *suspects);

#endif
