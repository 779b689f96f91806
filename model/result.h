/* The one type of answer that the runner, the oracle and a replay give. Nothing may turn "unknown"
 * or "not runnable" into "pass". */
#ifndef DUET_MODEL_RESULT_H
#define DUET_MODEL_RESULT_H

#include <stdbool.h>

enum result_state { RESULT_PASS, RESULT_FAIL, RESULT_UNKNOWN, RESULT_NOT_RUNNABLE };

/* The ways in which an execution can fail, the most harmful first. */
enum kind {
    KIND_USE_AFTER_FREE,
    KIND_DOUBLE_FREE,
    KIND_HEAP_OVERFLOW,
    KIND_UNINITIALISED,
    KIND_CRASH,
    KIND_DEADLOCK,
    KIND_HANG,
    KIND_WRONG_RESULT,
    KIND_LOCK_MISUSE,
    KIND_LEAK,
    KIND_DATA_RACE,
};

enum { KIND_COUNT = KIND_DATA_RACE + 1 };

/* Returns the kinds of a set that show harm. A data race alone does not. */
static inline unsigned harmful_kinds(unsigned kinds)
{
    return kinds & ~(1U << KIND_DATA_RACE);
}

/* Why a result is unknown, or why a test is not runnable. */
enum reason {
    REASON_NONE,
    REASON_BUDGET,          /* an execution did not end within its budget */
    REASON_NO_SERIAL_ORDER, /* no serial order could be compared with the outcome */
    REASON_UNMODELLED,      /* the subject did something that duet does not model */
    REASON_ABANDONED,       /* the scheduler gave the execution up */
    REASON_LIMIT,           /* one of duet's tables or buffers is too small */
    REASON_WORKER_DIED,
    REASON_NOT_REPEATED, /* the same schedule gave another outcome, so the snapshot missed state */
    REASON_FORBIDDEN,    /* not runnable: the contract in duet.json rules the test out */
    REASON_MISUSE,       /* not runnable: the calls go wrong even one after another */
    REASON_INVALID,      /* not runnable: the test does not fit the API */
};

enum { REASON_COUNT = REASON_INVALID + 1 };

/* Room for a count of each rule by which the oracle excuses an outcome. */
enum { MAX_RULES = 32 };

struct result {
    enum result_state state;
    union {
        enum kind kind;     /* for RESULT_FAIL */
        enum reason reason; /* for the other states */
    };
};

static inline struct result result_pass(void)
{
    return (struct result){RESULT_PASS, .reason = REASON_NONE};
}

static inline struct result result_fail(enum kind kind)
{
    return (struct result){RESULT_FAIL, .kind = kind};
}

static inline struct result result_unknown(enum reason reason)
{
    return (struct result){RESULT_UNKNOWN, .reason = reason};
}

static inline struct result result_not_runnable(enum reason reason)
{
    return (struct result){RESULT_NOT_RUNNABLE, .reason = reason};
}

static inline bool result_passed(struct result result)
{
    return result.state == RESULT_PASS;
}

static inline bool result_failed(struct result result)
{
    return result.state == RESULT_FAIL;
}

static inline bool result_has_kind(struct result result, enum kind kind)
{
    return result.state == RESULT_FAIL && result.kind == kind;
}

static inline bool result_has_reason(struct result result, enum reason reason)
{
    return result.state != RESULT_FAIL && result.reason == reason;
}

/* Returns the static name that reports use, such as "use-after-free". */
const char *kind_name(enum kind kind);

/* Sets `kind` from its name. Returns false when no kind has that name. */
bool kind_parse(const char *name, enum kind *kind);

#endif
