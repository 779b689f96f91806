/* Detects spin loops. A thread that has twice made the same accesses and seen the same values is
 * parked until one of those values changes.
 *
 * A finite loop looks the same as an endless one. So a thread may also spin to completion: it runs
 * on, with no scheduling points, until the loop ends. That happens when no other thread can run,
 * and once in each execution if the scheduler chooses it. A thread whose loop repeats exactly, or
 * outlasts a long budget of its own, is stuck, which counts as blocked. A recursion is not: it goes
 * on until the stack overflows. */
#ifndef DUET_RUNNER_FIBER_SPIN_H
#define DUET_RUNNER_FIBER_SPIN_H

#include "runner/fiber/engine.h"

enum { SPIN_VISIT_BITS = 2 };

/* Counts a visit to a scheduling point, at this depth of the thread's stack. Returns true from the
 * third such visit in this call. */
__attribute__((always_inline)) static inline bool spin_suspected(const struct thread *self,
                                                                 uintptr_t address, uintptr_t pc)
{
    struct spin_filter *filter = &runtime.spin_filter;
    uintptr_t place = pc + (address << 8) + (((uintptr_t)stack_pointer() + self->calls) << 24);
    uint32_t *visits = &filter->visits[place * 0x9e3779b97f4a7c15U >> (64 - SPIN_FILTER_BITS)];
    uint32_t count = *visits - filter->epoch;
    if (count == 2)
        return true;
    *visits = filter->epoch + (count < 2 ? count + 1 : 1);
    return false;
}

static inline void spin_begin_run(void)
{
    runtime.spin_filter.epoch += bit(SPIN_VISIT_BITS);
}

/* Looks for a loop at a scheduling point, and may park the thread. Returns true when the thread is
 * spinning to completion, so that the caller must skip the point. */
bool spin_point(uintptr_t address, uintptr_t pc);

/* Returns those of the parked threads whose loops would still read the same values. */
thread_set spin_unchanged(thread_set threads);

/* Picks a parked thread to spin to completion. Returns it as a set, which is empty when all are
 * stuck. */
thread_set spin_release(void);

/* Unparks the current thread, which has just been scheduled. */
void spin_resume(void);

/* Charges work to the spin to completion that is under way. Returns false when it has ended that
 * instead, because the thread has long left the loop. */
bool spin_spend(uint64_t work);

/* Gives the thread that was spinning to completion its scheduling points back. */
void spin_end_completion(void);

/* Notes the start of a call, so that its events are not taken for a loop of the call before it,
 * and so that it may wait as long as that one. */
void spin_begin_call(void);

/* Saves a background thread's loop in the journal. */
void spin_save(unsigned thread);

/* Forgets which loops have proved endless. */
void spin_forget(void);

/* From now on, a loop that has been endless before is still spun for the whole budget. */
void spin_distrust(void);

#endif
