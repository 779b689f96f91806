/* Spin loops. A thread that has twice made the same accesses and seen the same values is parked
 * until one of those values changes. Finite loops look the same, so a parked thread is let burn
 * (run on, with no points) when no other can run, and also by one choice in each execution.
 * A thread that burns to the limit is stuck, which counts as blocked. */
#ifndef DUET_RUNNER_SPIN_H
#define DUET_RUNNER_SPIN_H

#include "runner/engine.h"

enum { SPIN_FILTER_SIZE = 1024, SPIN_VISIT_BITS = 2 };

/* For each hash of a point: the run, and how often the run has come by. */
extern uint32_t spin_visits[SPIN_FILTER_SIZE], spin_epoch;

/* A cheap test that is true from the third time that a thread comes to a point. */
static inline bool spin_suspected(uintptr_t address, uintptr_t pc)
{
    uint32_t *visits =
        &spin_visits[(pc * 7 + address / 4 + trace.thread * 331U) % SPIN_FILTER_SIZE];
    uint32_t count = *visits - spin_epoch;
    if (count == 2)
        return true;
    *visits = spin_epoch + (count < 2 ? count + 1 : 1);
    return false;
}

static inline void spin_begin_run(void)
{
    spin_epoch += bit(SPIN_VISIT_BITS);
}

/* Looks for a loop at a point. True when the thread burns, and the point is to be skipped. */
bool spin_point(uintptr_t address, uintptr_t pc);

/* Those of the parked threads for which nothing has changed. */
unsigned spin_unchanged(unsigned threads);

/* Picks a parked thread to burn. Returns it as a set, which is empty when all are stuck. */
unsigned spin_release(void);

void spin_resume(void);
void spin_end_burn(void);

/* A new call is no part of a loop in the one before it. */
void spin_begin_call(void);

void spin_save(unsigned thread);

/* Forgets which loops have proved endless. */
void spin_forget(void);

#endif
