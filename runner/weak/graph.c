#include "runner/weak/graph.h"

enum { NODES_PER_EVENT = 3, WORD = 8 };

void graph_clear(struct graph *graph, bool fences_updates)
{
    graph->fences_updates = fences_updates;
    graph->node_count = graph->location_count = 0;
    graph->started = 0;
    graph->wide = 0;
    memset(graph->buckets, 0, sizeof graph->buckets);
    graph->has_machine_access = false;
}

bool graph_has_room(const struct graph *graph)
{
    return graph->node_count + NODES_PER_EVENT <= MAX_NODES;
}

static void join(const struct graph *graph, struct clock *clock, const struct clock *other)
{
    clock_join(clock, other, graph->width);
}

static void copy(const struct graph *graph, struct clock *clock, const struct clock *other)
{
    clock_copy(clock, other, graph->width);
}

static struct graph_thread *thread_of(struct graph *graph, unsigned id)
{
    struct graph_thread *thread = &graph->threads[id];
    if (has_bit(graph->started, id))
        return thread;
    graph->started |= thread_bit(id);
    graph->width = MAX(graph->width, (unsigned)align_up(id + 1, CLOCK_LANES));
    struct clock *clocks[] = {&thread->clock, &thread->fenced, &thread->observed, &thread->past};
    for (size_t i = 0; i < LENGTH(clocks); i++)
        clock_fill(clocks[i], 0, graph->width);
    return thread;
}

static int16_t *bucket_of(struct graph *graph, const struct event *event)
{
    uintptr_t word = event->address / WORD;
    bool wide = event->address % WORD + event->size > WORD;
    return wide ? &graph->wide : &graph->buckets[(word + (word >> 17)) % LOCATION_BUCKETS];
}

static void note_overlap(struct graph_location *location, struct graph_location *other)
{
    if (events_overlap(&other->extent, &location->extent))
        location->overlaps = other->overlaps = true;
}

static struct graph_location *add_location(struct graph *graph, const struct event *event,
                                           int16_t *bucket)
{
    struct graph_location *location = &graph->locations[graph->location_count];
    memset(location, 0, offsetof(struct graph_location, before_reads));
    location->extent = (struct event){.address = event->address, .size = event->size};
    location->latest = location->newest = location->last_store = NO_NODE;
    clock_fill(&location->before_reads, 0, graph->width);
    clock_fill(&location->before_writes, 0, graph->width);
    if (bucket == &graph->wide) {
        for (struct graph_location *other = graph->locations; other < location; other++)
            note_overlap(location, other);
    } else {
        for (int at = *bucket; at; at = graph->locations[at - 1].next)
            note_overlap(location, &graph->locations[at - 1]);
        for (int at = graph->wide; at; at = graph->locations[at - 1].next)
            note_overlap(location, &graph->locations[at - 1]);
    }
    location->next = *bucket;
    *bucket = (int16_t)++graph->location_count;
    return location;
}

static struct graph_location *find_location(struct graph *graph, const struct event *event)
{
    int16_t *bucket = bucket_of(graph, event);
    for (int at = *bucket; at; at = graph->locations[at - 1].next) {
        struct graph_location *location = &graph->locations[at - 1];
        if (location->extent.address == event->address && location->extent.size == event->size)
            return location;
    }
    return add_location(graph, event, bucket);
}

/* Declares `other`, and visits the locations that overlap one, which is among them. */
/* NOLINTBEGIN(bugprone-macro-parentheses): `other` is a name */
#define FOR_EACH_OVERLAPPING(other, graph, location)                                               \
    for (struct graph_location *other = (location)->overlaps ? (graph)->locations : (location),    \
                               *end = (location)->overlaps ? other + (graph)->location_count       \
                                                           : other + 1;                            \
         other < end; other++)                                                                     \
        if (events_overlap(&other->extent, &(location)->extent))
/* NOLINTEND(bugprone-macro-parentheses) */

struct graph_location *graph_locate(struct graph *graph, const struct event *event)
{
    thread_of(graph, event->thread);
    struct graph_location *location = find_location(graph, event);
    if (location->synchronises || event_is_plain(event->kind))
        return location;
    location->synchronises = true;
    FOR_EACH_OVERLAPPING (other, graph, location)
        if (other != location && other->synchronises)
            location->mixed = other->mixed = true;
    return location;
}

const struct graph_node *graph_store(const struct graph *graph,
                                     const struct graph_location *location, unsigned rank)
{
    if (!rank)
        return NULL;
    int at = rank == location->top ? location->newest : location->latest;
    while (graph->nodes[at].position != 2 * rank)
        at = graph->nodes[at].earlier;
    return &graph->nodes[at];
}

unsigned graph_floor(const struct graph *graph, const struct graph_location *location,
                     unsigned thread)
{
    unsigned position = 0;
    for (int at = location->latest; at != NO_NODE; at = graph->nodes[at].earlier)
        if (graph_precedes(graph, at, &graph->threads[thread].clock))
            position = MAX(position, graph->nodes[at].position);
    return position / 2;
}

bool graph_follows_last_store(const struct graph *graph, const struct graph_location *location,
                              unsigned thread)
{
    return graph_precedes(graph, location->last_store, &graph->threads[thread].past);
}

static struct graph_node *append(struct graph *graph, const struct event *event, unsigned flags)
{
    struct graph_node *node = &graph->nodes[graph->node_count++];
    const struct graph_thread *thread = thread_of(graph, event->thread);
    memset(node, 0, offsetof(struct graph_node, clock));
    node->pc = event->pc;
    node->earlier = NO_NODE;
    node->thread = (uint8_t)event->thread;
    node->flags = (uint8_t)flags;
    copy(graph, &node->clock, &thread->clock);
    clock_fill(&node->released, 0, graph->width);
    node->clock.times[node->thread] = graph->node_count;
    return node;
}

