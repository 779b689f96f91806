/* Makes one call of a test on the current fiber: builds its arguments and takes its result. */
#ifndef DUET_RUNNER_CALLS_CALLS_H
#define DUET_RUNNER_CALLS_CALLS_H

#include "runner/fiber/trace.h"

/* What all calls of a function have in common, in one cache line. Sets of parameters are masks. */
struct layout {
    _Alignas(64) const struct function *function;
    const struct param *params;
    duet_word (*stub)(const duet_word *arguments);
    uint32_t count;
    uint16_t words; /* those whose argument is passed as it is, from the slot of the same number */
    uint16_t outs, consumed;
};

/* A heap block that duet makes for the subject has an owner: a call's parameter, or a callback. */
enum { OWNER_CALLBACK = UINT16_MAX };

static inline uint16_t owner_of(uint32_t call, uint32_t param)
{
    return (uint16_t)(1 + call * (MAX_ARITY + 1) + param);
}

/* Prepares for calls. The runtime must have the subject's API and stubs. */
void calls_start(void);

/* Makes the test's call number `index`, and writes its result and its variable. */
void calls_make(uint32_t index, struct call_result *result);

/* Returns zeroed memory on the subject's heap. It ends the run when the heap is full. */
void *calls_storage(size_t size, uint16_t owner);

/* Whether the address is in a scalar out-parameter of a concurrent call. */
bool calls_is_out_slot(uintptr_t address);

/* Reads a scalar from memory, and returns it as a word. */
static inline uint64_t calls_load(const struct type *type, const void *address)
{
    if (type->size != sizeof(uint32_t))
        return type_fit(type, trace_peek((uintptr_t)address, MIN(type->size, sizeof(uint64_t))));
    union {
        uint32_t bits;
        float real;
    } narrow;
    memcpy(&narrow, address, sizeof narrow);
    return type->kind == TYPE_FLOAT ? real_to_word(narrow.real) : type_fit(type, narrow.bits);
}

#endif
