/* Makes one call of a test on the current fiber: builds its arguments and takes its result. */
#ifndef DUET_RUNNER_CALLS_H
#define DUET_RUNNER_CALLS_H

#include "model/facts.h"
#include "model/narrative.h"
#include "model/stubs.h"
#include "runner/heap.h"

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

/* Heap blocks that duet makes for the subject: for a call's arguments, or in a callback. */
enum { OWNER_CALLBACK = UINT16_MAX };

static inline uint16_t owner_of(uint32_t call, uint32_t param)
{
    return (uint16_t)(1 + call * (MAX_ARITY + 1) + param);
}

void calls_start(void);
void calls_make(uint32_t index, struct result *result);

/* Zeroed memory on the subject's heap. */
void *calls_storage(size_t size, uint16_t owner);

/* Whether a concurrent call has the address for a scalar that it gives back. */
bool calls_own(uintptr_t address);

/* Between a word and a scalar in memory. */
uint64_t calls_load(const struct type *type, const void *address);

#endif
