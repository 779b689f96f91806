#include "cluster/suspects.h"

#include <string.h>

static struct place_name name_at(const struct suspects *suspects, int index)
{
    return trace_name(suspects->trace, trace_event(suspects->trace, index));
}

static bool is_guarded(const struct suspects *suspects, int index)
{
    return g_hash_table_contains(suspects->discipline->guarded, name_at(suspects, index).place);
}

/* A call fills in a new object before others can see it, and needs no lock for that. */
static bool needs_guard(const struct suspects *suspects, int index)
{
    const struct traced_event *event = trace_event(suspects->trace, index);
    return trace_path(suspects->trace, index)->depth && !event->own_block && !event->on_stack &&
           is_guarded(suspects, index);
}

static unsigned common_depth(const struct annotated_trace *trace, int a, int b)
{
    return paths_common_depth(trace_path(trace, a), trace_path(trace, b));
}

void suspects_add(struct suspects *suspects, struct suspect suspect)
{
    suspect.function = suspect.location.function;
    suspect.stale = trace_needs_order(suspects->trace);
    suspect.strength = suspects->strength;
    for (unsigned i = 0; i < suspects->list->len; i++) {
        const struct suspect *known = &g_array_index(suspects->list, struct suspect, i);
        if (known->function == suspect.function && known->field == suspect.field)
            return;
    }
    g_array_append_val(suspects->list, suspect);
}

void suspects_mark_common(const struct suspects *suspects)
{
    for (unsigned i = 0; i < suspects->list->len; i++)
        g_array_index(suspects->list, struct suspect, i).common = true;
}

void suspects_add_frame(struct suspects *suspects, const struct call_path *path, unsigned depth,
                        const struct traced_event *data, int event)
{
    const char *field = trace_name(suspects->trace, data).field;
    if (depth)
        suspects_add(suspects, (struct suspect){.field = g_intern_string(field ? field : ""),
                                                .location = path->frames[depth - 1],
                                                .opens = event,
                                                .closes = event,
                                                .depth = depth});
}

unsigned suspects_spanning_depth(const struct annotated_trace *trace, int from, int to)
{
    unsigned depth = trace_path(trace, from)->depth;
    for (int at = from; at != NO_EVENT && at <= to; at = trace->annotations[at].next)
        if (trace_path(trace, at)->depth)
            depth = MIN(depth, common_depth(trace, from, at));
    return depth;
}

/* Compares the places of two events of one call in the source. The compiler may run them in
 * another order. */
static int compare_places(const struct annotated_trace *trace, int a, int b)
{
    const struct call_path *first = trace_path(trace, a), *second = trace_path(trace, b);
    unsigned depth = paths_common_depth(first, second);
    return depth ? (int)first->frames[depth - 1].line - (int)second->frames[depth - 1].line : a - b;
}

/* Whether access `a` comes before `b` in the source. Compilers differ in the order in which they
 * read the fields of one object on one line, as for the arguments of a call, so those go by name.
 */
static bool comes_before(const struct suspects *suspects, int a, int b)
{
    const struct annotated_trace *trace = suspects->trace;
    int order = compare_places(trace, a, b);
    if (!order && trace_path(trace, a)->depth == trace_path(trace, b)->depth &&
        trace_event(trace, a)->block &&
        trace_event(trace, a)->block == trace_event(trace, b)->block)
        order = strcmp(name_at(suspects, a).field, name_at(suspects, b).field);
    return order ? order < 0 : a < b;
}

/* Whether the event touches the field that has the lock of the operation, as a wrapper of it does.
 */
static bool touches_lock(const struct suspects *suspects, int index, int operation)
{
    return operation != NO_EVENT &&
           name_at(suspects, index).field == name_at(suspects, operation).field;
}

/* Whether the event ends a critical section that lies wholly in a callee of the function at
 * `depth`. */
static bool ends_callees_section(const struct annotated_trace *trace, int index, unsigned depth)
{
    return index != NO_EVENT && trace->annotations[index].action == LOCK_GIVES &&
           trace->annotations[index].holder != NO_EVENT &&
           common_depth(trace, trace->annotations[index].holder, index) > depth;
}

/* Returns the stretch's access to a field that comes first in the source of the function at `depth`
 * on the way to the event. A new object does not count, nor what a lock's wrapper touches, nor a
 * global flag or table when the event is about an object. */
