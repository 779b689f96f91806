/* Executions of the current test that can be run again. */
#ifndef DUET_SEARCH_RECORDING_H
#define DUET_SEARCH_RECORDING_H

#include "oracle/oracle.h"
#include "search/context.h"

struct replayable {
    struct recording recording; /* what the oracle sees; it is first, so that pointers convert */
    struct plan plan;
    const struct decision *decisions;
    uint32_t length;
    const struct repair *repair; /* to apply after each replay, or NULL */
    bool walked;
    struct state state; /* once it is walked */
};

/* Every recording that search/ gives the oracle is part of a struct replayable. */
static inline struct replayable *replayable_of(const struct recording *recording)
{
    return (struct replayable *)recording;
}

/* Records the execution that has just run. Its decisions are copied to `store`. */
void replayable_make(struct replayable *replayable, const struct test *test,
                     const struct plan *plan, const struct execution *execution,
                     struct decision *store);

/* Brings the subject to the state in which the execution left it. Returns the new execution. */
const struct execution *replayable_run(const struct replayable *replayable,
                                       const struct test *test);

/* Records that state, when the subject is in it already. */
void replayable_note_state(struct replayable *replayable, const struct test *test);

/* Returns that state. It runs the execution only if the state is not recorded yet. */
struct state replayable_state(struct replayable *replayable, const struct test *test);

#endif
