#include "runner/fiber/trace.h"

#include "base/memory.h"
#include "runner/fiber/engine.h"
#include "runner/memory/sparse.h"
#include "runner/os/mapping.h"

void trace_start(void)
{
    trace_current()->events = memory_reserve(TRACE_ROOM * sizeof *trace_current()->events);
    trace_current()->visible = memory_reserve(TRACE_ROOM * sizeof *trace_current()->visible);
    trace_current()->steps =
        (struct step *)memory_reserve((1 + TRACE_ROOM) * sizeof(struct step)) + 1;
    trace_clear();
}

void trace_check_heap(const struct event *event)
{
    struct result result = heap_check(event->address, event->size);
    const char *verb = event->kind >= EVENT_LOCK   ? "uses a lock"
                       : event_writes(event->kind) ? "writes"
                                                   : "reads";
    if (result_has_kind(result, KIND_USE_AFTER_FREE))
        engine_fail(result.kind, "%s in a freed block of %zu bytes", verb,
                    heap_find(event->address)->size);
    if (result_has_kind(result, KIND_HEAP_OVERFLOW))
        engine_fail(result.kind, "%s outside any heap block", verb);
    if (mapping_check(event) && event->size && sparse_holds(event->address)) {
        const struct block *block = heap_find(event->address);
        runtime.heap.checked = (struct area){block->start, block->start + block->size};
    }
}