static int first_access(const struct suspects *suspects, int index, unsigned depth)
{
    const struct annotated_trace *trace = suspects->trace;
    struct stretch stretch = locks_stretch(trace, index);
    int first = NO_EVENT;
    FOR_EACH_IN_STRETCH (at, trace, stretch) {
        bool in_wrapper =
            stretch.start != NO_EVENT &&
            common_depth(trace, at, stretch.start) > common_depth(trace, index, stretch.start);
        if (in_wrapper || touches_lock(suspects, at, stretch.start) ||
            touches_lock(suspects, at, stretch.end) || trace_event(trace, at)->on_stack ||
            trace_event(trace, at)->own_block || trace_kind(trace, at) == EVENT_FREE ||
            common_depth(trace, at, index) < depth || !name_at(suspects, at).field ||
            (name_at(suspects, at).variable && trace_event(trace, index)->block))
            continue;
        if (first == NO_EVENT || comes_before(suspects, at, first))
            first = at;
    }
    return first == NO_EVENT ? index : first;
}

static unsigned line_at(const struct annotated_trace *trace, int index, unsigned depth)
{
    return trace_path(trace, index)->frames[depth - 1].line;
}

/* Identifies the code of a function that follows its own operation on a lock, or that follows none.
 */
static const char *code_of(const char *function, unsigned line, enum lock_action action)
{
    return intern_printf("%s:%u:%d", function, line, (int)action);
}

/* Returns the suspect for the event's stretch, in the function at `depth` of its path. */
static struct suspect of_stretch(const struct suspects *suspects, int index, unsigned depth)
{
    const struct annotated_trace *trace = suspects->trace;
    int first = first_access(suspects, index, depth), start = locks_stretch(trace, index).start;
    struct location location = trace_path(trace, index)->frames[depth - 1];
    bool starts_here = start != NO_EVENT && common_depth(trace, start, index) >= depth &&
                       !ends_callees_section(trace, start, depth);
    return (struct suspect){
        .field = fields_data(name_at(suspects, first)),
        .location = location,
        .opens = index,
        .closes = index,
        .first = locks_stretch(trace, index).first,
        .last = locks_stretch(trace, index).last,
        .code = code_of(location.function, starts_here ? line_at(trace, start, depth) : 0,
                        starts_here ? trace->annotations[start].action : LOCK_NONE),
        .field_line = line_at(trace, first, depth),
        .depth = depth};
}

/* Returns the depth of the function that has the start of the event's stretch. */
static unsigned outermost_depth(const struct annotated_trace *trace, int index)
{
    int start = locks_stretch(trace, index).start;
    return start == NO_EVENT ? 1 : MAX(common_depth(trace, start, index), 1);
}

/* Returns the depth of the function that has the event, and does not only wrap it. A function that
 * locks or waits for a reason of its own has touched some data just before. */
static unsigned unwrapped_depth(const struct suspects *suspects, int index)
{
    const struct annotated_trace *trace = suspects->trace;
    int at = trace_kind(trace, index) < EVENT_LOCK ? NO_EVENT : trace->annotations[index].previous;
    while (at != NO_EVENT &&
           (trace_kind(trace, at) >= EVENT_LOCK || !trace_path(trace, at)->depth ||
            trace_event(trace, at)->on_stack || touches_lock(suspects, at, index)))
        at = trace->annotations[at].previous;
    return at == NO_EVENT ? trace_path(trace, index)->depth
                          : MAX(common_depth(trace, at, index), 1);
}

/* Returns the depth of the innermost function that may be to blame for an access. A function that
 * others call with a lock held is not, because there the caller lacks the lock. */
static unsigned innermost_depth(const struct suspects *suspects, int index)
{
    const struct call_path *path = trace_path(suspects->trace, index);
    unsigned depth = outermost_depth(suspects->trace, index);
    unsigned limit = MIN(path->depth, unwrapped_depth(suspects, index));
    while (depth < limit && path->frames[depth].line &&
           path->frames[depth - 1].function != name_at(suspects, index).user &&
           !(locks_is_plain(suspects->trace, index) &&
             suspects->trace->annotations[index].holder == NO_EVENT &&
             discipline_is_helper(suspects->discipline, suspects->trace,
                                  path->frames[depth].function, index)))
        depth++;
    return depth;
}

/* Returns the depth, at most `depth`, at which the subject would take the event's lock. That is in
 * a file whose functions take it, and not in a container that they use. If they are all public, so
 * is this one, unless it is just the last before a helper that expects the lock. */