/* A relaxed store goes on with the release sequence of its thread's earlier stores. */
static void release(const struct graph *graph, struct graph_node *store)
{
    if (store->flags & EVENT_RELEASES) {
        join(graph, &store->released, &store->clock);
        return;
    }
    join(graph, &store->released, &graph->threads[store->thread].fenced);
    for (int at = store->earlier; at != NO_NODE; at = graph->nodes[at].earlier) {
        const struct graph_node *head = &graph->nodes[at];
        if (head->thread == store->thread && head->writes && (head->flags & EVENT_RELEASES)) {
            join(graph, &store->released, &head->clock);
            return;
        }
    }
}

/* Moves the accesses that come after a store up by one rank, or back down. */
static void shift_later(struct graph *graph, const struct graph_node *store, bool up)
{
    for (int at = store->earlier; at != NO_NODE; at = graph->nodes[at].earlier) {
        unsigned *position = &graph->nodes[at].position;
        if (*position >= store->position)
            *position = up ? *position + 2 : *position - 2;
    }
}

/* An operation on a lock or a queue counts as an update. C11 gives a plain access that races no
 * meaning, so it acquires and releases, which adds no behaviour. */
struct graph_node *graph_propose(struct graph *graph, struct graph_location *location,
                                 const struct event *event, unsigned rank)
{
    enum event_kind kind = event->kind;
    const struct graph_node *source = graph_store(graph, location, rank);
    struct graph_node *node =
        append(graph, event, event_is_plain(kind) ? EVENT_ACQ_REL : event->flags);
    node->location = location;
    node->earlier = location->latest;
    node->reads = kind != EVENT_WRITE && kind != EVENT_FREE && kind != EVENT_STORE;
    node->writes = kind != EVENT_READ && kind != EVENT_LOAD;
    node->stale = rank < location->top;
    node->position = 2 * rank + 1 + node->writes;
    if (source && node->reads) {
        copy(graph, &node->released, &source->released);
        if (node->flags & EVENT_ACQUIRES)
            join(graph, &node->clock, &source->released);
    }
    if (node->writes && node->stale)
        shift_later(graph, node, true);
    return node;
}

void graph_retract(struct graph *graph)
{
    const struct graph_node *node = &graph->nodes[--graph->node_count];
    if (node->writes && node->stale)
        shift_later(graph, node, false);
}

/* Events that conflict keep their order when independent ones are swapped. */
static void extend_past(struct graph *graph, const struct graph_node *node)
{
    struct graph_location *own = node->location;
    struct clock *past = &graph->threads[node->thread].past;
    FOR_EACH_OVERLAPPING (other, graph, own)
        join(graph, past, node->writes ? &other->before_writes : &other->before_reads);
    past->times[node->thread] = graph->node_count;
    join(graph, &own->before_writes, past);
    if (node->writes)
        copy(graph, &own->before_reads, past);
}

void graph_accept(struct graph *graph)
{
    int index = graph->node_count - 1;
    struct graph_node *node = &graph->nodes[index];
    struct graph_location *location = node->location;
    struct graph_thread *thread = &graph->threads[node->thread];
    graph->has_machine_access |= node->flags & EVENT_MACHINE;
    copy(graph, &thread->clock, &node->clock);
    join(graph, &thread->observed, &node->released);
    extend_past(graph, node);
    location->latest = index;
    if (!node->writes)
        return;
    release(graph, node);
    location->top++;
    location->last_store = index;
    location->newest = node->stale ? location->newest : index;
}

static void add_fence(struct graph *graph, const struct event *event, uint32_t index,
                      unsigned flags)
{
    struct graph_node *node = append(graph, event, flags);
    struct graph_thread *thread = &graph->threads[node->thread];
    node->event = index;
    if (flags & EVENT_ACQUIRES)
        join(graph, &node->clock, &thread->observed);
    copy(graph, &thread->clock, &node->clock);
    if (flags & EVENT_RELEASES)
        copy(graph, &thread->fenced, &node->clock);
}

/* A locked instruction orders everything, and so does the kernel. C11 says nothing of accesses that
 * overlap with different sizes, so they do too. */
bool graph_is_barrier(const struct graph *graph, const struct graph_location *location,
                      const struct event *event)
{
    unsigned fencing = EVENT_MACHINE | (graph->fences_updates ? EVENT_SEQ_CST : 0);
    bool locked = event->kind == EVENT_UPDATE || (event->flags & EVENT_LOCKED);
    return location->mixed || (event->address & TRACE_ABSTRACT) ||
           (locked && (event->flags & fencing));
}

void graph_add(struct graph *graph, const struct event *event, uint32_t index)
{
    if (event->kind == EVENT_FENCE && event->flags)
        add_fence(graph, event, index, event->flags);
    if (!event->size)
        return;
    struct graph_location *location = graph_locate(graph, event);
    struct graph_thread *thread = &graph->threads[event->thread];
    bool barrier = graph_is_barrier(graph, location, event);
    if (barrier)
        add_fence(graph, event, index, EVENT_FULL_FENCE);
    struct graph_node *node = graph_propose(graph, location, event, location->top);
    node->event = index;
    if (node->writes)
        *(location->top ? &graph->nodes[location->newest].value : &location->initial) =
            event->value;
    graph_accept(graph);
    if (location->mixed)
        join(graph, &thread->clock, &thread->past);
    if (barrier)
        add_fence(graph, event, index, EVENT_FULL_FENCE);
}
