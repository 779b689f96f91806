#include "cluster/turns.h"

/* Returns a turn with the place of `code`, or with no file if only duet has that code. */
static struct turn place_of(struct debuginfo *debuginfo, code_address code)
{
    Dwfl_Module *module = debuginfo_module(debuginfo, code);
    struct location location = debuginfo_locate(debuginfo, code);
    bool is_prebuilt = code_module(code) != 0;
    if (!module || (!is_prebuilt && (!location.line || debuginfo_is_stub(location.function))))
        return (struct turn){0};
    g_autofree char *name = g_path_get_basename(
        is_prebuilt ? dwfl_module_info(module, NULL, NULL, NULL, NULL, NULL, NULL, NULL)
                    : location.file);
    return (struct turn){.file = g_intern_string(name),
                         .line = is_prebuilt ? 0 : location.line,
                         .offset = is_prebuilt ? code_offset(code) : 0};
}

/* A call of a model may log several events, and counts once. */
static unsigned count_executions(const struct annotated_trace *trace, int index)
{
    const struct event *wanted = &trace_event(trace, index)->event;
    unsigned count = 0;
    for (int i = 0; i <= index; i++) {
        const struct event *event = &trace_event(trace, i)->event;
        count += event->thread == wanted->thread && event->pc == wanted->pc &&
                 event->kind == wanted->kind;
    }
    return count;
}

static struct turn turn_ending_at(const struct annotated_trace *trace, int last)
{
    const struct event *before = &trace_event(trace, last)->event;
    struct turn turn = {0};
    for (int i = last + 1; i < trace_length(trace) && !turn.file; i++) {
        const struct event *next = &trace_event(trace, i)->event;
        if (next->thread != before->thread)
            continue;
        turn = place_of(trace->debuginfo, next->pc);
        turn.count = turn.file ? count_executions(trace, i) : 0;
        turn.splits_instruction = next->pc == before->pc && next->flags & EVENT_MACHINE &&
                                  !event_writes(before->kind) && event_writes(next->kind);
    }
    turn.thread = before->thread;
    return turn;
}

void turns_fill(struct finding *finding, const struct annotated_trace *trace)
{
    for (int i = 0; i < trace_length(trace) && !trace_event(trace, i)->pending; i++) {
        unsigned thread = trace_event(trace, i)->event.thread;
        if (thread && (i + 1 == trace_length(trace) || trace_event(trace, i + 1)->pending ||
                       trace_event(trace, i + 1)->event.thread != thread))
            *APPEND(finding->turns, struct turn) = turn_ending_at(trace, i);
    }
}
