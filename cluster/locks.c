#include "cluster/locks.h"

#include "model/guards.h"

#include <string.h>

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

static void add_name(GHashTable *table, const char *key, const char *name)
{
    if (!g_hash_table_contains(table, key))
        g_hash_table_insert(table, (void *)key, list_new());
    if (!list_has(g_hash_table_lookup(table, key), name))
        list_add(g_hash_table_lookup(table, key), name);
}

/* Returns the interned name of the struct that has the event's field, or else of its variable. */
static const char *type_name(const struct annotated_trace *trace, int index)
{
    const char *field = fields_data(trace_name(trace, trace_event(trace, index)));
    return intern_printf("%.*s", (int)strcspn(field, "."), field);
}

/* Returns the depth of the innermost function that has the whole critical section, or 0. */
static unsigned section_depth(const struct annotated_trace *trace, int take, int give)
{
    return give == NO_EVENT ? 0
                            : paths_common_depth(trace_path(trace, take), trace_path(trace, give));
}

static void learn_section(struct discipline *discipline, const struct annotated_trace *trace,
                          int take, int give)
{
    const struct call_path *taking = trace_path(trace, take);
    unsigned depth = section_depth(trace, take, give);
    if (!depth || address_of(trace, take) != address_of(trace, give))
        return;
    add_name(discipline->owners, taking->frames[depth - 1].function, lock_name(trace, take));
    add_name(discipline->files, taking->frames[depth - 1].file, lock_name(trace, take));
    void *lock = (void *)lock_name(trace, take);
    g_hash_table_insert(discipline->depths, lock,
                        GUINT_TO_POINTER(MAX(depth, GPOINTER_TO_UINT(g_hash_table_lookup(
                                                        discipline->depths, lock)))));
    add_functions(discipline->wrappers, taking, depth);
    if (depth > 1 && debuginfo_is_internal(trace->debuginfo, taking->frames[depth - 1].function))
        g_hash_table_add(discipline->inner, lock);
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
        bool relies =
            !(trace_event(trace, take)->event.flags & EVENT_RECURSIVE) && !event->own_block;
        for (; relies && depth < trace_path(trace, i)->depth; depth++)
            add_name(discipline->helpers, trace_path(trace, i)->frames[depth].function,
                     type_name(trace, i));
        const char *field = trace_name(trace, event).place;
        if (field)
            add_name(discipline->guarded, field, lock_name(trace, take));
    }
}

/* Returns the function that has the whole critical section which the event starts, or NULL. */
static const char *section_owner(const struct annotated_trace *trace, int take)
{
    unsigned depth =
        takes(trace, take) ? section_depth(trace, take, trace_section_end(trace, take)) : 0;
    return depth ? trace_path(trace, take)->frames[depth - 1].function : NULL;
}

/* Notes each function that holds a lock of its own while its caller holds another kind of lock. */
static void find_lenders(GHashTable *lenders, const struct annotated_trace *trace)
{
    for (int i = 0; i < trace_length(trace); i++) {
        int outer = trace->annotations[i].holder;
        if (outer != NO_EVENT && section_owner(trace, i) && trace_path(trace, outer)->depth &&
            lock_name(trace, i) != lock_name(trace, outer) &&
            section_depth(trace, i, trace_section_end(trace, i)) > section_depth(trace, outer, i))
            g_hash_table_add(lenders, (void *)section_owner(trace, i));
    }
}

static void mark_borrowed(GHashTable *lenders, const struct annotated_trace *trace)
{
    for (int take = 0; take < trace_length(trace); take++) {
        if (trace->annotations[take].borrowed ||
            !g_hash_table_contains(lenders, section_owner(trace, take)))
            continue;
        int give = trace_section_end(trace, take);
        trace->annotations[take].borrowed = trace->annotations[give].borrowed = true;
        trace->annotations[take].lender = trace->annotations[give].lender =
            section_depth(trace, take, give);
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
                                      .helpers = g_hash_table_new_full(NULL, NULL, NULL, free_list),
                                      .depths = g_hash_table_new(NULL, NULL)};
    g_autoptr(GHashTable) written = g_hash_table_new(NULL, NULL),
                          lenders = g_hash_table_new(NULL, NULL);
    FOR_EACH (const struct annotated_trace, trace, traces) {
        learn(discipline, written, trace);
        find_lenders(lenders, trace);
    }
    FOR_EACH (const struct annotated_trace, trace, traces)
        mark_borrowed(lenders, trace);
    g_hash_table_foreach_remove(discipline->guarded, is_absent, written);
    return discipline;
}

void discipline_free(struct discipline *discipline)
{
    g_hash_table_unref(discipline->guarded);
    g_hash_table_unref(discipline->called);
    g_hash_table_unref(discipline->inner);
    g_hash_table_unref(discipline->helpers);
    g_hash_table_unref(discipline->depths);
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
        if (g_hash_table_contains(discipline->inner, g_intern_string(list_at(locks, i))))
            return false;
    return locks;
}

unsigned discipline_deepest(const struct discipline *discipline,
                            const struct annotated_trace *trace, int index)
{
    const GPtrArray *locks = guards_of(discipline, trace, index);
    unsigned depth = 0;
    for (unsigned i = 0; locks && i < locks->len; i++)
        depth = MAX(depth, GPOINTER_TO_UINT(g_hash_table_lookup(
                               discipline->depths, g_intern_string(list_at(locks, i)))));
    return depth;
}

/* By a wide convention, the name of a function says if its caller must hold the lock. */
bool discipline_is_helper(const struct discipline *discipline, const struct annotated_trace *trace,
                          const char *function, int index)
{
    const GPtrArray *types = g_hash_table_lookup(discipline->helpers, function);
    return (types && list_has(types, type_name(trace, index))) ||
           g_regex_match_simple("_(locked|unlocked|no_?lock)_*$", function, 0, 0);
}

/* A borrowed lock bounds only the stretches that it protects, and those of its own function. */
static bool bounds_stretch(const struct annotated_trace *trace, int at, int index)
{
    const struct annotation *operation = &trace->annotations[at], *own = &trace->annotations[index];
    if (operation->action == LOCK_NONE)
        return false;
    return !operation->borrowed || own->borrowed ||
           (own->holder != NO_EVENT && trace->annotations[own->holder].borrowed) ||
           (operation->lender && section_depth(trace, at, index) >= operation->lender);
}

struct stretch locks_stretch(const struct annotated_trace *trace, int index)
{
    const struct annotation *annotations = trace->annotations;
    struct stretch stretch = {index, index, annotations[index].previous, index,
                              annotations[index].holder};
    while (stretch.start != NO_EVENT && !bounds_stretch(trace, stretch.start, index)) {
        stretch.first = stretch.start;
        stretch.start = annotations[stretch.start].previous;
    }
    while (stretch.end != NO_EVENT && !bounds_stretch(trace, stretch.end, index)) {
        stretch.last = stretch.end;
        stretch.end = annotations[stretch.end].next;
    }
    return stretch;
}

int locks_next(const struct annotated_trace *trace, struct stretch stretch, int at)
{
    for (at = at == NO_EVENT ? stretch.first : trace->annotations[at].next;
         at != NO_EVENT && at <= stretch.last; at = trace->annotations[at].next)
        if (trace->annotations[at].holder == stretch.holder && !trace->annotations[at].borrowed)
            return at;
    return NO_EVENT;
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