static unsigned customary_depth(const struct suspects *suspects, int index, unsigned depth)
{
    const struct annotated_trace *trace = suspects->trace;
    const struct discipline *discipline = suspects->discipline;
    const struct call_path *path = trace_path(trace, index);
    unsigned at = depth;
    while (at && !discipline_locks_in(discipline, trace, path->frames[at - 1].file, index))
        at--;
    if (!at)
        return depth;
    if (!discipline_locks_outside(discipline, trace, index) ||
        (at < path->depth &&
         discipline_is_helper(discipline, trace, path->frames[at].function, index)))
        return at;
    for (unsigned outer = at; outer && path->frames[outer - 1].file == path->frames[at - 1].file;
         outer--)
        if (outer <= discipline_deepest(discipline, trace, index) &&
            !debuginfo_is_internal(trace->debuginfo, path->frames[outer - 1].function))
            return outer;
    return at;
}

/* Returns the depth of the innermost function that locks on other paths, or else that has all that
 * the stretch does to shared data. The functions outside it only pass the call on. Under the lock
 * of another object, it is the function with the access. */
static unsigned working_depth(const struct suspects *suspects, int index)
{
    const struct annotated_trace *trace = suspects->trace;
    struct stretch stretch = locks_stretch(trace, index);
    unsigned depth = innermost_depth(suspects, index);
    if (trace->annotations[index].holder != NO_EVENT &&
        trace_event(trace, index)->block !=
            trace_event(trace, trace->annotations[index].holder)->block)
        return depth;
    for (unsigned at = depth; at >= outermost_depth(trace, index); at--)
        if (discipline_locks_for(suspects->discipline, trace,
                                 trace_path(trace, index)->frames[at - 1].function, index))
            return at;
    FOR_EACH_IN_STRETCH (at, trace, stretch) {
        const struct traced_event *event = trace_event(trace, at);
        if (needs_guard(suspects, at) ||
            (event->event.kind == EVENT_SIGNAL && trace_path(trace, at)->depth) ||
            (!is_guarded(suspects, index) && trace_path(trace, at)->depth && event->shared &&
             name_at(suspects, at).field && !event->own_block && locks_is_plain(trace, at)))
            depth = MIN(depth, common_depth(trace, at, index));
    }
    return MAX(customary_depth(suspects, index, depth), outermost_depth(trace, index));
}

/* The function at `depth` comes first. The others on the way to the event may be the cause if
 * other failures say so. */
static void add_callers(struct suspects *suspects, int opens, int closes, unsigned depth,
                        unsigned innermost)
{
    unsigned outermost = MIN(outermost_depth(suspects->trace, opens), depth);
    int first =
        suspects->list->len ? g_array_index(suspects->list, struct suspect, 0).opens : opens;
    bool likeliest = first != NO_EVENT && trace_event(suspects->trace, first)->event.thread ==
                                              trace_event(suspects->trace, opens)->event.thread;
    for (unsigned at = outermost - 1; at <= innermost; at++) {
        struct suspect suspect = of_stretch(suspects, opens, at < outermost ? depth : at);
        suspect.closes = closes;
        suspect.common =
            likeliest && suspect.depth > depth &&
            !g_hash_table_contains(suspects->discipline->called, suspect.location.function);
        suspects_add(suspects, suspect);
    }
}

/* Finds the widest read and later write of one place that enclose the event in its stretch. */
static bool find_update(const struct annotated_trace *trace, int index, int *read, int *write)
{
    struct stretch stretch = locks_stretch(trace, index);
    g_autoptr(GHashTable) writes = g_hash_table_new(NULL, NULL);
    for (int at = stretch.last; at >= index; at = trace->annotations[at].previous)
        if (event_writes(trace_kind(trace, at)) && trace_kind(trace, at) != EVENT_FREE &&
            trace_is_data(trace, at) && trace_path(trace, at)->depth &&
            trace_name(trace, trace_event(trace, at)).field)
            g_hash_table_insert(writes, GSIZE_TO_POINTER(trace_event(trace, at)->event.address),
                                GINT_TO_POINTER(at));
    for (*read = stretch.first; *read != NO_EVENT && *read <= index;
         *read = trace->annotations[*read].next) {
        const struct event *event = &trace_event(trace, *read)->event;
        *write = GPOINTER_TO_INT(g_hash_table_lookup(writes, GSIZE_TO_POINTER(event->address)));
        if (*write > *read && !event_writes(event->kind) && trace_path(trace, *read)->depth &&
            (event->address == trace_event(trace, index)->event.address ||
             (compare_places(trace, *read, index) <= 0 &&
              compare_places(trace, index, *write) <= 0)))
            return true;
    }
    return false;
}

