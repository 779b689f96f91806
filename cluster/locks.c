#include "cluster/locks.h"

#include "model/guards.h"

static bool takes(const struct annotated_trace *trace, int index)
{
    return trace->annotations[index].action == LOCK_TAKES ||
           trace->annotations[index].action == LOCK_SHARES;
}

static uint64_t address_of(const struct annotated_trace *trace, int index)
{
    return trace_event(trace, index)->event.address;
}

static void add_functions(GHashTable *set, const struct call_path *path, unsigned level)
{
    for (; level < path->depth; level++)
        g_hash_table_add(set, (void *)path->frames[level].function);
}

static const char *lock_name(const struct annotated_trace *trace, int operation)
{
    return fields_data(trace_name(trace, trace_event(trace, operation)));
}

static void add_lock(GHashTable *table, const char *key, const char *lock)
{
    if (!g_hash_table_contains(table, key))
        g_hash_table_insert(table, (void *)key, list_new());
    if (!list_has(g_hash_table_lookup(table, key), lock))
        list_add(g_hash_table_lookup(table, key), lock);
}

static void learn_section(struct discipline *discipline, const struct annotated_trace *trace,
                          int take, int give)
{
    const struct call_path *taking = trace_path(trace, take);
    unsigned depth = paths_common_depth(taking, trace_path(trace, give));
    if (!depth || address_of(trace, take) != address_of(trace, give))
        return;
    add_lock(discipline->owners, taking->frames[depth - 1].function, lock_name(trace, take));
    add_lock(discipline->files, taking->frames[depth - 1].file, lock_name(trace, take));
    add_functions(discipline->wrappers, taking, depth);
    if (debuginfo_is_internal(trace->debuginfo, taking->frames[depth - 1].function))
        g_hash_table_add(discipline->inner, (void *)lock_name(trace, take));
}

static void learn(struct discipline *discipline, GHashTable *written,
                  const struct annotated_trace *trace)
{
    for (int i = 0; i < trace_length(trace); i++) {
        int take = trace->annotations[i].holder;
        const struct traced_event *event = trace_event(trace, i);
        if (trace_is_data(trace, i) && event_writes(event->event.kind) &&
            event->event.kind != EVENT_FREE && event->stack >= 0)
            g_hash_table_add(written, (void *)trace_name(trace, event).place);
        if (take == NO_EVENT || !trace_path(trace, i)->depth || !trace_path(trace, take)->depth)
            continue;
        if (trace->annotations[i].action == LOCK_GIVES)
            learn_section(discipline, trace, take, i);
        if (trace->annotations[i].action != LOCK_NONE)
            continue;
        unsigned depth = paths_common_depth(trace_path(trace, i), trace_path(trace, take));
        add_functions(discipline->called, trace_path(trace, i), depth);
        if (!(trace_event(trace, take)->event.flags & EVENT_RECURSIVE))
            add_functions(discipline->helpers, trace_path(trace, i), depth);
        const char *field = trace_name(trace, event).place;
        if (field)
            add_lock(discipline->guarded, field, lock_name(trace, take));
    }
}

static int is_absent(void *field, void *unused, void *set)
{
    (void)unused;
    return !g_hash_table_contains(set, field);
}

struct discipline *discipline_learn(const GPtrArray *traces)
{
    struct discipline *discipline = g_new(struct discipline, 1);
    GDestroyNotify free_list = (GDestroyNotify)g_ptr_array_unref;
    *discipline = (struct discipline){.guarded = g_hash_table_new_full(NULL, NULL, NULL, free_list),
                                      .owners = g_hash_table_new_full(NULL, NULL, NULL, free_list),
                                      .files = g_hash_table_new_full(NULL, NULL, NULL, free_list),
                                      .wrappers = g_hash_table_new(NULL, NULL),
                                      .inner = g_hash_table_new(NULL, NULL),
                                      .called = g_hash_table_new(NULL, NULL),
                                      .helpers = g_hash_table_new(NULL, NULL)};
    g_autoptr(GHashTable) written = g_hash_table_new(NULL, NULL);
    FOR_EACH (const struct annotated_trace, trace, traces)
        learn(discipline, written, trace);
    g_hash_table_foreach_remove(discipline->guarded, is_absent, written);
    return discipline;
}

void discipline_free(struct discipline *discipline)
{
    g_hash_table_unref(discipline->guarded);
    g_hash_table_unref(discipline->called);
    g_hash_table_unref(discipline->inner);
    g_hash_table_unref(discipline->helpers);
    g_hash_table_unref(discipline->owners);
    g_hash_table_unref(discipline->files);
    g_hash_table_unref(discipline->wrappers);
    g_free(discipline);
}

static const GPtrArray *guards_of(const struct discipline *discipline,
                                  const struct annotated_trace *trace, int index)
{
    return g_hash_table_lookup(discipline->guarded,
                               trace_name(trace, trace_event(trace, index)).place);
}

bool discipline_guards(const struct discipline *discipline, const struct annotated_trace *trace,
                       int operation, int index)
{
    const GPtrArray *locks = guards_of(discipline, trace, index);
    return locks && list_has(locks, lock_name(trace, operation));
}

static bool share_lock(const GPtrArray *taken, const GPtrArray *locks)
{
    for (unsigned i = 0; taken && locks && i < taken->len; i++)
        if (list_has(locks, list_at(taken, i)))
            return true;
    return false;
}

bool discipline_locks_for(const struct discipline *discipline, const struct annotated_trace *trace,
                          const char *function, int index)
{
    const GPtrArray *taken = g_hash_table_lookup(discipline->owners, function),
                    *locks = guards_of(discipline, trace, index);
    return share_lock(taken, locks) || (taken && !locks);
}

