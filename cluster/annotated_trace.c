#include "cluster/annotated_trace.h"

#include "model/test_parse.h"

#include <string.h>

#define CALL_STUB "duet_call_" /* with the index of its function; see compile/stubs.c */

/* A lock that is built from atomics is free at 0 and held at 1. With a futex, 2 means held with
 * waiters (Drepper, Futexes Are Tricky). */
enum { WORD_FREE, WORD_HELD, WORD_CONTENDED };

static bool may_take_word(const struct traced_event *event)
{
    return event->event.kind == EVENT_UPDATE && event->event.flags & EVENT_ACQUIRES &&
           event->event.value == WORD_FREE &&
           (event->after == WORD_HELD || event->after == WORD_CONTENDED);
}

/* Returns the next event that changes the word in another way than a waiter does, or NO_EVENT. */
static int find_word_change(const struct annotated_trace *trace, int take)
{
    const struct event *taking = &trace_event(trace, take)->event;
    uint64_t word = trace_event(trace, take)->after;
    for (int i = take + 1; i < trace_length(trace); i++) {
        const struct traced_event *later = trace_event(trace, i);
        if (later->event.address != taking->address || later->pending || later->after == word)
            continue;
        if (later->event.thread == taking->thread || later->after != WORD_CONTENDED)
            return i;
        word = later->after;
    }
    return NO_EVENT;
}

/* Such an update takes a lock if the same call later clears the word. So does one whose call
 * never ends, on a word that is among the `locks` already. */
static void find_word_lock(const struct annotated_trace *trace, int take, GHashTable *locks)
{
    const struct traced_event *taking = trace_event(trace, take);
    void *word = GSIZE_TO_POINTER(taking->event.address);
    int give = find_word_change(trace, take);
    const struct traced_event *giving = give == NO_EVENT ? NULL : trace_event(trace, give);
    if (giving ? giving->event.thread != taking->event.thread || giving->call != taking->call ||
                     giving->after != WORD_FREE
               : !g_hash_table_contains(locks, word) ||
                     trace_call_state(trace, taking->call) == CALL_RETURNED)
        return;
    g_hash_table_add(locks, word);
    trace->annotations[take].action = LOCK_TAKES;
    if (giving)
        trace->annotations[give].action = LOCK_GIVES;
    for (int i = take + 1; i < (giving ? give : trace_length(trace)); i++) {
        const struct event *event = &trace_event(trace, i)->event;
        trace->annotations[i].contends |= event->address == taking->event.address &&
                                          event->thread != taking->event.thread &&
                                          !event_is_plain(event->kind);
    }
}

static void find_lock_actions(const struct annotated_trace *trace)
{
    g_autoptr(GHashTable) locks = g_hash_table_new(NULL, NULL);
    for (int i = 0; i < trace_length(trace); i++) {
        enum event_kind kind = trace_event(trace, i)->event.kind;
        struct annotation *annotation = &trace->annotations[i];
        if (trace_event(trace, i)->pending && trace->raw->failing_thread < 0)
            continue; /* its thread waits for the lock, and has not taken it */
        if (kind == EVENT_LOCK)
            annotation->action = LOCK_TAKES;
        else if (kind == EVENT_READ_LOCK && !(trace_event(trace, i)->event.flags & EVENT_MOMENTARY))
            annotation->action = LOCK_SHARES;
        else if (kind == EVENT_UNLOCK || kind == EVENT_READ_UNLOCK)
            annotation->action = LOCK_GIVES;
        else if (may_take_word(trace_event(trace, i)))
            find_word_lock(trace, i, locks);
    }
}

static bool is_same_lock(const struct annotated_trace *trace, int a, int b)
{
    return trace_event(trace, a)->event.address == trace_event(trace, b)->event.address;
}

int trace_section_end(const struct annotated_trace *trace, int take)
{
    int at = trace->annotations[take].next;
    while (at != NO_EVENT &&
           !(trace->annotations[at].action == LOCK_GIVES && is_same_lock(trace, at, take)))
        at = trace->annotations[at].next;
    return at;
}

