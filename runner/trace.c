#include "runner/trace.h"

#include "base/memory.h"
#include "runner/engine.h"

struct trace trace;

void trace_start(void)
{
    /* A step may overshoot the capacity by a checkpoint's worth. */
    size_t capacity = TRACE_CAPACITY + 4 * (size_t)TRACE_CHECKPOINT;
    trace.events = memory_reserve(capacity * sizeof *trace.events);
    trace.marks = memory_reserve(capacity * sizeof *trace.marks);
    trace.steps = memory_reserve(capacity * sizeof *trace.steps);
    trace_clear();
}

void trace_check_heap(const struct event *event)
{
    enum kind kind = heap_check(event->address, event->size);
    const char *verb = event->kind >= EVENT_LOCK   ? "uses a lock"
                       : event_writes(event->kind) ? "writes"
                                                   : "reads";
    if (kind == KIND_USE_AFTER_FREE)
        engine_fail(kind, "%s in a freed block of %u bytes", verb, heap_find(event->address)->size);
    if (kind == KIND_HEAP_OVERFLOW)
        engine_fail(kind, "%s outside any heap block", verb);
}
