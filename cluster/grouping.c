/* Each failure starts with its own first suspect, so a cause keeps its name whatever else is found.
 * A group of failures gives its cause up only when other causes explain every one of them. A lone
 * race is a failure that is only a data race. It never explains a harmful one. */
#include "cluster/grouping.h"

#include "cluster/cause.h"

#include <string.h>

struct group {
    const char *key;
    GPtrArray *members; /* of struct blamed; empty once it has given up its cause */
    bool harmful;
    bool pinned; /* it has a failure that is marked expected, which must not cover another cause */
    enum window_kind strength;
    unsigned depth;
    unsigned support; /* the failures of the run that suspect its cause */
};

static const char *key_of(const struct suspect *suspect, bool stale)
{
    return intern_printf("%s %s%s", suspect->function, suspect->field, stale ? " stale" : "");
}

/* Returns the suspect with this key, or NULL. A missing order often shows as a lone race too. */
static const struct suspect *find_suspect(const struct blamed *blamed, const char *key)
{
    FOR_EACH_SUSPECT (suspect, blamed)
        if (key_of(suspect, suspect->stale) == key ||
            (blamed_is_lone_race(blamed) && key_of(suspect, !suspect->stale) == key))
            return suspect;
    return NULL;
}

static const char *use_of(const struct suspect *suspect, const char *field)
{
    return intern_printf("%s %s", suspect->code, field);
}

static bool starts_earlier(const struct suspect *suspect, const struct suspect *other)
{
    return !other || suspect->field_line < other->field_line ||
           (suspect->field_line == other->field_line && strcmp(suspect->field, other->field) < 0);
}

/* Notes the suspect for each field that its code touches, unless one starts earlier. */
static void note_uses(GHashTable *firsts, const struct annotated_trace *trace,
                      struct suspect *suspect)
{
    for (int at = suspect->first; at != NO_EVENT && at <= suspect->last;
         at = trace->annotations[at].next) {
        if (trace_event(trace, at)->stack < 0)
            continue;
        const char *use = use_of(suspect, fields_data(trace_name(trace, trace_event(trace, at))));
        if (starts_earlier(suspect, g_hash_table_lookup(firsts, use)))
            g_hash_table_insert(firsts, (void *)use, suspect);
    }
}

/* Returns the earliest suspect whose code touches this one's field, or NULL. The critical sections
 * around a gap are linked by any data that the lock guards. */
static const struct suspect *find_first_use(GHashTable *firsts, const struct annotated_trace *trace,
                                            const struct discipline *discipline,
                                            const struct suspect *suspect)
{
    const struct suspect *first = g_hash_table_lookup(firsts, use_of(suspect, suspect->field));
    for (int at = suspect->first; suspect->is_gap && at != NO_EVENT && at <= suspect->last;
         at = trace->annotations[at].next) {
        struct place_name name = trace_name(trace, trace_event(trace, at));
        const struct suspect *other =
            g_hash_table_lookup(firsts, use_of(suspect, fields_data(name)));
        if (other && g_hash_table_contains(discipline->guarded, name.place) &&
            starts_earlier(other, first))
            first = other;
    }
    return first;
}

/* A path that skips the first access of some code is still that code. */
static void unify_paths(const GPtrArray *all, const struct discipline *discipline)
{
    g_autoptr(GHashTable) firsts = g_hash_table_new(NULL, NULL);
    FOR_EACH (const struct blamed, blamed, all)
        FOR_EACH_SUSPECT (suspect, blamed)
            if (suspect->code && *suspect->field)
                note_uses(firsts, blamed->trace, suspect);
    for (bool changed = true; changed;) {
        changed = false;
        FOR_EACH (const struct blamed, blamed, all) {
            FOR_EACH_SUSPECT (suspect, blamed) {
                const struct suspect *first =
                    suspect->code ? find_first_use(firsts, blamed->trace, discipline, suspect)
                                  : NULL;
                if (!first || first->field == suspect->field ||
                    (*suspect->field && !starts_earlier(first, suspect)))
                    continue;
                suspect->field = first->field;
                suspect->field_line = first->field_line;
                changed = true;
            }
        }
    }
}

static bool in_stretch_of(const struct annotated_trace *trace, uint32_t index, int other)
{
    return other != NO_EVENT &&
           locks_stretch(trace, (int)index).first == locks_stretch(trace, other).first;
}