/* The lock of an object that the call has made for itself protects nothing from anyone. */
static void forget_private_section(const struct annotated_trace *trace, int take)
{
    const struct traced_event *taking = trace_event(trace, take);
    if (trace->annotations[take].action != LOCK_TAKES || !taking->own_block || taking->shared ||
        trace->raw->kind == KIND_LOCK_MISUSE || trace->raw->kind == KIND_DEADLOCK)
        return;
    int give = trace_section_end(trace, take);
    trace->annotations[take].action = LOCK_NONE;
    if (give != NO_EVENT)
        trace->annotations[give].action = LOCK_NONE;
}

/* Whether the lock that `take` took is given back before `index`. */
static bool given_back(const struct annotated_trace *trace, int take, int index)
{
    for (int at = trace->annotations[index].previous; at > take;
         at = trace->annotations[at].previous)
        if (trace->annotations[at].action == LOCK_GIVES && is_same_lock(trace, at, take))
            return true;
    return false;
}

/* Gives a path that lacks its callers those of the call's latest event in the same function. With
 * no such event, the path is of use only if nothing in the call contradicts it. */
static void complete_path(const struct annotated_trace *trace, int index)
{
    struct call_path *path = (struct call_path *)trace_path(trace, index);
    int at = trace->annotations[index].previous;
    while (at != NO_EVENT && !trace_path(trace, at)->depth)
        at = trace->annotations[at].previous;
    if (at == NO_EVENT || !path->depth)
        return;
    const struct call_path *before = trace_path(trace, at);
    unsigned callers = 0;
    while (callers < before->depth && before->frames[callers].function != path->frames->function)
        callers++;
    path->depth = callers < before->depth ? callers + path->depth : 0;
    if (!path->depth)
        return;
    path->frames = g_renew(struct location, path->frames, path->depth);
    memmove(path->frames + callers, path->frames, (path->depth - callers) * sizeof *path->frames);
    memcpy(path->frames, before->frames, callers * sizeof *path->frames);
}

/* Whether the event is in prebuilt code that a line of the sources calls. */
static bool is_borrowed_code(const struct annotated_trace *trace, int index)
{
    const struct call_path *path = trace_path(trace, index);
    code_address pc = trace_event(trace, index)->event.pc;
    return code_module(pc) && path->depth && path->frames[path->depth - 1].line &&
           path->frames[path->depth - 1].file != debuginfo_locate(trace->debuginfo, pc).file;
}

/* Marks the critical section if it lies within one call from a line of the sources to prebuilt
 * code, or if its lock is a word at a place that is not known, as that of a stream in libc is. */
static void find_borrowed_section(const struct annotated_trace *trace, int take)
{
    const struct call_path *path = trace_path(trace, take);
    const struct event *taking = &trace_event(trace, take)->event;
    bool unknown = !path->depth && taking->kind == EVENT_UPDATE;
    if (!unknown && !is_borrowed_code(trace, take))
        return;
    for (int at = trace->annotations[take].next; at != NO_EVENT; at = trace->annotations[at].next) {
        const struct event *event = &trace_event(trace, at)->event;
        if (trace_path(trace, at)->depth &&
            !(unknown ? code_module(event->pc) || event->pc == taking->pc
                      : code_module(event->pc) && trace_same_place(trace, take, at)))
            return;
        if (trace->annotations[at].action == LOCK_GIVES && event->address == taking->address) {
            trace->annotations[take].borrowed = trace->annotations[at].borrowed = true;
            return;
        }
    }
}

