/* Judges executions of the current test against its serial orders. */
#ifndef DUET_SEARCH_JUDGE_H
#define DUET_SEARCH_JUDGE_H

#include "oracle/oracle.h"
#include "search/serial.h"

/* How many times its budget an execution gets before it counts as a hang. */
enum { HANG_FACTOR = 64 };

struct ruling {
    enum judgement judgement;
    enum kind kind;       /* of a failure */
    enum doubt doubt;     /* of an unknown */
    bool misuse;          /* a serial order fails too, so the whole test is void */
    unsigned unexplained; /* the calls whose results fit no serial order */
};

/* Starts on a test. Returns the work of one serial order, or 0 when the test is a misuse. */
uint64_t judge_begin(void);

/* Runs all the orders. True when one of them does not end well. */
bool judge_is_misuse(void);

/* Judges the execution that has just run. It may run others, and may add observers to the test. */
struct ruling judge_execution(const struct plan *plan, const struct execution *execution,
                              const struct schedule *schedule);

/* The thread that holds the lock which `thread` was left waiting for, or -1. */
int judge_lock_holder(unsigned thread);

#endif
