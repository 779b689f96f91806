#include "fix/patch/evidence.h"

enum { MAX_CONSULTED = 16 };

static const char *key_of(const char *file, unsigned line)
{
    return intern_printf("%s:%u", file, line);
}

static void add_function(struct evidence *evidence, struct location location)
{
    FOR_EACH (const struct location, known, evidence->functions)
        if (known->function == location.function)
            return;
    if (location.line)
        *APPEND(evidence->functions, struct location) = location;
}

static void add_deeds(struct evidence *evidence, const struct call_path *path, unsigned deeds)
{
    for (unsigned i = 0; i < path->depth && deeds; i++) {
        const char *key = key_of(path->frames[i].file, path->frames[i].line);
        unsigned known = GPOINTER_TO_UINT(g_hash_table_lookup(evidence->deeds, key));
        g_hash_table_insert(evidence->deeds, (void *)key, GUINT_TO_POINTER(known | deeds));
        add_function(evidence, path->frames[i]);
    }
}

static unsigned deeds_of(const struct annotated_trace *trace, int index)
{
    enum lock_action action = trace->annotations[index].action;
    enum event_kind kind = trace_event(trace, index)->event.kind;
    if (action != LOCK_NONE)
        return action == LOCK_GIVES ? LINE_UNLOCKS : LINE_LOCKS;
    if (kind == EVENT_WAIT)
        return LINE_WAITS;
    return trace_event(trace, index)->shared || kind == EVENT_SIGNAL ? LINE_SHARES_DATA : 0;
}

static bool is_first_use(const struct annotated_trace *trace, int index, const char *variable)
{
    for (int at = trace->annotations[index].previous; at != NO_EVENT;
         at = trace->annotations[at].previous)
        if (trace_is_data(trace, at) &&
            trace_name(trace, trace_event(trace, at)).variable == variable)
            return false;
    return true;
}

/* A variable that a call reads first carries something from one call to the next. */
static void note_statics(const struct annotated_trace *trace, GPtrArray *written, GPtrArray *read)
{
    for (int i = 0; i < trace_length(trace); i++) {
        const struct traced_event *event = trace_event(trace, i);
        const char *variable = trace_is_data(trace, i) ? trace_name(trace, event).variable : NULL;
        GPtrArray *list = event->event.kind == EVENT_WRITE ? written : read;
        if (variable && !list_has(list, variable) && is_first_use(trace, i, variable))
            list_add(list, variable);
    }
}

struct evidence evidence_gather(const struct finding *finding, const struct advice *advice)
{
    struct evidence evidence = {
        finding, advice,    g_hash_table_new(NULL, NULL), g_ptr_array_new_with_free_func(g_free),
        0,       list_new()};
    g_autoptr(GPtrArray) written = list_new(), read = list_new();
    struct location blamed = finding->location;
    add_deeds(&evidence, &(struct call_path){1, &blamed}, LINE_SHARES_DATA);
    for (unsigned i = 0; i < advice->regions.list->len; i++)
        add_function(&evidence, g_array_index(advice->regions.list, struct region, i).first);
    evidence.blamed = evidence.functions->len;
    for (unsigned i = 0; i < MIN(advice->traces->len, MAX_CONSULTED); i++) {
        const struct annotated_trace *trace = advice->traces->pdata[i];
        for (int at = 0; at < trace_length(trace); at++)
            add_deeds(&evidence, trace_path(trace, at), deeds_of(trace, at));
        for (const struct traced_wait *wait = trace->raw->waits;
             wait < trace->raw->waits + MAX_THREADS; wait++)
            if (wait->waits)
                add_deeds(&evidence, trace_stack_path(trace, wait->event.stack),
                          wait->holder >= 0 ? LINE_LOCKS : LINE_WAITS);
        note_statics(trace, written, read);
    }
    FOR_EACH (const char, variable, written)
        if (!list_has(read, variable))
            list_add(evidence.scratch, variable);
    return evidence;
}

void evidence_clear(struct evidence *evidence)
{
    g_hash_table_unref(evidence->deeds);
    g_ptr_array_unref(evidence->functions);
    g_ptr_array_unref(evidence->scratch);
}

unsigned evidence_deeds(const struct evidence *evidence, const struct source *source,
                        const struct statement *statement)
{
    unsigned deeds = 0;
    for (unsigned line = statement->line; line <= statement->last_line; line++)
        deeds |= GPOINTER_TO_UINT(g_hash_table_lookup(evidence->deeds, key_of(source->path, line)));
    return deeds;
}

const struct region *evidence_region(const struct evidence *evidence, const struct routine *routine)
{
    const GArray *regions = evidence->advice->regions.list;
    for (unsigned i = 0; i < regions->len; i++)
        if (g_array_index(regions, struct region, i).first.function == routine->name)
            return &g_array_index(regions, struct region, i);
    return NULL;
}