/* Whether the event accesses a static variable that no lock guards: it belongs to one function, or
 * the call has only locked an object, of which there may be many. */
static bool is_loose_static(const struct suspects *suspects, int index)
{
    const struct annotated_trace *trace = suspects->trace;
    int take = trace->annotations[index].holder;
    return name_at(suspects, index).owner ||
           (name_at(suspects, index).variable && take != NO_EVENT &&
            trace_event(trace, take)->block &&
            locks_protection(trace, index) == PROTECTION_EXCLUSIVE);
}

/* Data that no lock guards anywhere is a cause of its own, apart from the rest of the stretch, if
 * the stretch updates it or if it is a static variable. Returns whether it has added that. */
static bool add_unguarded_data(struct suspects *suspects, int index)
{
    const struct annotated_trace *trace = suspects->trace;
    int first = index, last = index;
    if ((is_loose_static(suspects, index) && !name_at(suspects, index).owner) ||
        !find_update(trace, index, &first, &last)) {
        if (!name_at(suspects, index).variable)
            return false;
        first = last = index;
    }
    struct place_name name = name_at(suspects, first);
    const struct call_path *path = trace_path(trace, first);
    if (!name.field || (is_guarded(suspects, first) && !is_loose_static(suspects, first)) ||
        (is_guarded(suspects, index) && !is_loose_static(suspects, index)))
        return false;
    unsigned depth =
        MIN(suspects_spanning_depth(trace, first, last), innermost_depth(suspects, first));
    for (unsigned i = 0; i < path->depth; i++)
        depth = path->frames[i].function == name.owner ? i + 1 : depth;
    struct suspect suspect = {.field = fields_data(name),
                              .location = path->frames[MAX(depth, 1) - 1],
                              .opens = first,
                              .closes = last,
                              .depth = depth};
    suspect.location.function = name.owner ? name.owner : suspect.location.function;
    suspects_add(suspects, suspect);
    return true;
}

/* Returns the read of a loose static pointer, such as a free list, through which the event's own
 * function has come to the event's place, or NO_EVENT. */
static int find_loose_source(const struct suspects *suspects, int index)
{
    const struct annotated_trace *trace = suspects->trace;
    const struct traced_event *event = trace_event(trace, index);
    for (int at = index; at != NO_EVENT && event->block &&
                         common_depth(trace, at, index) == trace_path(trace, index)->depth &&
                         trace->annotations[at].holder == trace->annotations[index].holder;
         at = trace->annotations[at].previous) {
        uint64_t target = trace_event(trace, at)->after;
        if (target >= event->block && target <= event->event.address &&
            name_at(suspects, at).is_pointer && is_loose_static(suspects, at))
            return at;
    }
    return NO_EVENT;
}

/* Returns the first access of the event's stretch to guarded data. The later ones follow from it,
 * and so does a race on a new object that it publishes. */
static int first_guarded(const struct suspects *suspects, int index)
{
    struct stretch stretch = locks_stretch(suspects->trace, index);
    FOR_EACH_IN_STRETCH (at, suspects->trace, stretch)
        if (needs_guard(suspects, at) && locks_is_plain(suspects->trace, at))
            return at;
    return index;
}

/* A function that goes on with guarded data after its own critical section has ended that too soon.
 * Returns the last access to shared data in that section, or NO_EVENT if the event is no such use.
 */
static int find_section_before(const struct suspects *suspects, int index)
{
    const struct annotated_trace *trace = suspects->trace;
    int give = locks_stretch(trace, index).start;
    if (give == NO_EVENT || trace->annotations[give].action != LOCK_GIVES ||
        !discipline_guards(suspects->discipline, trace, give, index) ||
        working_depth(suspects, index) > outermost_depth(trace, index) ||
        ends_callees_section(trace, give, common_depth(trace, give, index)))
        return NO_EVENT;
    for (int at = trace->annotations[give].previous;
         at != NO_EVENT && trace->annotations[at].action == LOCK_NONE;
         at = trace->annotations[at].previous)
        if (trace_path(trace, at)->depth && is_guarded(suspects, at))
            return at;
    return NO_EVENT;
}

static void note_fields(const struct suspects *suspects, struct stretch stretch, GHashTable *fields)
{
    FOR_EACH_IN_STRETCH (at, suspects->trace, stretch)
        if (trace_path(suspects->trace, at)->depth && is_guarded(suspects, at))
            g_hash_table_add(fields, (void *)name_at(suspects, at).field);
}

