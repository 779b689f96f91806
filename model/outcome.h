/* What an execution shows through the API. */
#ifndef DUET_MODEL_OUTCOME_H
#define DUET_MODEL_OUTCOME_H

#include "model/test.h"

enum call_state {
    CALL_NOT_STARTED,
    CALL_UNFINISHED,
    CALL_RETURNED,
    CALL_SKIPPED, /* it needed an object that an earlier call did not give */
};

enum { MAX_VALUES = 31, UNWRITTEN_BYTE = 0xa5, RESULT_TEXT_SIZE = 120, NO_CALL = -1 };

/* What one call gave back: its return value, then its out-parameters and callbacks. Each mask
 * has a bit for each value. */
struct call_result {
    enum call_state state;
    uint32_t count;
    uint32_t unwritten;
    uint32_t unreadable; /* a borrowed string that had been freed */
    uint32_t bytewise;   /* part of a buffer: only the bytes that were written count */
    uint32_t fresh;      /* pointers to nothing that the test knows, numbered as they appear */
    uint64_t questions;  /* a hash of its calls of the callbacks that return an answer */
    uint64_t values[MAX_VALUES];
};

/* The results of the concurrent calls. A set of calls is a mask over their indexes. */
struct outcome {
    struct call_result results[MAX_CONCURRENT];
    /* The calls that returned before each one began: in real time, or in an execution with a stale
     * access by happens-before. */
    uint16_t preceding[MAX_CONCURRENT];
    uint64_t background; /* the callbacks on the subject's threads, as a multiset */
    uint64_t releases;   /* how often each item was released, four bits for each */
};

enum { LOGGED_CLOCK_READS = 4 };

/* The first times that each concurrent call saw, and the time at the end, in nanoseconds. */
struct clock_log {
    uint8_t counts[MAX_CONCURRENT];
    int64_t end;
    int64_t times[MAX_CONCURRENT][LOGGED_CLOCK_READS];
};

/* A serial order: each call starts when the one before it has returned or blocked. The members
 * after `calls` give it the conditions of the concurrent execution that it is to explain. */
struct order {
    uint8_t count;
    uint8_t calls[MAX_CONCURRENT];
    uint8_t faults[MAX_CONCURRENT]; /* by call: the visible faults that it may meet */
    bool timers;                    /* deadlines may pass on the subject's own threads */
    uint32_t split;                 /* the calls in whose callbacks the next calls may run */
    uint64_t allocation;            /* see failed_allocation in struct history */
    bool fails_only_there;          /* no other allocation may fail */
    struct clock_log clock;         /* all zero leaves the clock alone */
};

#endif