/* Whether the race is part of the harm that the suspect does, or an effect of it. */
static bool goes_with(const struct annotated_trace *trace, const struct traced_race *race,
                      const struct suspect *cause)
{
    const uint32_t sides[] = {race->earlier, race->later};
    bool related = cause->stale;
    for (size_t i = 0; i < G_N_ELEMENTS(sides); i++) {
        const struct traced_event *event = trace_event(trace, (int)sides[i]);
        if (trace_name(trace, event).owner)
            return false;
        related |= event->event.kind == EVENT_FREE ||
                   in_stretch_of(trace, sides[i], cause->opens) ||
                   in_stretch_of(trace, sides[i], cause->closes);
    }
    return related;
}

static bool runs_function(const struct annotated_trace *trace, const char *function)
{
    for (int i = 0; i < trace_length(trace); i++)
        for (unsigned depth = 0; depth < trace_path(trace, i)->depth; depth++)
            if (trace_path(trace, i)->frames[depth].function == function)
                return true;
    return false;
}

/* Whether a lone race names the order that it lacks, with no stale access. */
static bool shows_its_order(const struct blamed *lone)
{
    return g_array_index(lone->suspects, struct suspect, 0).stale &&
           !trace_needs_order(lone->trace);
}

/* Makes the cause of a harmful failure a suspect of each lone race that goes with it. */
static void link_races(const struct blamed *harmful, const GPtrArray *all)
{
    const struct failure_trace *raw = harmful->trace->raw;
    for (const struct traced_race *race = raw->races; race < raw->races + raw->race_count; race++) {
        uint64_t signature = trace_race_signature(harmful->trace, race);
        struct suspect cause = g_array_index(harmful->suspects, struct suspect, 0);
        if (!goes_with(harmful->trace, race, &cause))
            continue;
        cause.opens = cause.closes = NO_EVENT;
        FOR_EACH (struct blamed, lone, all)
            if (blamed_is_lone_race(lone) && trace_race(lone->trace) && !shows_its_order(lone) &&
                trace_race_signature(lone->trace, trace_race(lone->trace)) == signature &&
                !find_suspect(lone, key_of(&cause, cause.stale)) &&
                runs_function(lone->trace, cause.function))
                g_array_append_val(lone->suspects, cause);
    }
}

static struct group *find_group(const GPtrArray *groups, const char *key)
{
    FOR_EACH (struct group, group, groups)
        if (group->key == key)
            return group;
    return NULL;
}

static void assign(GPtrArray *groups, struct blamed *blamed, const char *key)
{
    struct group *group = find_group(groups, key);
    blamed->cause = find_suspect(blamed, key);
    blamed->key = key;
    if (!group) {
        group = APPEND(groups, struct group);
        *group =
            (struct group){key, g_ptr_array_new(), .strength = WINDOW_ONE_WAY, .depth = UINT_MAX};
    }
    g_ptr_array_add(group->members, blamed);
    group->harmful |= !blamed_is_lone_race(blamed);
    group->pinned |= blamed->trace->failure->expected;
    group->strength = MIN(group->strength, blamed->cause->strength);
    group->depth = MIN(group->depth, blamed->cause->depth);
}

/* Whether the key names a suspect of all that matters in the group, and other functions may share
 * that suspect. */
static bool shares_suspect(const struct group *group, const char *key)
{
    FOR_EACH (const struct blamed, blamed, group->members) {
        const struct suspect *suspect = find_suspect(blamed, key);
        if ((!suspect || !suspect->common) && group->harmful != blamed_is_lone_race(blamed))
            return false;
    }
    return group->members->len && group->key != key;
}

/* Returns the suspect that the most groups share, or NULL if no two do. */
static const char *find_shared_suspect(const GPtrArray *groups)
{
    const struct suspect *best = NULL;
    unsigned most = 1;
    FOR_EACH (const struct group, group, groups) {
        if (!group->members->len)
            continue;
        FOR_EACH_SUSPECT (suspect, (const struct blamed *)group->members->pdata[0]) {
            const char *key = key_of(suspect, suspect->stale);
            g_autoptr(GHashTable) functions = g_hash_table_new(NULL, NULL);
            const struct group *own = find_group(groups, key);
            if (!suspect->common || (own && own->members->len))
                continue;
            FOR_EACH (const struct group, other, groups)
                if (shares_suspect(other, key))
                    g_hash_table_add(
                        functions,
                        (void *)((const struct blamed *)other->members->pdata[0])->cause->function);
            if (g_hash_table_size(functions) > most) {
                most = g_hash_table_size(functions);
                best = suspect;
            }
        }
    }
    return best ? key_of(best, best->stale) : NULL;
}

