/* Runs calls one at a time, and saves and restores the state that a test's prefix leaves. */
#ifndef DUET_RUNNER_SEQUENTIAL_H
#define DUET_RUNNER_SEQUENTIAL_H

#include "runner/execution.h"

enum { SEQUENTIAL_BUDGET = 1 << 22, OBSERVER_BUDGET = 1 << 17 };
enum {
    MAX_COMPARISONS = 48,
    MAX_TEXT_COMPARISONS = 16,
    COMPARED_TEXT_SIZE = 48,
    COVERAGE_SIZE = 1 << 16
};

struct comparison {
    uint64_t left, right;
    uint8_t size;
    bool constant; /* the left operand is a constant */
};

/* A comparison of a string that the caller may have passed with one of the subject's. */
struct text_comparison {
    char argument[COMPARED_TEXT_SIZE], constant[COMPARED_TEXT_SIZE];
};

struct coverage {
    uint64_t path; /* a hash of the set of blocks and comparison outcomes */
    uint32_t blocks;
    bool novel; /* it has a block or an outcome that no call had before */
    uint32_t comparison_count;
    struct comparison comparisons[MAX_COMPARISONS];
    uint32_t text_count; /* of all; `texts` holds a sample of them */
    struct text_comparison texts[MAX_TEXT_COMPARISONS];
};

enum call_end {
    CALL_END_CLEAN,
    CALL_END_SKIPPED, /* an object that it needs is not there */
    CALL_END_BLOCKED,
    CALL_END_HOLDS_LOCK,
    CALL_END_BROKEN, /* the ending says how */
};

struct call_run {
    enum call_end end;
    struct call_result result;
    const struct ending *ending;
    struct trace trace;
    uint64_t work;             /* what it used of its budget */
    int locks_held;            /* the locks that it took, less those that it released */
    const char *lacking;       /* a system call that failed since it has no model, or "" */
    bool background_callbacks; /* one of the subject's own threads made a callback meanwhile */
    bool has_threads;          /* one of those threads was alive */
    bool unlocked_twice;       /* it ended because it did that */
    struct inputs inputs;      /* all that were read since the last runner_execute began */
};

/* A call of a prefix may keep a lock that a later one releases, as in a transaction. Adds the run
 * to the count of such locks, and returns whether the prefix may go on. */
static inline bool call_run_goes_on(const struct call_run *run, int *locks_held)
{
    *locks_held = *locks_held + run->locks_held > 0 ? *locks_held + run->locks_held : 0;
    return run->end == CALL_END_CLEAN || run->end == CALL_END_HOLDS_LOCK;
}

/* Returns to the state before any call. */
void runner_reset(void);

/* Runs the test's call number `index` on thread 0, in the current state. It records into `coverage`
 * unless that is NULL. The result is valid until the next run. */
const struct call_run *runner_call(const struct test *test, uint32_t index,
                                   struct coverage *coverage, uint64_t budget);

/* Whether the address is private to its thread, or in a block that the last call has made. */
bool runner_is_calls_own(uintptr_t address);

/* Lets the subject's own threads run until none can. Returns how that ended. */
const struct ending *runner_await_idle(uint64_t budget);

/* Takes a snapshot of the current state, in which a test's prefix has run. */
void runner_save_prefix(void);

/* Resets, runs the test's prefix and saves it. Returns false when a call does not end cleanly. */
bool runner_prepare(const struct test *test);

/* Returns to the saved state. `test` has the prefix that led to it, in case it must run again. */
void runner_rewind(void);

#endif
