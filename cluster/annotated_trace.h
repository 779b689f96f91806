/* A failure's trace, annotated with the locks that each thread holds and with names from the debug
 * information. An `index` is that of an event in the trace. */
#ifndef DUET_CLUSTER_ANNOTATED_TRACE_H
#define DUET_CLUSTER_ANNOTATED_TRACE_H

#include "cluster/fields.h"

enum { NO_EVENT = -1 };

enum lock_action { LOCK_NONE, LOCK_TAKES, LOCK_SHARES, LOCK_GIVES };

/* What is known of an event beyond what the worker recorded. */
struct annotation {
    enum lock_action action; /* a lock that the subject builds from atomics counts too */
    bool borrowed; /* its critical section lies within a callee with a lock of its own, as malloc */
    unsigned lender; /* the depth of that callee if it is the subject's, or else 0 */
    bool contends;   /* it is an atomic attempt on such a lock, while another thread has it */
    int holder;      /* the event that took the latest lock which the thread still has */
    int previous;    /* the thread's event before this, in the same call */
    int next;        /* the one after it */
    bool named;      /* `name` has been looked up */
    struct place_name name;
};

struct annotated_trace {
    struct debuginfo *debuginfo;
    const struct api *api;
    const struct failure *failure;
    const struct failure_trace *raw; /* the trace as the worker recorded it */
    struct test *test;
    struct annotation *annotations; /* one for each event */
    struct call_path *paths;        /* one for each stack snapshot */
    struct fields *fields;
};

/* Returns a trace that borrows all three arguments, or NULL when the failure's test does not parse.
 * The caller frees it with trace_free. */
struct annotated_trace *trace_annotate(struct debuginfo *debuginfo, const struct api *api,
                                       const struct failure *failure);
void trace_free(void *trace);

/* Annotates each struct failure in `failures` whose test parses. The caller frees the array, which
 * owns the traces. */
GPtrArray *trace_annotate_all(struct debuginfo *debuginfo, const struct api *api,
                              const GPtrArray *failures);

static inline const struct traced_event *trace_event(const struct annotated_trace *trace, int index)
{
    return &trace->raw->events[index];
}

static inline enum event_kind trace_kind(const struct annotated_trace *trace, int index)
{
    return trace_event(trace, index)->event.kind;
}

static inline int trace_length(const struct annotated_trace *trace)
{
    return (int)trace->raw->event_count;
}

static inline bool trace_is_blocking(const struct annotated_trace *trace)
{
    return trace->raw->kind == KIND_HANG || trace->raw->kind == KIND_DEADLOCK;
}

/* Returns how far a concurrent call got. `call` may be NO_CALL. */
static inline enum call_state trace_call_state(const struct annotated_trace *trace, int call)
{
    return call == NO_CALL ? CALL_NOT_STARTED : trace->raw->states[(int)trace->test->prefix + call];
}

/* Whether the event accesses shared memory, and is not an operation on a lock. */
static inline bool trace_is_data(const struct annotated_trace *trace, int index)
{
    const struct traced_event *event = trace_event(trace, index);
    return event->shared && event->event.kind < EVENT_LOCK &&
           trace->annotations[index].action == LOCK_NONE && !trace->annotations[index].contends;
}

/* Returns the subject's part of the call path of a stack snapshot, which is empty for NO_STACK. The
 * trace owns it. */
const struct call_path *trace_stack_path(const struct annotated_trace *trace, int stack);

static inline const struct call_path *trace_path(const struct annotated_trace *trace, int index)
{
    return trace_stack_path(trace, trace_event(trace, index)->stack);
}

/* Returns the event that gives back the lock which this one takes, in the same call, or NO_EVENT.
 */
int trace_section_end(const struct annotated_trace *trace, int take);

/* Returns the last event that writes where this one does before it, or NO_EVENT. */
int trace_write_before(const struct annotated_trace *trace, int index);

/* Returns how many frames, from the outermost, are the same invocations in both paths. */
unsigned paths_common_depth(const struct call_path *a, const struct call_path *b);

/* Whether two events come from one line by the same calls, as in two rounds of a loop. */
bool trace_same_place(const struct annotated_trace *trace, int a, int b);

/* Returns the event's innermost location that has a line, or else one that has a name. It skips a
 * function that only gets a pointer to the field, such as a library's own atomic load. */
struct location trace_locate(const struct annotated_trace *trace, const struct traced_event *event);

/* Returns the names of the address that the event accesses. */
struct place_name trace_name(const struct annotated_trace *trace, const struct traced_event *event);

/* Whether the event's thread holds the lock at the address `lock`. */
bool trace_holds(const struct annotated_trace *trace, int index, uint64_t lock);

static inline uint64_t trace_race_signature(const struct annotated_trace *trace,
                                            const struct traced_race *race)
{
    return race_signature(trace->raw->events[race->earlier].event.pc,
                          trace->raw->events[race->later].event.pc);
}

/* Whether the failure needs a stronger order in the subject. If only prebuilt code that it calls
 * reads stale values, the subject has shared what that code takes for its own. */
bool trace_needs_order(const struct annotated_trace *trace);

/* Returns the race that has the failure's signature, or else the first race, or else NULL. */
const struct traced_race *trace_race(const struct annotated_trace *trace);

/* Returns the interned name of the function of a concurrent call. */
const char *trace_function(const struct annotated_trace *trace, int call);

#endif
