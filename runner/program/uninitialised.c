/* malloc fills a block with a pattern, and a function its frame. So only a read that sees the
 * pattern needs a closer look. */
#include "runner/program/uninitialised.h"

#include "runner/fiber/engine.h"
#include "runner/memory/allocation.h"
#include "runner/program/frames.h"

enum { MAX_LOGGED_BLOCK = 4096, MAX_INQUIRIES = 64, COPY_DISTANCE = 1 };

static bool is_logged(const struct block *block)
{
    return !block->of_system && block->size <= MAX_LOGGED_BLOCK;
}

void uninitialised_note_block(const struct block *block, uintptr_t pc)
{
    if (is_logged(block))
        trace_unchecked(EVENT_WRITE, engine_site((const void *)block->start, pc), block->start,
                        block->size, pc);
}

/* An update does not count, since an exchange may serve as a store. No hook sees a parameter get
 * its value, and a short one may well equal the pattern. */
static bool sees_pattern(const struct event *event, uint64_t value)
{
    uint64_t pattern = UINT64_MAX / UINT8_MAX * UNINITIALISED_BYTE;
    return (uint8_t)value == UNINITIALISED_BYTE && event->size - 1 < sizeof pattern &&
           value == pattern >> (64 - 8 * event->size) &&
           (heap_holds(event->address) ||
            (engine_stacks_hold(event->address) && event->size >= sizeof(int))) &&
           (event->kind == EVENT_READ || event->kind == EVENT_LOAD);
}

/* C lets a program copy a struct that is not yet filled in, and setting a bit-field reads the bits
 * around it. Both have a write of the same size beside the read. */
static bool is_copied(const struct trace *trace, uint32_t index)
{
    const struct event *read = &trace->events[index];
    for (uint32_t at = index - MIN(index, COPY_DISTANCE);
         at <= index + COPY_DISTANCE && at < trace->event_count; at++) {
        const struct event *write = &trace->events[at];
        if (read->kind == EVENT_READ && write->kind == EVENT_WRITE &&
            write->thread == read->thread && write->size == read->size &&
            (at > index || !events_overlap(write, read)))
            return true;
    }
    return false;
}

/* Prebuilt code reads whole words past what it needs. */
static bool is_flaw(const struct trace *trace, uint32_t index, uint32_t source_end)
{
    const struct event *read = &trace->events[index];
    const struct block *block = heap_find(read->address);
    uint32_t first = !block ? frames_start(read->address, index) : block->of_system ? NO_FRAME : 0;
    if (first == NO_FRAME || (read->flags & EVENT_MACHINE) ||
        code_module(modules_encode(read->pc)) != 0 || is_copied(trace, index))
        return false;
    unsigned writes = 0;
    for (const struct event *event = trace->events + first; event < trace->events + source_end;
         event++)
        writes += event_writes(event->kind) && events_overlap(event, read);
    return writes == (block && is_logged(block));
}

bool uninitialised_find_flaw(const struct trace *trace, struct flaw *flaw)
{
    *flaw = (struct flaw){KIND_UNINITIALISED, 0, "reads memory that nothing has written"};
    for (const struct stale_access *stale = trace->stale; stale < trace->stale + trace->stale_count;
         stale++) {
        flaw->event = stale->event;
        if (sees_pattern(&trace->events[stale->event], stale->value) &&
            is_flaw(trace, stale->event, stale->newer))
            return true;
    }
    for (uint32_t i = 0, inquiries = 0; i < trace->event_count && inquiries < MAX_INQUIRIES; i++) {
        if (!sees_pattern(&trace->events[i], trace->events[i].value))
            continue;
        flaw->event = i;
        inquiries++;
        if (is_flaw(trace, i, i))
            return true;
    }
    return false;
}