/* Several functions that fail only on their way through one helper have that helper as the cause.
 */
static void join_through_helpers(GPtrArray *groups)
{
    for (const char *key; (key = find_shared_suspect(groups));) {
        for (unsigned i = 0, count = groups->len; i < count; i++) {
            struct group *group = groups->pdata[i];
            if (!shares_suspect(group, key))
                continue;
            for (unsigned j = group->members->len; j-- > 0;)
                if (find_suspect(group->members->pdata[j], key))
                    assign(groups, g_ptr_array_steal_index(group->members, j), key);
            group->harmful = false;
        }
    }
}

/* Returns the key of another group that explains the failure, or NULL. With `harmful`, only such a
 * group will do. */
static const char *find_other_cause(const GPtrArray *groups, const struct blamed *blamed,
                                    bool harmful)
{
    bool lone = blamed_is_lone_race(blamed);
    FOR_EACH_SUSPECT (suspect, blamed) {
        for (unsigned flip = 0; flip <= lone; flip++) {
            const struct group *group = find_group(groups, key_of(suspect, suspect->stale != flip));
            if (group && group->key != blamed->key && group->members->len &&
                !(suspect->aside && group->pinned) && (group->harmful || (lone && !harmful)))
                return group->key;
        }
    }
    return NULL;
}

/* The group that is likeliest to be no cause of its own comes first. */
static int compare_groups(const void *a, const void *b)
{
    const struct group *first = *(struct group *const *)a, *second = *(struct group *const *)b;
    if (first->harmful != second->harmful)
        return first->harmful - second->harmful;
    if (first->strength != second->strength)
        return (int)second->strength - (int)first->strength;
    if (first->support != second->support)
        return first->support < second->support ? -1 : 1;
    return first->depth != second->depth ? (first->depth < second->depth ? 1 : -1)
                                         : strcmp(second->key, first->key);
}

/* A harmful group that goes leaves behind the lone races that nothing else explains. */
static void dissolve_if_explained(GPtrArray *groups, struct group *group, bool harmful)
{
    FOR_EACH (const struct blamed, blamed, group->members)
        if (group->harmful != blamed_is_lone_race(blamed) &&
            !find_other_cause(groups, blamed, harmful))
            return;
    for (unsigned i = group->members->len; i-- > 0;) {
        const char *key = find_other_cause(groups, group->members->pdata[i], harmful);
        if (key)
            assign(groups, g_ptr_array_steal_index(group->members, i), key);
    }
    group->harmful = false;
}

/* Returns where the cause's window opens, if that is in code with no lines and at no lock, or 0. */
static uintptr_t unnamed_place(const struct blamed *blamed)
{
    int opens = blamed->cause->opens;
    return opens != NO_EVENT && !blamed->cause->location.line &&
                   !blamed->trace->failure->expected &&
                   blamed->trace->annotations[opens].action == LOCK_NONE
               ? trace_event(blamed->trace, opens)->event.pc
               : 0;
}

/* A helper in stripped code has no name. It shows as one instruction in several functions. */
static void join_through_unnamed_helpers(const GPtrArray *all)
{
    FOR_EACH (const struct blamed, first, all) {
        uintptr_t place = unnamed_place(first);
        g_autoptr(GHashTable) keys = g_hash_table_new(NULL, NULL);
        FOR_EACH (const struct blamed, blamed, all)
            if (place && unnamed_place(blamed) == place)
                g_hash_table_add(keys, (void *)blamed->key);
        FOR_EACH (struct blamed, blamed, all)
            if (g_hash_table_size(keys) > 2 && g_hash_table_contains(keys, blamed->key))
                blamed->key = intern_printf("code at %lx", (unsigned long)place);
    }
}

/* Returns the first event that counts down a field of the block and is not `thread`'s, or NO_EVENT.
 */
static int find_count_down(const struct annotated_trace *trace, uint64_t block, int thread)
{
    for (int i = 0; i < trace_length(trace); i++) {
        const struct traced_event *event = trace_event(trace, i);
        if (event->block == block && event->event.thread != thread && trace_is_data(trace, i) &&
            event_writes(event->event.kind) && event->after + 1 == event->event.value)
            return i;
    }
    return NO_EVENT;
}

/* A thread may give up a count in a block and then free it. If that is the cause, or if another
 * thread gives one up too, returns the interned name of the block's type. Otherwise returns NULL.
 */