/* A function may take many steps on one piece of data, with a gap between each two. Returns an
 * access in the first critical section that is linked to the event's by the fields that they share.
 */
static int first_step(const struct suspects *suspects, int index, unsigned depth)
{
    const struct annotated_trace *trace = suspects->trace;
    g_autoptr(GHashTable) fields = g_hash_table_new(NULL, NULL);
    int first = index;
    note_fields(suspects, locks_stretch(trace, index), fields);
    for (int at = locks_stretch(trace, index).start; at != NO_EVENT;
         at = trace->annotations[at].previous) {
        if (!trace_path(trace, at)->depth)
            continue;
        if (common_depth(trace, at, index) < depth)
            break;
        if (trace->annotations[at].holder != NO_EVENT &&
            g_hash_table_contains(fields, name_at(suspects, at).field)) {
            note_fields(suspects, locks_stretch(trace, at), fields);
            first = at;
            at = locks_stretch(trace, at).first;
        }
    }
    return first;
}

static void add_gap(struct suspects *suspects, int opens, int closes, unsigned depth)
{
    const struct annotated_trace *trace = suspects->trace;
    int end = locks_stretch(trace, opens).end;
    bool locked = trace->annotations[opens].holder != NO_EVENT;
    struct suspect suspect =
        of_stretch(suspects, locked ? first_step(suspects, opens, depth) : opens, depth);
    suspect.opens = opens;
    suspect.closes = closes;
    if (locked) {
        suspect.code = ends_callees_section(trace, end, depth)
                           ? code_of(suspect.location.function, 0, LOCK_NONE)
                           : suspect.location.function;
        suspect.is_gap = true;
        suspect.last = locks_stretch(trace, opens).last;
    }
    if (locked && end != NO_EVENT && common_depth(trace, opens, end) >= depth)
        suspect.location = trace_path(trace, end)->frames[depth - 1];
    suspects_add(suspects, suspect);
}

static void add_first_guarded(struct suspects *suspects, int index)
{
    const struct annotated_trace *trace = suspects->trace;
    if (trace->annotations[index].holder != NO_EVENT)
        return;
    int first = first_guarded(suspects, index), before = find_section_before(suspects, first);
    if (before != NO_EVENT && suspects_spanning_depth(trace, before, first))
        add_gap(suspects, before, MAX(first, index), suspects_spanning_depth(trace, before, first));
    add_callers(suspects, first, MAX(first, index), working_depth(suspects, first),
                innermost_depth(suspects, first));
}

/* A call that changes shared data under a read lock needs the write lock, for all that it does in
 * that critical section. Returns whether the event is in such a section, and has added that. */
static bool add_read_section(struct suspects *suspects, int index)
{
    const struct annotated_trace *trace = suspects->trace;
    int take = trace->annotations[index].holder;
    if (take == NO_EVENT || locks_protection(trace, index) == PROTECTION_EXCLUSIVE)
        return false;
    bool writes = false;
    for (int at = trace->annotations[take].next;
         at != NO_EVENT && trace_holds(trace, at, trace_event(trace, take)->event.address);
         at = trace->annotations[at].next)
        writes |= trace_is_data(trace, at) && event_writes(trace_kind(trace, at)) &&
                  locks_is_plain(trace, at) && locks_protection(trace, at) == PROTECTION_NONE &&
                  !name_at(suspects, at).owner;
    unsigned depth = writes ? suspects_spanning_depth(trace, take, index) : 0;
    if (depth)
        suspects_add(suspects,
                     (struct suspect){.field = fields_data(name_at(suspects, take)),
                                      .location = trace_path(trace, take)->frames[depth - 1],
                                      .opens = index,
                                      .closes = index,
                                      .depth = depth});
    return depth;
}

/* Locks of other data, such as an allocator's, cut a call that lacks its own lock into stretches.
 * The cause may then be known by an earlier one. */
static void add_earlier_stretches(struct suspects *suspects, int index)
{
    const struct annotated_trace *trace = suspects->trace;
    int start = locks_stretch(trace, index).start;
    if (!is_guarded(suspects, index) || trace->annotations[index].holder != NO_EVENT)
        return;
    while (start != NO_EVENT && trace->annotations[start].previous != NO_EVENT &&
           !discipline_guards(suspects->discipline, trace, start, index)) {
        int first = first_guarded(suspects, start);
        if (needs_guard(suspects, first) && trace->annotations[first].holder == NO_EVENT)
            add_first_guarded(suspects, first);
        start = locks_stretch(trace, start).start;
    }
}

