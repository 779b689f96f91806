/* What an execution shows through the API, and the ways in which it can fail. */
#ifndef DUET_MODEL_OUTCOME_H
#define DUET_MODEL_OUTCOME_H

#include "model/test.h"

/* The most harmful first. */
enum kind {
    KIND_USE_AFTER_FREE,
    KIND_DOUBLE_FREE,
    KIND_HEAP_OVERFLOW,
    KIND_CRASH,
    KIND_DEADLOCK,
    KIND_HANG,
    KIND_WRONG_RESULT,
    KIND_LOCK_MISUSE,
    KIND_LEAK,
    KIND_DATA_RACE,
    KIND_COUNT
};

const char *kind_name(enum kind kind);
/* KIND_COUNT when there is none of that name. */
enum kind kind_named(const char *name);

enum call_state {
    CALL_NOT_STARTED,
    CALL_UNFINISHED,
    CALL_RETURNED,
    CALL_SKIPPED, /* it needed an object that an earlier call did not give */
};

enum { MAX_VALUES = 24, UNWRITTEN_BYTE = 0xa5 };

/* The return value first, then out-parameters and callbacks. The masks are sets of values. */
struct result {
    enum call_state state;
    uint32_t count;
    uint32_t unwritten;
    uint32_t unreadable; /* a borrowed string that had been freed */
    uint32_t bytewise;   /* part of a buffer: only the bytes that were written count */
    uint32_t fresh;      /* pointers to nothing that the test knows, numbered as they appear */
    uint64_t values[MAX_VALUES];
};

/* Sets of calls are masks over the concurrent calls. */
struct outcome {
    struct result results[MAX_CONCURRENT];
    uint16_t preceding[MAX_CONCURRENT]; /* the calls that returned before each one began */
    uint64_t background;                /* the callbacks on the subject's threads, as a multiset */
    uint64_t releases;                  /* how often each item was released, four bits for each */
};

/* A serial order: each call starts when the one before it has returned or blocked. */
struct order {
    uint8_t count;
    uint8_t calls[MAX_CONCURRENT];
    uint8_t faults[MAX_CONCURRENT]; /* by call: the visible faults that it may meet */
};

#endif
