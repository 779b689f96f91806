/* Makes one call of a test on the current fiber: builds its arguments and takes its result. */
#ifndef DUET_RUNNER_CALLS_H
#define DUET_RUNNER_CALLS_H

#include "model/facts.h"
#include "model/narrative.h"
#include "model/stubs.h"
#include "runner/trace.h"

extern struct subject {
    const struct api *api;
    const struct duet_stubs *stubs;
    const struct test *test;
    struct variable variables[MAX_CALLS];
    struct held {
        uint32_t count;
        uintptr_t pointers[MAX_ARITY]; /* that the call gave back, which are no leaks */
    } held[MAX_CALLS];
    struct facts *facts;             /* by function */
    bool denied;                     /* a call has met the sandbox's limit on writing */
    char (*texts)[RESULT_TEXT_SIZE]; /* when set, each result is also put into words here */
} subject;

/* What all calls of a function have in common, in one cache line. Sets of parameters are masks. */
struct layout {
    _Alignas(64) const struct function *function;
    const struct param *params;
    duet_word (*stub)(const duet_word *arguments);
    uint32_t count;
    uint16_t words; /* a literal or a variable is passed as it is, from the slot of that number */
    uint16_t outs, consumed;
};

/* Heap blocks that duet makes for the subject: for a call's arguments, or in a callback. */
enum { OWNER_CALLBACK = UINT16_MAX };

static inline uint16_t owner_of(uint32_t call, uint32_t param)
{
    return (uint16_t)(1 + call * (MAX_ARITY + 1) + param);
}

/* `subject` has its API and its stubs. */
void calls_start(void);
void calls_make(uint32_t index, struct result *result);

/* Zeroed memory on the subject's heap. */
void *calls_storage(size_t size, uint16_t owner);

/* Whether a concurrent call has the address for a scalar that it gives back. */
bool calls_own(uintptr_t address);

/* A scalar in memory, as a word. */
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
