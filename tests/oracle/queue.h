/* A source of serial outcomes with no runner behind it: it computes them for a queue of digits. */
#ifndef DUET_TESTS_ORACLE_QUEUE_H
#define DUET_TESTS_ORACLE_QUEUE_H

#include "oracle/oracle.h"

enum queue_function {
    PUSH,   /* appends its digit and returns 1, or returns 0 if its allocation fails */
    POP,    /* removes the first digit and returns it, or returns 0 */
    TAKE,   /* the same, but it waits for a digit */
    SIZE,   /* returns the number of digits */
    DIVIDE, /* crashes when the queue is empty */
    QUEUE_FUNCTIONS
};

enum { BLOCKS = -1 };

/* One concurrent call, and what it gave. */
struct queue_call {
    uint32_t thread;
    enum queue_function function;
    int digit;
    int result;      /* or BLOCKS */
    uint16_t after;  /* the set of calls that returned before it began */
    unsigned faults; /* the set that it met */
    bool keeps_lock, retried;
    uint64_t questions; /* to a callback; a serial call asks none */
};

/* A history of concurrent calls on the queue. */
struct queue_history {
    const char *before, *after;              /* the digits in the queue */
    struct queue_call calls[MAX_CONCURRENT]; /* a thread of 0 ends the list */
    struct result ending, longer;            /* the second with a far larger budget */
    struct inputs inputs;
    bool waits_for_lock;
    bool rearranged; /* it leaves other bytes than a serial order, which no call shows */
    uint32_t leaked;
    bool freed_by_pops; /* the leaked blocks */
};

/* The API and the facts that the oracle gets, and what the source does. */
extern struct queue_setting {
    struct function *functions;
    struct facts facts[QUEUE_FUNCTIONS];
    bool incomplete; /* it never lists all outcomes of an order */
} queue_setting;

/* Returns the oracle, for a test of these calls. It resets the counts of the rules. */
const struct oracle *queue_oracle(const struct queue_history *history);

/* Restores the setting. */
void queue_reset(void);

/* Judges the history. The text is "pass", a kind, "unknown" or "not runnable", and then the names
 * of the rules that were used, in brackets. It is valid until the next call. */
const char *queue_judge(struct queue_history history);

#endif