static void link_calls(const struct annotated_trace *trace)
{
    int last[MAX_THREADS];
    memset(last, NO_EVENT, sizeof last);
    for (int i = 0; i < trace_length(trace); i++) {
        const struct traced_event *event = trace_event(trace, i);
        struct annotation *annotation = &trace->annotations[i];
        int previous = last[event->event.thread % MAX_THREADS];
        last[event->event.thread % MAX_THREADS] = i;
        annotation->previous =
            previous != NO_EVENT && trace_event(trace, previous)->call == event->call ? previous
                                                                                      : NO_EVENT;
        annotation->holder = annotation->next = NO_EVENT;
        if (annotation->previous == NO_EVENT)
            continue;
        trace->annotations[previous].next = i;
        if (event->stack >= 0 && (trace->raw->stacks[event->stack].lacks_callers ||
                                  trace->raw->stacks[event->stack].depth == MAX_FRAMES))
            complete_path(trace, i);
    }
}

static void find_holders(const struct annotated_trace *trace)
{
    for (int i = 0; i < trace_length(trace); i++) {
        struct annotation *annotation = &trace->annotations[i];
        int previous = annotation->previous;
        if (previous == NO_EVENT)
            continue;
        enum lock_action before = trace->annotations[previous].action;
        annotation->holder = before == LOCK_TAKES || before == LOCK_SHARES
                                 ? previous
                                 : trace->annotations[previous].holder;
        while (before == LOCK_GIVES && annotation->holder != NO_EVENT &&
               given_back(trace, annotation->holder, i))
            annotation->holder = trace->annotations[annotation->holder].holder;
    }
}

static void annotate(const struct annotated_trace *trace)
{
    find_lock_actions(trace);
    link_calls(trace);
    for (int i = 0; i < trace_length(trace); i++)
        forget_private_section(trace, i);
    find_holders(trace);
    for (int i = 0; i < trace_length(trace); i++)
        if (trace->annotations[i].action == LOCK_TAKES ||
            trace->annotations[i].action == LOCK_SHARES)
            find_borrowed_section(trace, i);
}

struct annotated_trace *trace_annotate(struct debuginfo *debuginfo, const struct api *api,
                                       const struct failure *failure)
{
    char error[MESSAGE_SIZE];
    struct annotated_trace *trace = g_new(struct annotated_trace, 1);
    *trace = (struct annotated_trace){debuginfo,
                                      api,
                                      failure,
                                      &failure->trace,
                                      g_new(struct test, 1),
                                      g_new0(struct annotation, failure->trace.event_count + 1),
                                      g_new0(struct call_path, failure->trace.stack_count + 1),
                                      fields_new(debuginfo, &failure->trace)};
    if (!test_parse(api, failure->test, trace->test, error)) {
        trace_free(trace);
        return NULL;
    }
    annotate(trace);
    return trace;
}

void trace_free(void *data)
{
    struct annotated_trace *trace = data;
    g_free(trace->test);
    g_free(trace->annotations);
    for (uint32_t i = 0; i < trace->raw->stack_count; i++)
        g_free(trace->paths[i].frames);
    g_free(trace->paths);
    fields_free(trace->fields);
    g_free(trace);
}

GPtrArray *trace_annotate_all(struct debuginfo *debuginfo, const struct api *api,
                              const GPtrArray *failures)
{
    GPtrArray *traces = g_ptr_array_new_with_free_func(trace_free);
    FOR_EACH (const struct failure, failure, failures) {
        struct annotated_trace *trace = trace_annotate(debuginfo, api, failure);
        if (trace)
            g_ptr_array_add(traces, trace);
    }
    return traces;
}

/* After a tail call, as of free, only the stub that has called the function is left on the stack.
 */
static void name_tail_caller(const struct annotated_trace *trace, code_address pc,
                             struct call_path *path)
{
    const char *stub = debuginfo_locate(trace->debuginfo, pc).function;
    guint64 index;
    if (!g_str_has_prefix(stub, CALL_STUB) ||
        !g_ascii_string_to_unsigned(stub + strlen(CALL_STUB), 10, 0, trace->api->function_count - 1,
                                    &index, NULL))
        return;
    path->depth = 1;
    path->frames = g_renew(struct location, path->frames, 1);
    path->frames[0] =
        debuginfo_function(trace->debuginfo, g_intern_string(trace->api->functions[index].name));
}

