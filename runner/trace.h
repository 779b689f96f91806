/* The log of one execution: its events, and the steps between scheduling points. */
#ifndef DUET_RUNNER_TRACE_H
#define DUET_RUNNER_TRACE_H

#include "base/bits.h"
#include "model/event.h"
#include "runner/heap.h"

#include <string.h>

enum {
    TRACE_CAPACITY = 1 << 18,
    TRACE_CHECKPOINT = 1024, /* events after which a thread meets a point, whatever it does */
    NO_DECISION = UINT16_MAX,
};

enum step_flag {
    STEP_BEGINS_CALL = 1,
    STEP_ENDS_CALL = 2,
    STEP_STARTS_THREAD = 4,
    STEP_PREEMPTS = 8, /* it takes over from a thread that was under way, and could go on */
};

/* What one thread does from one scheduling point to the next. */
struct step {
    uint32_t event, mark; /* its first */
    uint16_t decision;    /* that chose it */
    uint8_t thread;
    uint8_t flags;
};

/* Sees each event as it is logged, each that a thread may stop before, and NULL at a failure. */
typedef void (*trace_watcher)(const struct event *event, bool blocked);

extern struct trace {
    struct event *next;
    struct event *limit; /* plain accesses take the slow path from here on */
    uint16_t thread;
    uint32_t mark_count, step_count;
    struct event *events, *checkpoint;
    uint32_t *marks; /* the events that scheduling can see: all but plain accesses off points */
    struct step *steps;
    trace_watcher watcher;
    bool wrapped; /* the oldest events are gone */
} trace;

void trace_start(void);

/* Ends the execution if the event, which has been logged, is an error on the heap. */
void trace_check_heap(const struct event *event);

static inline uint32_t trace_length(void)
{
    return (uint32_t)(trace.next - trace.events);
}

static inline void trace_clear(void)
{
    trace.next = trace.events;
    trace.mark_count = trace.step_count = 0;
}

static inline uint64_t trace_peek(uintptr_t address, size_t size)
{
    uint64_t value = 0;
    if (size <= sizeof value)
        memcpy(&value, (const void *)address, size);
    return value;
}

/* Logs an event. The value comes last, because reading it may crash. */
static inline struct event *trace_append(enum event_kind kind, unsigned flags, uintptr_t address,
                                         size_t size, uintptr_t pc)
{
    struct event *event = trace.next++;
    *event = (struct event){
        address,        0,           pc, (uint32_t)MIN(size, UINT32_MAX), (uint8_t)kind,
        (uint8_t)flags, trace.thread};
    return event;
}

/* Logs an event that is not checked against the heap, and has no value. */
__attribute__((always_inline)) static inline struct event *
trace_unchecked(enum event_kind kind, unsigned flags, uintptr_t address, size_t size, uintptr_t pc)
{
    if (!event_is_plain(kind) || (flags & EVENT_POINT))
        trace.marks[trace.mark_count++] = trace_length();
    struct event *event = trace_append(kind, flags, address, size, pc);
    if (UNLIKELY(trace.watcher))
        trace.watcher(event, false);
    return event;
}

/* The key 0 conflicts with nothing. */
static inline void trace_abstract(enum event_kind kind, unsigned flags, uintptr_t key, uintptr_t pc)
{
    trace_unchecked(kind, flags, key | TRACE_ABSTRACT, key ? 1 : 0, pc);
}

/* Logs and checks an access to memory, before it happens. */
__attribute__((always_inline)) static inline void trace_access(enum event_kind kind, unsigned flags,
                                                               const volatile void *pointer,
                                                               size_t size, uintptr_t pc)
{
    uintptr_t address = (uintptr_t)pointer;
    struct event *event = trace_unchecked(kind, flags, address, size, pc);
    if (UNLIKELY(heap_suspects(address, size)))
        trace_check_heap(event);
    event->value = trace_peek(address, size);
}

#endif
