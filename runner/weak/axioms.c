#include "runner/weak/axioms.h"

#include <limits.h>

enum { WORD_BITS = 32 };

/* The relation that is being checked: for each node, the set of its successors. */
static struct {
    unsigned successors[MAX_NODES][MAX_NODES / WORD_BITS];
    unsigned predecessors[MAX_NODES]; /* how many */
    int count, words;
} relation;

static void begin_relation(const struct graph *graph)
{
    relation.count = graph->node_count;
    relation.words = (relation.count + WORD_BITS - 1) / WORD_BITS;
    for (int node = 0; node < relation.count; node++) {
        relation.predecessors[node] = 0;
        memset(relation.successors[node], 0, (size_t)relation.words * sizeof(unsigned));
    }
}

static void relate(int from, int to)
{
    relation.successors[from][to / WORD_BITS] |= bit((unsigned)to % WORD_BITS);
    relation.predecessors[to]++;
}

/* Takes away nodes that have no predecessor, until only cycles are left. */
static bool is_acyclic(void)
{
    static int ready[MAX_NODES];
    int count = 0;
    for (int node = 0; node < relation.count; node++)
        if (!relation.predecessors[node])
            ready[count++] = node;
    for (int taken = 0; taken < count; taken++) {
        for (int word = 0; word < relation.words; word++) {
            FOR_EACH_BIT (offset, relation.successors[ready[taken]][word]) {
                int node = word * WORD_BITS + (int)offset;
                if (!--relation.predecessors[node])
                    ready[count++] = node;
            }
        }
    }
    return count == relation.count;
}

static bool is_seq_cst(const struct graph_node *node)
{
    return node->flags & EVENT_SEQ_CST;
}

static bool same_location(const struct graph_node *a, const struct graph_node *b)
{
    return a->location && a->location == b->location;
}

/* Returns the nearest node of the same thread at another location, in the direction of `step`. */
static int neighbour(const struct graph *graph, int from, int step)
{
    const struct graph_node *nodes = graph->nodes;
    for (int at = from + step; at >= 0 && at < graph->node_count; at += step)
        if (nodes[at].thread == nodes[from].thread && !same_location(&nodes[at], &nodes[from]))
            return at;
    return NO_NODE;
}

/* The part of RC11's scb that lies in happens-before, for two accesses. */
static bool strongly_precedes(const struct graph *graph, int a, int b)
{
    const struct graph_node *nodes = graph->nodes;
    if (nodes[a].thread == nodes[b].thread || same_location(&nodes[a], &nodes[b]))
        return true;
    int after = neighbour(graph, a, 1), before = neighbour(graph, b, -1);
    return after != NO_NODE && before != NO_NODE &&
           graph_precedes(graph, after, &nodes[before].clock);
}

/* Sets, for each location, the earliest position at which the node acts there. A fence acts through
 * all the accesses that happen after it. */
static void find_positions(const struct graph *graph, int source, unsigned *positions)
{
    for (int i = 0; i < graph->location_count; i++)
        positions[i] = UINT_MAX;
    int end = graph->nodes[source].location ? source + 1 : graph->node_count;
    for (const struct graph_node *node = graph->nodes + source; node < graph->nodes + end; node++) {
        if (node->location && graph_precedes(graph, source, &node->clock)) {
            unsigned *position = &positions[node->location - graph->locations];
            *position = MIN(*position, node->position);
        }
    }
}

/* Adds the edges of psc that leave one node. Where a fence is at either end, it takes all of
 * happens-before, which gives no new cycle. */
static void relate_seq_cst(const struct graph *graph, int source)
{
    static unsigned positions[MAX_NODES];
    const struct graph_node *nodes = graph->nodes;
    bool from_fence = !nodes[source].location;
    int firsts[MAX_THREADS]; /* by thread: the first access that is later in coherence order */
    thread_set threads = 0;
    find_positions(graph, source, positions);
    for (int at = 0; at < graph->node_count; at++) {
        const struct graph_node *node = &nodes[at];
        bool later =
            node->location && node->position > positions[node->location - graph->locations];
        if (later && (node->writes || from_fence) && !has_bit(threads, node->thread)) {
            threads |= thread_bit(node->thread);
            firsts[node->thread] = at;
        }
        if (!is_seq_cst(node))
            continue;
        bool related = later && node->writes;
        if (!related && at != source && graph_precedes(graph, source, &node->clock))
            related = from_fence || !node->location || strongly_precedes(graph, source, at);
        FOR_EACH_BIT (thread, node->location ? 0 : threads)
            related |= graph_precedes(graph, firsts[thread], &node->clock);
        if (related)
            relate(source, at);
    }
}

bool axioms_allow_c11(const struct graph *graph)
{
    begin_relation(graph);
    for (int node = 0; node < graph->node_count; node++)
        if (is_seq_cst(&graph->nodes[node]))
            relate_seq_cst(graph, node);
    return is_acyclic();
}

/* Only a seq_cst fence is an instruction. */
static bool is_instruction(const struct graph_node *node)
{
    return node->location || is_seq_cst(node);
}

/* A store waits in its thread's buffer while later loads go ahead. */
static bool may_overtake(const struct graph_node *later, const struct graph_node *earlier)
{
    return earlier->writes && !earlier->reads && !is_seq_cst(earlier) && later->reads &&
           !later->writes && !(later->flags & EVENT_LOCKED);
}

static bool precedes_on_x86(const struct graph_node *a, const struct graph_node *b)
{
    if (a->thread == b->thread)
        return a < b && is_instruction(a) && is_instruction(b) && !may_overtake(b, a);
    return same_location(a, b) &&
           (b->writes ? a->position < b->position : a->position + 1 == b->position);
}

bool axioms_allow_tso(const struct graph *graph)
{
    begin_relation(graph);
    for (int a = 0; a < graph->node_count; a++)
        for (int b = 0; b < graph->node_count; b++)
            if (precedes_on_x86(&graph->nodes[a], &graph->nodes[b]))
                relate(a, b);
    return is_acyclic();
}