/* A stretch that lacks the lock for some of its data most likely lacks it for all. An update that
 * is marked expected stays a cause of its own, so that its verdict does not cover the rest. */
void suspects_add_access(struct suspects *suspects, int index)
{
    const struct annotated_trace *trace = suspects->trace;
    if (!trace_path(trace, index)->depth)
        return;
    int source = find_loose_source(suspects, index);
    if (source != NO_EVENT && !name_at(suspects, source).owner)
        add_unguarded_data(suspects, source);
    bool apart = trace->failure->expected || name_at(suspects, index).variable;
    bool follows = is_guarded(suspects, index) || trace_event(trace, index)->own_block ||
                   (!apart && first_guarded(suspects, index) != index);
    bool loose = is_loose_static(suspects, index);
    if (!loose && add_read_section(suspects, index))
        return;
    if (follows && !loose)
        add_first_guarded(suspects, index);
    if (add_unguarded_data(suspects, index) && name_at(suspects, index).owner)
        return;
    add_callers(suspects, index, index, working_depth(suspects, index),
                innermost_depth(suspects, index));
    add_first_guarded(suspects, index);
    add_earlier_stretches(suspects, index);
}

void suspects_add_pointee(struct suspects *suspects, int load, int use)
{
    unsigned depth =
        MIN(suspects_spanning_depth(suspects->trace, load, use), innermost_depth(suspects, load));
    if (depth)
        suspects_add(
            suspects,
            (struct suspect){.field = intern_printf("*%s", fields_data(name_at(suspects, load))),
                             .location = trace_path(suspects->trace, load)->frames[depth - 1],
                             .opens = load,
                             .closes = use,
                             .depth = depth});
}

void suspects_add_update(struct suspects *suspects, int load, int update)
{
    const struct annotated_trace *trace = suspects->trace;
    suspects_add(suspects,
                 (struct suspect){.field = fields_data(name_at(suspects, update)),
                                  .location = trace_locate(trace, trace_event(trace, update)),
                                  .opens = load,
                                  .closes = update,
                                  .depth = trace_path(trace, update)->depth});
}

void suspects_add_ordering(struct suspects *suspects, int index)
{
    if (index >= trace_length(suspects->trace) || !trace_path(suspects->trace, index)->depth)
        return;
    unsigned depth = innermost_depth(suspects, index);
    add_callers(suspects, index, index, depth, depth);
}

/* When a gap lies between two rounds of one critical section, the loop may be in its function or in
 * a caller. New arguments show that it is in a caller. */
static void add_gap_or_loop(struct suspects *suspects, int opens, int closes, unsigned depth)
{
    const struct annotated_trace *trace = suspects->trace;
    int take = trace->annotations[opens].holder, again = opens;
    while (take != NO_EVENT && again != NO_EVENT && again <= closes &&
           !(trace->annotations[again].action == trace->annotations[take].action &&
             trace_same_place(trace, take, again)))
        again = trace->annotations[again].next;
    bool loops = take != NO_EVENT && again != NO_EVENT && again <= closes &&
                 trace_path(trace, take)->depth >= depth && trace_path(trace, again)->depth;
    while (loops && depth > 1 &&
           fields_arguments_differ(trace->fields, trace_event(trace, take)->stack,
                                   trace_event(trace, again)->stack,
                                   trace_path(trace, take)->frames[depth - 1].function))
        depth--;
    add_gap(suspects, opens, closes, depth);
    if (loops && depth > 1)
        add_gap(suspects, opens, closes, depth - 1);
}

void suspects_add_span(struct suspects *suspects, int opens, int closes)
{
    const struct annotated_trace *trace = suspects->trace;
    struct stretch stretch = locks_stretch(trace, opens);
    unsigned depth =
        MIN(suspects_spanning_depth(trace, opens, closes), unwrapped_depth(suspects, opens));
    if (!depth)
        return;
    if (closes > stretch.last) {
        add_gap_or_loop(suspects, opens, closes, depth);
    } else if (locks_is_plain(trace, opens)) {
        suspects_add_access(suspects, opens);
    } else if (!add_unguarded_data(suspects, opens)) {
        depth = MIN(depth, innermost_depth(suspects, opens));
        add_callers(suspects, opens, closes, depth, depth);
    }
}
