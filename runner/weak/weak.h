/* Weak memory. An access is stale if it reads a store that is not the newest at its location, or
 * takes a place before the newest. The scheduler decides, among what the memory model allows.
 *
 * Code in which every access is seq_cst pays nothing. In other code, the graph is brought up to
 * date only for an access to what another thread has written.
 */
#ifndef DUET_RUNNER_WEAK_WEAK_H
#define DUET_RUNNER_WEAK_WEAK_H

#include "runner/fiber/engine.h"

/* An access that is about to happen. A compare-and-swap is an EVENT_UPDATE with `expected`. */
struct weak_access {
    enum event_kind kind;
    unsigned flags, failure_flags;
    const void *address, *expected;
    size_t size;
    uintptr_t pc;
};

/* The slow paths of the next two. */
void weak_clear(void);
void weak_finish(void);

/* Starts an execution under a model. `probes` is the set of weaker models for which it is to find
 * out whether they would allow more. */
static inline void weak_begin(enum memory_model model, unsigned probes)
{
    runtime.engine.schedule.memory = model;
    runtime.weak.probes = probes;
    runtime.weak.order_limit = model != MEMORY_SC || probes ? __ATOMIC_SEQ_CST : 0;
    if (UNLIKELY(runtime.weak.engaged))
        weak_clear();
}

/* Ends it, after its history is complete. If an access was stale, this puts happens-before in place
 * of real time there. */
static inline void weak_conclude(void)
{
    runtime.weak.order_limit = 0;
    if (UNLIKELY(runtime.weak.engaged))
        weak_finish();
}

/* Whether weak_choose is to be called for an atomic operation with this C11 order. */
static inline bool weak_watches(int order)
{
    return UNLIKELY(order < runtime.weak.order_limit);
}

/* Follows the scheduling point of an access. Returns NULL if it acts on the newest store, and then
 * the caller logs it and does it as usual. Otherwise it is logged, and the caller does it on the
 * returned copy of the location. */
void *weak_choose(const struct weak_access *access);

/* Logs a load or store that the subject's own instruction does next, after its scheduling point. If
 * a load is stale, memory holds the older value until the thread's next event or weak_settle. */
void weak_machine_access(enum event_kind kind, unsigned flags, const void *address, size_t size,
                         uintptr_t pc);

/* Puts the newest value back. Call it if runtime.weak.lent is set when a call returns. */
void weak_settle(void);

#endif