bool discipline_locks_in(const struct discipline *discipline, const struct annotated_trace *trace,
                         const char *file, int index)
{
    return share_lock(g_hash_table_lookup(discipline->files, file),
                      guards_of(discipline, trace, index));
}

bool discipline_locks_outside(const struct discipline *discipline,
                              const struct annotated_trace *trace, int index)
{
    const GPtrArray *locks = guards_of(discipline, trace, index);
    for (unsigned i = 0; locks && i < locks->len; i++)
        if (g_hash_table_contains(discipline->inner, list_at(locks, i)))
            return false;
    return locks;
}

/* By a wide convention, the name of a function says if its caller must hold the lock. */
bool discipline_is_helper(const struct discipline *discipline, const char *function)
{
    return g_hash_table_contains(discipline->helpers, function) ||
           g_regex_match_simple("_(locked|unlocked|no_?lock)_*$", function, 0, 0);
}

/* A borrowed lock bounds only the stretches that it protects. */
static bool bounds_stretch(const struct annotation *annotation, bool borrowed)
{
    return annotation->action != LOCK_NONE && (borrowed || !annotation->borrowed);
}

struct stretch locks_stretch(const struct annotated_trace *trace, int index)
{
    const struct annotation *annotations = trace->annotations;
    int take = annotations[index].holder;
    bool borrowed = annotations[index].borrowed || (take != NO_EVENT && annotations[take].borrowed);
    struct stretch stretch = {index, index, annotations[index].previous, index};
    while (stretch.start != NO_EVENT && !bounds_stretch(&annotations[stretch.start], borrowed)) {
        stretch.first = stretch.start;
        stretch.start = annotations[stretch.start].previous;
    }
    while (stretch.end != NO_EVENT && !bounds_stretch(&annotations[stretch.end], borrowed)) {
        stretch.last = stretch.end;
        stretch.end = annotations[stretch.end].next;
    }
    return stretch;
}

bool locks_is_plain(const struct annotated_trace *trace, int index)
{
    const struct event *event = &trace_event(trace, index)->event;
    return trace->annotations[index].action == LOCK_NONE && !trace->annotations[index].contends &&
           !(event->address & TRACE_ABSTRACT) && guards_is_data(event->kind, event->pc);
}

enum protection locks_protection(const struct annotated_trace *trace, int index)
{
    int take = trace->annotations[index].holder;
    bool reads_under_lock = take != NO_EVENT && !event_writes(trace_kind(trace, index));
    for (; take != NO_EVENT; take = trace->annotations[take].holder)
        if (trace->annotations[take].action == LOCK_TAKES &&
            trace_holds(trace, index, address_of(trace, take)))
            return PROTECTION_EXCLUSIVE;
    return reads_under_lock || !locks_is_plain(trace, index) ? PROTECTION_SHARED : PROTECTION_NONE;
}

static bool excludes(const struct annotated_trace *trace, int writer, int other)
{
    for (int take = trace->annotations[writer].holder; take != NO_EVENT;
         take = trace->annotations[take].holder)
        if (trace->annotations[take].action == LOCK_TAKES &&
            trace_holds(trace, writer, address_of(trace, take)) &&
            trace_holds(trace, other, address_of(trace, take)))
            return true;
    return false;
}

bool locks_exclude(const struct annotated_trace *trace, int a, int b)
{
    return excludes(trace, a, b) || excludes(trace, b, a);
}

/* The runner's own list of races will not do, since it is short and leaves prebuilt code out. */
bool locks_race(const struct annotated_trace *trace, int earlier, int later)
{
    if (!locks_is_plain(trace, earlier) && !locks_is_plain(trace, later))
        return false;
    g_autoptr(GHashTable) released = g_hash_table_new(NULL, NULL);
    for (int i = earlier + 1; i < later; i++) {
        const struct event *event = &trace_event(trace, i)->event;
        if (locks_is_plain(trace, i) || event->kind == EVENT_TRY_FAILED)
            continue;
        if (event->thread == trace_event(trace, earlier)->event.thread &&
            event->kind != EVENT_LOAD && !takes(trace, i))
            g_hash_table_add(released, GSIZE_TO_POINTER(event->address));
        else if (event->thread == trace_event(trace, later)->event.thread &&
                 event->kind != EVENT_STORE && trace->annotations[i].action != LOCK_GIVES &&
                 g_hash_table_contains(released, GSIZE_TO_POINTER(event->address)))
            return false;
    }
    return true;
}

bool locks_span(const struct annotated_trace *trace, int from, int to)
{
    for (int take = trace->annotations[to].holder; take != NO_EVENT;
         take = trace->annotations[take].holder)
        if (take < from && trace_holds(trace, to, address_of(trace, take)))
            return true;
    return false;
}

int locks_last_held(const struct annotated_trace *trace, unsigned thread, uint64_t lock)
{
    g_autoptr(GArray) held = g_array_new(false, false, sizeof(int));
    for (int i = 0; i < trace_length(trace); i++) {
        if (trace_event(trace, i)->event.thread != thread || (lock && address_of(trace, i) != lock))
            continue;
        if (takes(trace, i))
            g_array_append_val(held, i);
        for (unsigned at = held->len; trace->annotations[i].action == LOCK_GIVES && at-- > 0;) {
            if (address_of(trace, g_array_index(held, int, at)) == address_of(trace, i)) {
                g_array_remove_index(held, at);
                break;
            }
        }
    }
    return held->len ? g_array_index(held, int, held->len - 1) : NO_EVENT;
}