const struct call_path *trace_stack_path(const struct annotated_trace *trace, int stack)
{
    struct call_path *path = &trace->paths[stack < 0 ? (int)trace->raw->stack_count : stack];
    if (stack < 0 || path->frames)
        return path;
    const struct stack_snapshot *snapshot = &trace->raw->stacks[stack];
    *path = debuginfo_path(trace->debuginfo, snapshot, PATH_OF_SUBJECT);
    if (!path->depth && snapshot->depth)
        name_tail_caller(trace, snapshot->frames[0].pc, path);
    return path;
}

unsigned paths_common_depth(const struct call_path *a, const struct call_path *b)
{
    unsigned depth = 0;
    while (depth < MIN(a->depth, b->depth) &&
           a->frames[depth].function == b->frames[depth].function &&
           (!depth || a->frames[depth - 1].line == b->frames[depth - 1].line))
        depth++;
    return depth;
}

bool trace_same_place(const struct annotated_trace *trace, int a, int b)
{
    const struct call_path *first = trace_path(trace, a), *second = trace_path(trace, b);
    if (!first->depth || !second->depth || !first->frames[first->depth - 1].line)
        return trace_event(trace, a)->event.pc == trace_event(trace, b)->event.pc;
    return first->depth == second->depth && paths_common_depth(first, second) == first->depth &&
           first->frames[first->depth - 1].line == second->frames[first->depth - 1].line;
}

struct location trace_locate(const struct annotated_trace *trace, const struct traced_event *event)
{
    const struct call_path *path = trace_stack_path(trace, event->stack);
    const char *user = trace_name(trace, event).user;
    bool reached = !user;
    for (unsigned i = path->depth; i-- > 0;) {
        reached |= path->frames[i].function == user;
        if (reached && path->frames[i].line)
            return path->frames[i];
    }
    return path->depth ? path->frames[path->depth - 1]
                       : debuginfo_locate(trace->debuginfo, event->event.pc);
}

struct place_name trace_name(const struct annotated_trace *trace, const struct traced_event *event)
{
    const struct traced_event *events = trace->raw->events;
    bool listed = event >= events && event < events + trace_length(trace);
    struct annotation unlisted = {0},
                      *annotation = listed ? &trace->annotations[event - events] : &unlisted;
    if (!annotation->named && !(event->event.address & TRACE_ABSTRACT))
        annotation->name = fields_name(trace->fields, event, trace_stack_path(trace, event->stack));
    annotation->named = true;
    return annotation->name;
}

bool trace_holds(const struct annotated_trace *trace, int index, uint64_t lock)
{
    for (int take = trace->annotations[index].holder; take != NO_EVENT;
         take = trace->annotations[take].holder)
        if (trace_event(trace, take)->event.address == lock && !given_back(trace, take, index))
            return true;
    return false;
}

bool trace_needs_order(const struct annotated_trace *trace)
{
    for (uint32_t i = 0; i < trace->raw->stale_count; i++)
        if (!is_borrowed_code(trace, (int)trace->raw->stale[i].event))
            return true;
    return false;
}

const struct traced_race *trace_race(const struct annotated_trace *trace)
{
    const struct failure_trace *raw = trace->raw;
    for (const struct traced_race *race = raw->races; race < raw->races + raw->race_count; race++)
        if (trace_race_signature(trace, race) == trace->failure->signature)
            return race;
    return raw->race_count ? raw->races : NULL;
}

const char *trace_function(const struct annotated_trace *trace, int call)
{
    return g_intern_string(trace->api->functions[test_concurrent(trace->test)[call].function].name);
}

int trace_write_before(const struct annotated_trace *trace, int index)
{
    int at = index - 1;
    while (at >= 0 &&
           !(event_writes(trace_kind(trace, at)) &&
             events_overlap(&trace_event(trace, at)->event, &trace_event(trace, index)->event)))
        at--;
    return at;
}
