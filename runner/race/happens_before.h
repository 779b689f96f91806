/* The happens-before order of C11, kept as vector clocks while an execution runs.
 *
 * The time of an event is the run's origin plus TICK for each event before it. Each run starts
 * later than the last one ended, so whatever an earlier run left in a clock orders nothing, and no
 * table has to be cleared. An epoch is a time plus the id of a thread (FastTrack: Flanagan and
 * Freund, PLDI 2009). */
#ifndef DUET_RUNNER_RACE_HAPPENS_BEFORE_H
#define DUET_RUNNER_RACE_HAPPENS_BEFORE_H

#include "runner/runtime.h"

/* No thread comes after an epoch of NO_THREAD in the current run. */
enum { TICK = 2 * MAX_THREADS, NO_THREAD = MAX_THREADS };

/* Reserves the memory of the clocks. */
void happens_before_start(void);

/* Starts a run, after one whose events were so many. Returns true when time has started again from
 * zero, so that the caller must forget its epochs. */
bool happens_before_begin(uint32_t last_length);

/* Gives a thread its clock for this run, unless it has one. */
void happens_before_add_thread(unsigned id);

/* Takes back what the running thread has released from this event on. */
void happens_before_rewind(uint32_t length);

/* The slow paths of the functions below. */
struct sync *happens_before_find(uintptr_t address);
void happens_before_fence(const struct event *event);
void happens_before_acquire_rarely(const struct event *event, struct sync *sync);

static inline int32_t event_time(uint32_t index)
{
    return runtime.happens_before.origin + (int32_t)index * TICK;
}

static inline int32_t time_after_event(const struct event *event)
{
    return event_time((uint32_t)(event + 1 - runtime.execution.trace.events));
}

static inline bool comes_after(const struct thread_clocks *own, int32_t epoch)
{
    return epoch < own->times[(uint32_t)epoch % TICK];
}

/* Stacks and the heap's regions lie whole megabytes apart, so those bits are mixed in. */
static inline uintptr_t address_spread(uintptr_t address)
{
    return address + (address >> 20) * 0x4f1b8;
}

static inline uint32_t *sync_cache_at(uintptr_t address)
{
    return &runtime.happens_before.sync_cache[address_spread(address) / 4 % SYNC_CACHE_SIZE];
}

static inline struct sync *sync_at(uintptr_t address)
{
    struct sync *sync =
        (struct sync *)((char *)runtime.happens_before.syncs + *sync_cache_at(address));
    return UNLIKELY(sync->address != address) ? happens_before_find(address) : sync;
}

/* Readers of an rwlock release to a clock of their own, which only writers acquire. */
static inline uintptr_t readers_key(uintptr_t address)
{
    return address + 2;
}

/* These two do the halves of an event of the running thread that is neither plain nor a fence. */
__attribute__((always_inline)) static inline void happens_before_acquire(const struct event *event,
                                                                         enum event_kind kind,
                                                                         unsigned flags,
                                                                         struct sync *sync)
{
    struct thread_clocks *own = runtime.happens_before.running;
    if (flags & EVENT_ACQUIRES)
        clock_join(&own->clock, &sync->released, runtime.happens_before.width);
    else if (kind == EVENT_LOAD || kind == EVENT_UPDATE)
        clock_join(&own->observed, &sync->released, runtime.happens_before.width);
    if (kind >= EVENT_LOCK &&
        UNLIKELY((flags & (EVENT_TRIED | EVENT_AFTER_READERS)) || kind == EVENT_TRY_FAILED))
        happens_before_acquire_rarely(event, sync);
}

/* A store by another thread ends a release sequence; an update continues it. */
__attribute__((always_inline)) static inline void happens_before_release(const struct event *event,
                                                                         enum event_kind kind,
                                                                         unsigned flags,
                                                                         struct sync *sync)
{
    struct thread_clocks *own = runtime.happens_before.running;
    unsigned width = runtime.happens_before.width;
    if (kind == EVENT_LOAD)
        return;
    if (kind == EVENT_STORE && sync->writer != runtime.log.thread)
        clock_fill(&sync->released, 0, width);
    if (kind == EVENT_READ_UNLOCK)
        sync = sync_at(readers_key(event->address));
    if (kind == EVENT_STORE || (flags & EVENT_RELEASES))
        sync->writer = runtime.log.thread;
    if (flags & EVENT_RELEASES) {
        int32_t now = time_after_event(event);
        clock_join_until(&sync->released, &own->clock, now, width);
        own->epoch = now + runtime.log.thread;
    } else if (kind == EVENT_STORE || kind == EVENT_UPDATE) {
        clock_join(&sync->released, &own->fenced, width);
    }
}

#endif
