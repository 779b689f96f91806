/* Logs the events of the current run in the runtime's trace. */
#ifndef DUET_RUNNER_FIBER_TRACE_H
#define DUET_RUNNER_FIBER_TRACE_H

#include "base/bits.h"
#include "runner/race/races.h"

#include <string.h>

/* Reserves the memory of the trace. */
void trace_start(void);

/* Ends the execution if the event, which has been logged, is an error on the heap. */
void trace_check_heap(const struct event *event);

/* Returns the trace that is being written. Its event_count is set only when the run ends. */
static inline struct trace *trace_current(void)
{
    return &runtime.execution.trace;
}

static inline uint32_t trace_length(void)
{
    return (uint32_t)(runtime.log.next - trace_current()->events);
}

static inline void trace_clear(void)
{
    runtime.log.next = trace_current()->events;
    runtime.log.step = trace_current()->steps - 1;
    trace_current()->visible_count = trace_current()->step_count = 0;
}

static inline uint64_t peek_exactly(uintptr_t address, size_t size)
{
    uint64_t value = 0;
    memcpy(&value, (const void *)address, size);
    return value;
}

/* Returns the value in memory, or 0 when it is wider than 8 bytes. A copy is slow unless its size
 * is a constant. */
static inline uint64_t trace_peek(uintptr_t address, size_t size)
{
    if (size >= 8)
        return size == 8 ? peek_exactly(address, 8) : 0;
    if (size >= 4)
        return peek_exactly(address, 4) | peek_exactly(address + size - 4, 4) << 8 * (size - 4);
    if (size >= 2)
        return peek_exactly(address, 2) | peek_exactly(address + size - 2, 2) << 8 * (size - 2);
    return size ? peek_exactly(address, 1) : 0;
}

/* Logs an event and returns it. The caller reads the value afterwards, since that may crash. */
static inline struct event *trace_append(enum event_kind kind, unsigned flags, uintptr_t address,
                                         size_t size, uintptr_t pc)
{
    struct event *event = runtime.log.next++;
    event->address = address;
    event->value = 0;
    event->pc = pc;
    /* The last four members are stored as one word. */
    uint64_t rest = MIN(size, UINT32_MAX) | (uint64_t)kind << 32 | (uint64_t)flags << 40 |
                    (uint64_t)runtime.log.thread << 48;
    memcpy((char *)event + offsetof(struct event, size), &rest, sizeof rest);
    return event;
}

/* Logs an event, and shows it to the watcher, which may change its flags. */
__attribute__((always_inline)) static inline struct event *
trace_log(enum event_kind kind, unsigned *flags, uintptr_t address, size_t size, uintptr_t pc)
{
    if (!event_is_plain(kind) || (*flags & EVENT_POINT))
        trace_current()->visible[trace_current()->visible_count++] = trace_length();
    struct event *event = trace_append(kind, *flags, address, size, pc);
    if (UNLIKELY(runtime.log.watcher)) {
        runtime.log.watcher(event, false);
        *flags = event->flags;
    }
    return event;
}

/* Logs an event that is not checked against the heap, and has no value. */
__attribute__((always_inline)) static inline struct event *
trace_unchecked(enum event_kind kind, unsigned flags, uintptr_t address, size_t size, uintptr_t pc)
{
    struct event *event = trace_log(kind, &flags, address, size, pc);
    if (event_is_plain(kind) || !runtime.races.active)
        return event;
    if (kind >= EVENT_FENCE)
        races_fence(event);
    else
        races_synchronise(event, kind, flags, address, size, sync_at(address));
    return event;
}

/* Logs an event on something that is not memory, named by `key`. The key 0 conflicts with
 * nothing. */
static inline void trace_abstract(enum event_kind kind, unsigned flags, uintptr_t key, uintptr_t pc)
{
    trace_unchecked(kind, flags, key | TRACE_ABSTRACT, key ? 1 : 0, pc);
}

/* A quick test: when it returns false, trace_check_heap would pass. */
static inline bool heap_suspects(uintptr_t address, size_t size)
{
    if (address - HEAP_BASE < HEAP_SIZE)
        return address % HEAP_GRANULE + size > *heap_shadow(address);
    return heap_holds(address) &&
           (address < runtime.heap.checked.start || address + size > runtime.heap.checked.end);
}

/* Checks an access that has been logged against the heap, and notes its value. */
__attribute__((always_inline)) static inline void trace_check(struct event *event,
                                                              uintptr_t address, size_t size)
{
    if (UNLIKELY(heap_suspects(address, size)))
        trace_check_heap(event);
    event->value = trace_peek(address, size);
}

/* Logs and checks an access to memory, before it happens. */
__attribute__((always_inline)) static inline void trace_access(enum event_kind kind, unsigned flags,
                                                               const volatile void *pointer,
                                                               size_t size, uintptr_t pc)
{
    uintptr_t address = (uintptr_t)pointer;
    trace_check(trace_unchecked(kind, flags, address, size, pc), address, size);
}

#endif
