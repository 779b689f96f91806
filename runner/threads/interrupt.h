/* Signals and cancellation: what one thread can make another do. A thread looks for them just
 * before each scheduling point, and they end its waits. */
#ifndef DUET_RUNNER_THREADS_INTERRUPT_H
#define DUET_RUNNER_THREADS_INTERRUPT_H

#include "runner/fiber/model.h"

enum interrupt { INTERRUPT_SIGNAL = 1, INTERRUPT_CANCEL = 2, INTERRUPT_ANY = 3 };

struct interrupts {
    uint32_t requests;         /* a count, on which the events are */
    uint64_t pending, blocked; /* sets of signals */
    bool is_cancelled, defers_cancel, cancels_at_once;
};

/* Returns a thread's state. The second first saves it in the journal. */
const struct interrupts *interrupts_of(unsigned thread);
struct interrupts *interrupts_edit(unsigned thread);

/* Gives a new thread its state, from the current one. */
void interrupts_start(unsigned thread);

/* Logs a request that the caller has just made of a thread, and ends that thread's wait if need be.
 */
void interrupt_request(unsigned thread, uintptr_t pc);

/* Logs a look at the current thread's requests, and returns the kinds that it would act on. */
unsigned interrupt_look(uintptr_t pc);

/* Acts on those that are due now. The engine calls it. */
void interrupt_handle(uintptr_t pc);

/* Runs the handlers of the signals that are due. Returns whether all of them ask for a restart. */
bool signal_deliver(uintptr_t pc);

/* The slow path of cancel_point. */
void cancel_if_due(uintptr_t pc);

/* Ends the thread if it has been cancelled. */
static inline void cancel_point(uintptr_t pc)
{
    if (UNLIKELY(runtime.engine.has_interrupts))
        cancel_if_due(pc);
}

/* Lets these kinds end the thread's next wait. Returns false if one is due already, and then the
 * thread must not join a queue. */
static inline bool interrupt_accept(unsigned kinds, uintptr_t pc)
{
    struct thread *self = runtime.engine.current;
    if (!UNLIKELY(runtime.engine.has_interrupts))
        return true;
    self->accepts = (uint8_t)kinds;
    self->interrupted = interrupt_look(pc) & kinds;
    return !self->interrupted;
}

/* Follows that wait, and returns whether an interrupt has ended it. */
static inline bool interrupt_came(void)
{
    struct thread *self = runtime.engine.current;
    bool came = self->interrupted;
    self->accepts = 0;
    self->interrupted = false;
    return came;
}

/* Does queue_sleep, and acts on any interrupt. Returns false if one has cut the sleep short. */
bool interrupt_sleep(int64_t deadline, uintptr_t pc);

#endif
