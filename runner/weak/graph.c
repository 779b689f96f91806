#include "runner/weak/graph.h"

enum { NODES_PER_EVENT = 3 };

void graph_clear(struct graph *graph, bool fences_updates)
{
    graph->fences_updates = fences_updates;
    graph->node_count = graph->location_count = 0;
    graph->thread_set = 0;
    graph->has_machine_access = false;
}

bool graph_has_room(const struct graph *graph)
{
    return graph->node_count + NODES_PER_EVENT <= MAX_NODES;
}

static void join(const struct graph *graph, struct clock *clock, const struct clock *other)
{
    clock_join(clock, other, graph->thread_set);
}

static struct graph_thread *thread_of(struct graph *graph, unsigned thread)
{
    if (!has_bit(graph->thread_set, thread))
        memset(&graph->threads[thread], 0, sizeof *graph->threads);
    graph->thread_set |= bit(thread);
    return &graph->threads[thread];
}

struct graph_location *graph_locate(struct graph *graph, const struct event *event)
{
    struct graph_location *location = graph->locations, *end = location + graph->location_count;
    thread_of(graph, event->thread);
    while (location < end &&
           (location->extent.address != event->address || location->extent.size != event->size))
        location++;
    if (location == end) {
        graph->location_count++;
        *location =
            (struct graph_location){.extent = {.address = event->address, .size = event->size},
                                    .latest = NO_NODE,
                                    .newest = NO_NODE,
                                    .last_store = NO_NODE};
    }
    if (location->synchronises || event_is_plain(event->kind))
        return location;
    location->synchronises = true;
    for (struct graph_location *other = graph->locations; other < end; other++)
        if (other != location && other->synchronises && events_overlap(&other->extent, event))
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
    *node = (struct graph_node){.clock = thread_of(graph, event->thread)->clock,
                                .pc = event->pc,
                                .earlier = NO_NODE,
                                .thread = (uint8_t)event->thread,
                                .flags = (uint8_t)flags};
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
        node->released = source->released;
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
    for (const struct graph_location *other = graph->locations;
         other < graph->locations + graph->location_count; other++)
        if (events_overlap(&other->extent, &own->extent))
            join(graph, past, node->writes ? &other->before_writes : &other->before_reads);
    past->times[node->thread] = graph->node_count;
    join(graph, &own->before_writes, past);
    if (node->writes)
        own->before_reads = *past;
}

void graph_accept(struct graph *graph)
{
    int index = graph->node_count - 1;
    struct graph_node *node = &graph->nodes[index];
    struct graph_location *location = node->location;
    struct graph_thread *thread = &graph->threads[node->thread];
    graph->has_machine_access |= node->flags & EVENT_MACHINE;
    thread->clock = node->clock;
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
    thread->clock = node->clock;
    if (flags & EVENT_RELEASES)
        thread->fenced = node->clock;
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
