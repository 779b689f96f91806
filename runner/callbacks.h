/* The functions that tests give to the subject. Hashes and comparisons are pure; all others are
 * recorded as part of the outcome. */
#ifndef DUET_RUNNER_CALLBACKS_H
#define DUET_RUNNER_CALLBACKS_H

#include "model/schedule.h"

struct callback_log {
    uint64_t hash;
    uint32_t count;
};

extern struct callbacks {
    struct callback_log made[MAX_THREADS]; /* in each foreground thread's current call */
    uint64_t background, releases;         /* see struct outcome */
} callbacks;

#endif
