/* Finds the calls of a trace that were not atomic. A window is two accesses of one call such that
 * another thread conflicts with the first after it, and with the second before it. That is the
 * cycle by which Velodrome assigns blame (Flanagan, Freund and Yi, PLDI 2008). */
#ifndef DUET_CLUSTER_WINDOWS_H
#define DUET_CLUSTER_WINDOWS_H

#include "cluster/locks.h"

/* The likeliest to do harm comes first. */
enum window_kind {
    WINDOW_LOST_UPDATE, /* the call writes what it has read, and another thread wrote it between */
    WINDOW_STALE_READ,  /* it goes on after another thread has changed what it read */
    WINDOW_EXPOSED,     /* another thread meets what it has written so far */
    WINDOW_FREED,       /* another thread frees what it uses */
    WINDOW_RETRIED,     /* it notices the change, and reads again */
    WINDOW_ONE_WAY,     /* it is preempted, and does not meet the other thread a second time */
};

struct window {
    int opens, closes;
    int intrudes; /* the other thread's event that conflicts with `opens` */
    int precedes; /* the one that conflicts with `closes`; NO_EVENT if the call ends there */
    enum window_kind kind;
    int pause; /* its first event before a preemption, or NO_EVENT if the call merely waited */
};

static inline bool window_preempted(const struct window *window)
{
    return window->pause != NO_EVENT;
}

/* Returns an array of struct window, the likeliest cause of the failure first. */
GArray *windows_find(const struct annotated_trace *trace);

#endif
