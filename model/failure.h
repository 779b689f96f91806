/* A confirmed failure, with all that a report needs to know of its execution. */
#ifndef DUET_MODEL_FAILURE_H
#define DUET_MODEL_FAILURE_H

#include "model/outcome.h"
#include "model/result.h"
#include "model/strengthening.h"
#include "model/trace.h"

enum {
    MAX_FRAMES = 32,
    REGISTER_FRAMES = 6,
    KEPT_REGISTERS = 7,
    STACK_EXCERPT = 768,
    MAX_TRACED_EVENTS = 8192,
    MAX_STACKS = 384,
    OUTPUT_TAIL_SIZE = 512,
    MAX_ALTERNATIVES = 4,
    MAX_DIFFERENCES = 4,
    NO_STACK = -1,
};

struct frame {
    code_address pc; /* just after the instruction */
    uint64_t cfa;
};

/* A thread's frames, innermost first, and for the values of variables the top of its stack and the
 * registers that calls preserve. */
struct stack_snapshot {
    uint32_t depth;
    bool lacks_callers; /* it ends with the frame that called libc */
    struct frame frames[MAX_FRAMES];
    uint8_t register_numbers[KEPT_REGISTERS]; /* as DWARF has them */
    uint64_t registers[REGISTER_FRAMES][KEPT_REGISTERS];
    uint64_t stack_start;
    uint32_t stack_size;
    uint8_t stack[STACK_EXCERPT];
};

struct traced_event {
    struct event event; /* its pc is a code_address */
    uint64_t after;     /* the value that it left */
    uint64_t block;     /* the start of its heap block, or 0 */
    int16_t call;       /* among the concurrent calls, or NO_CALL */
    int16_t stack;      /* the index of its stack snapshot, or NO_STACK */
    bool pauses;        /* it is its thread's last event before a preemption */
    bool resumes;       /* it is its thread's first event after one */
    bool on_stack;
    bool own_block; /* its own thread has allocated its block */
    bool shared;    /* it conflicts with an event of another thread */
    bool pending;   /* the execution ended before it could happen */
};

/* What a thread that could not go on was waiting for. */
struct traced_wait {
    bool waits;
    int holder; /* the thread that has the lock, or -1 */
    struct traced_event event;
};

/* A serial order, with the first results in which it differs from a failing execution. */
struct alternative {
    struct order order;
    bool other_background, other_releases; /* it differs in these parts of the outcome */
    uint32_t difference_count;
    struct other_result {
        uint32_t call; /* in the test */
        enum call_state state;
        char result[RESULT_TEXT_SIZE];
    } differences[MAX_DIFFERENCES];
};

/* A failing execution, run again with stack snapshots. A set of calls is a mask over the concurrent
 * calls. */
struct failure_trace {
    enum kind kind;
    char message[MESSAGE_SIZE];
    char output[OUTPUT_TAIL_SIZE + 1]; /* the last that a program has printed */
    unsigned faults;                   /* the set that was injected */
    unsigned preemptions;
    int failing_thread, fatal_event; /* or -1 */
    int first_unlock;                /* the event, when a call unlocks twice, or -1 */
    int16_t failing_stack;
    int16_t made_stack, freed_stack; /* of the block in an error on the heap, or NO_STACK */
    uint64_t biases[MAX_MODULES];
    bool abandons;        /* a callback that the test handed over was never made */
    uint32_t readers;     /* the calls that change nothing when they run alone */
    uint32_t holding;     /* those that returned with a lock held */
    uint32_t unexplained; /* those whose results no serial order gives */

    enum call_state states[MAX_CALLS];
    char results[MAX_CALLS][RESULT_TEXT_SIZE];
    uint64_t variables[MAX_PREFIX]; /* what each call of the prefix made, or 0 */
    bool by_observer;               /* only an observer's result is wrong */
    uint32_t alternative_count;
    struct alternative alternatives[MAX_ALTERNATIVES];

    uint32_t race_count;
    struct traced_race {
        uint32_t earlier, later; /* events */
    } races[MAX_RACES];
    struct traced_wait waits[MAX_THREADS];

    enum memory_model memory; /* the one that it needs */
    uint32_t stale_count;
    struct stale_access stale[MAX_STALE];
    struct strengthening advice; /* changes that remove the failure, if it needs weak memory */

    /* The last events may be those that preempted threads were about to do. */
    uint32_t event_count, stack_count;
    struct traced_event *events;
    struct stack_snapshot *stacks;
};

/* How much search it took one worker to reach a failure. */
struct first_failure {
    uint64_t executions;
    double search_cpu_seconds;
};

/* One failure, which stands for all that have the same signature. It owns nothing that it points
 * to. */
struct failure {
    const char *test, *schedule; /* in their text forms */
    uint64_t signature;          /* tells the causes in one cluster apart */
    uint64_t count, tests;       /* the executions and the tests that it stands for */
    struct first_failure first;
    bool stored;   /* it comes from an earlier run or a verdict */
    bool expected; /* that verdict is `expected` */
    struct failure_trace trace;
};

#endif