static const char *released_type(const struct blamed *blamed)
{
    const struct annotated_trace *trace = blamed->trace;
    for (int i = 0; i < trace_length(trace); i++) {
        const struct event *event = &trace_event(trace, i)->event;
        int own = event->kind == EVENT_FREE ? find_count_down(trace, event->address, -1) : NO_EVENT;
        const char *field =
            own == NO_EVENT ? NULL : trace_name(trace, trace_event(trace, own)).field;
        if (field && (own == blamed->cause->opens ||
                      find_count_down(trace, event->address,
                                      trace_event(trace, own)->event.thread) != NO_EVENT))
            return intern_printf("%.*s", (int)strcspn(field, "."), field);
    }
    return NULL;
}

/* The functions that release one object fail against each other. None is the victim of the rest:
 * the cause is how they agree on who frees it, however many of them the search has met. */
static void join_releasers(const GPtrArray *all)
{
    g_autoptr(GHashTable) types = g_hash_table_new(NULL, NULL), /* by key */
        harmed = g_hash_table_new(NULL, NULL);
    FOR_EACH (const struct blamed, blamed, all) {
        void *type = (void *)released_type(blamed);
        if (!type || blamed->cause->stale)
            continue;
        g_hash_table_insert(types, (void *)blamed->key, type);
        if (!blamed_is_lone_race(blamed))
            g_hash_table_add(harmed, type);
    }
    FOR_EACH (struct blamed, blamed, all) {
        const char *type = g_hash_table_lookup(types, blamed->key);
        blamed->released = type && g_hash_table_contains(harmed, type) ? type : NULL;
        blamed->key = blamed->released ? intern_printf("release of %s", type) : blamed->key;
    }
}

/* A lone race goes to a harmful cause if it can, and only then to another lone race. */
static void dissolve_explained(GPtrArray *groups, const GPtrArray *all)
{
    g_autoptr(GHashTable) support = g_hash_table_new(NULL, NULL);
    FOR_EACH (const struct blamed, blamed, all) {
        FOR_EACH_SUSPECT (suspect, blamed) {
            void *key = (void *)key_of(suspect, suspect->stale);
            g_hash_table_insert(
                support, key,
                GUINT_TO_POINTER(GPOINTER_TO_UINT(g_hash_table_lookup(support, key)) + 1));
        }
    }
    FOR_EACH (struct group, group, groups)
        group->support = GPOINTER_TO_UINT(g_hash_table_lookup(support, group->key));
    g_ptr_array_sort(groups, compare_groups);
    for (unsigned round = 0; round < 2; round++)
        FOR_EACH (struct group, group, groups)
            if (!group->pinned)
                dissolve_if_explained(groups, group, !round);
}

static void free_group(void *data)
{
    g_ptr_array_unref(((struct group *)data)->members);
    g_free(data);
}

static void free_blamed(void *data)
{
    g_array_unref(((struct blamed *)data)->suspects);
    g_free(data);
}

static void log_blame(const struct blamed *blamed)
{
    g_autoptr(GString) text = g_string_new(NULL);
    FOR_EACH_SUSPECT (suspect, blamed)
        g_string_append_printf(text, " [%s, line %u]", key_of(suspect, suspect->stale),
                               suspect->location.line);
    g_debug("%s of %s goes to [%s], of%s", kind_name(blamed->trace->raw->kind),
            blamed->trace->failure->test, blamed->key, text->str);
}

GPtrArray *grouping_blame(const GPtrArray *traces, const struct discipline *discipline)
{
    GPtrArray *all = g_ptr_array_new_with_free_func(free_blamed);
    g_autoptr(GPtrArray) groups = g_ptr_array_new_with_free_func(free_group);
    FOR_EACH (const struct annotated_trace, trace, traces)
        *APPEND(all, struct blamed) =
            (struct blamed){.trace = trace, .suspects = cause_find_suspects(trace, discipline)};
    unify_paths(all, discipline);
    FOR_EACH (const struct blamed, blamed, all)
        if (!blamed_is_lone_race(blamed))
            link_races(blamed, all);
    FOR_EACH (struct blamed, blamed, all) {
        const struct suspect *first = &g_array_index(blamed->suspects, struct suspect, 0);
        assign(groups, blamed, key_of(first, first->stale));
    }
    dissolve_explained(groups, all);
    join_through_helpers(groups);
    dissolve_explained(groups, all);
    join_through_unnamed_helpers(all);
    join_releasers(all);
    FOR_EACH (const struct blamed, blamed, all)
        log_blame(blamed);
    return all;
}
