/* What the models of functions on strings and blocks of memory share. */
#ifndef DUET_RUNNER_MEMORY_STRING_OPERATION_H
#define DUET_RUNNER_MEMORY_STRING_OPERATION_H

#include "runner/fiber/model.h"
#include "runner/loader/libc.h"
#include "runner/memory/hooks.h"

/* An operation has one scheduling point at most for each place. Its accesses come after the first,
 * since their sizes may depend on the memory. Only a call by libc can have two places. */
struct operation {
    unsigned point;
    uintptr_t pc, place;
};

static inline struct operation begin(const void *address, uintptr_t pc)
{
    uintptr_t place = libc_place(pc, (uintptr_t)address);
    return (struct operation){place ? engine_site(address, place) : 0, pc, place};
}

static inline void accesses(struct operation operation, enum event_kind kind, const void *address,
                            size_t size)
{
    uintptr_t place = libc_place(operation.pc, (uintptr_t)address);
    if (place && place == operation.place)
        trace_access(kind, operation.point, address, size, place);
    else if (place)
        hooks_access(kind, address, size, place);
}

static inline void reads(struct operation operation, const void *address, size_t size)
{
    accesses(operation, EVENT_READ, address, size);
}

static inline void writes(struct operation operation, void *address, size_t size)
{
    accesses(operation, EVENT_WRITE, address, size);
}

static inline size_t read_string(struct operation operation, const char *text, size_t limit)
{
    size_t length = strnlen(text, limit);
    reads(operation, text, MIN(length + 1, limit));
    return length;
}

#endif
