/* RC11 as its paper defines it (Lahav et al., PLDI 2017, section 3), by trying every graph. It
 * shares nothing with the runner. An update is a read and a write, as there. */
#include "tests/runner/litmus.h"

enum { MAX_EVENTS = LITMUS_LOCATIONS + 2 * LITMUS_OPERATIONS };

/* For each event, the set of those that it is related to. */
struct relation {
    unsigned to[MAX_EVENTS];
};

/* The first events are the initial writes, one for each location. */
static struct candidate {
    const struct litmus *program;
    struct outcomes *outcomes;
    unsigned swaps; /* the compare-and-swaps that succeed, by operation */
    unsigned count, operations[MAX_EVENTS], locations[MAX_EVENTS];
    unsigned reads, writes, fences, acquires, releases, seq_cst; /* sets of events */
    struct relation sb, rmw, loc, rf, mo;
    uint32_t values[LITMUS_OPERATIONS], finals[LITMUS_LOCATIONS];
} graph;

static struct relation identity(unsigned set)
{
    struct relation result = {{0}};
    for (unsigned a = 0; a < graph.count; a++)
        result.to[a] = set & bit(a);
    return result;
}

static struct relation either(struct relation left, struct relation right)
{
    for (unsigned a = 0; a < graph.count; a++)
        left.to[a] |= right.to[a];
    return left;
}

static struct relation within(struct relation left, struct relation right, bool inside)
{
    for (unsigned a = 0; a < graph.count; a++)
        left.to[a] &= inside ? right.to[a] : ~right.to[a];
    return left;
}

static struct relation then(struct relation left, struct relation right)
{
    struct relation result = {{0}};
    for (unsigned a = 0; a < graph.count; a++)
        FOR_EACH_BIT (b, left.to[a])
            result.to[a] |= right.to[b];
    return result;
}

static struct relation inverse(struct relation relation)
{
    struct relation result = {{0}};
    for (unsigned a = 0; a < graph.count; a++)
        FOR_EACH_BIT (b, relation.to[a])
            result.to[b] |= bit(a);
    return result;
}

static struct relation maybe(struct relation relation)
{
    return either(relation, identity(~0U));
}

static struct relation closure(struct relation relation)
{
    for (unsigned b = 0; b < graph.count; b++)
        for (unsigned a = 0; a < graph.count; a++)
            relation.to[a] |= has_bit(relation.to[a], b) ? relation.to[b] : 0;
    return relation;
}

static bool irreflexive(struct relation relation)
{
    unsigned loops = 0;
    for (unsigned a = 0; a < graph.count; a++)
        loops |= relation.to[a] & bit(a);
    return !loops;
}

static struct relation happens_before(void)
{
    struct relation sb = graph.sb, fences = identity(graph.fences), writes = identity(graph.writes);
    struct relation rs = then(then(then(writes, maybe(within(sb, graph.loc, true))), writes),
                              maybe(closure(then(graph.rf, graph.rmw))));
    struct relation released = then(then(identity(graph.releases), maybe(then(fences, sb))), rs);
    struct relation acquired = then(maybe(then(sb, fences)), identity(graph.acquires));
    return closure(either(sb, then(then(released, graph.rf), acquired)));
}

static bool is_consistent(void)
{
    struct relation sb = graph.sb, mo = graph.mo, rb = then(inverse(graph.rf), mo);
    if (!irreflexive(then(then(rb, mo), inverse(graph.rmw))) ||
        !irreflexive(closure(either(sb, graph.rf))))
        return false;
    struct relation hb = happens_before(), eco = closure(either(either(graph.rf, mo), rb));
    if (!irreflexive(then(hb, maybe(eco))))
        return false;
    struct relation apart = within(sb, graph.loc, false);
    struct relation scb = either(either(sb, then(then(apart, hb), apart)),
                                 either(within(hb, graph.loc, true), either(mo, rb)));
    struct relation sc = identity(graph.seq_cst), fences = identity(graph.seq_cst & graph.fences);
    struct relation base =
        then(then(either(sc, then(fences, maybe(hb))), scb), either(sc, then(maybe(hb), fences)));
    struct relation fenced = then(then(fences, either(hb, then(then(hb, eco), hb))), fences);
    return irreflexive(closure(either(base, fenced)));
}

static uint32_t value_of(unsigned write)
{
    return write < LITMUS_LOCATIONS ? 0 : graph.operations[write] + 1;
}

static void choose_sources(unsigned reads)
{
    if (!reads) {
        if (is_consistent())
            litmus_add_outcome(graph.program, graph.values, graph.finals, graph.outcomes);
        return;
    }
    unsigned read = lowest_bit(reads), index = graph.operations[read];
    const struct litmus_operation *operation = &graph.program->operations[index];
    FOR_EACH_BIT (write, graph.writes & graph.loc.to[read] & ~graph.sb.to[read]) {
        if (operation->kind == 'C' &&
            (value_of(write) == operation->expected) != has_bit(graph.swaps, index))
            continue;
        graph.values[index] = value_of(write);
        graph.rf.to[write] |= bit(read);
        choose_sources(reads & ~bit(read));
        graph.rf.to[write] &= ~bit(read);
    }
}

/* Picks the next of the writes that are left at the location of the first. */
static void choose_order(unsigned left)
{
    if (!left) {
        choose_sources(graph.reads);
        return;
    }
    unsigned rivals = left & graph.loc.to[lowest_bit(left)];
    FOR_EACH_BIT (write, lowest_bit(left) < LITMUS_LOCATIONS ? bit(lowest_bit(left)) : rivals) {
        graph.mo.to[write] = rivals & ~bit(write);
        graph.finals[graph.locations[write]] = value_of(write);
        choose_order(left & ~bit(write));
    }
}

static void add_event(unsigned index, unsigned *kind, int order)
{
    const struct litmus_operation *operations = graph.program->operations;
    unsigned event = graph.count++;
    bool both = order == __ATOMIC_ACQ_REL || order == __ATOMIC_SEQ_CST;
    *kind |= bit(event);
    graph.operations[event] = index;
    graph.locations[event] = operations[index].location;
    graph.acquires |= kind != &graph.writes && (both || order == __ATOMIC_ACQUIRE) ? bit(event) : 0;
    graph.releases |= kind != &graph.reads && (both || order == __ATOMIC_RELEASE) ? bit(event) : 0;
    graph.seq_cst |= order == __ATOMIC_SEQ_CST ? bit(event) : 0;
    for (unsigned earlier = 0; earlier < event; earlier++)
        if (earlier < LITMUS_LOCATIONS ||
            operations[graph.operations[earlier]].thread == operations[index].thread)
            graph.sb.to[earlier] |= bit(event);
}

static void list_events(void)
{
    for (; graph.count < LITMUS_LOCATIONS; graph.count++)
        graph.locations[graph.count] = graph.count;
    graph.writes = bit(LITMUS_LOCATIONS) - 1;
    for (unsigned i = 0; i < graph.program->count; i++) {
        const struct litmus_operation *operation = &graph.program->operations[i];
        bool updates = operation->kind == 'X' || has_bit(graph.swaps, i);
        if (operation->kind == 'F')
            add_event(i, &graph.fences, operation->order);
        else if (operation->kind != 'W')
            add_event(i, &graph.reads,
                      operation->kind == 'C' && !updates ? operation->failure_order
                                                         : operation->order);
        if (updates)
            graph.rmw.to[graph.count - 1] = bit(graph.count);
        if (updates || operation->kind == 'W')
            add_event(i, &graph.writes, operation->order);
    }
    FOR_EACH_BIT (a, graph.reads | graph.writes)
        FOR_EACH_BIT (b, graph.reads | graph.writes)
            graph.loc.to[a] |= graph.locations[a] == graph.locations[b] ? bit(b) : 0;
}

void litmus_check_axioms(const struct litmus *program, struct outcomes *outcomes)
{
    unsigned compares = 0, swaps = 0;
    for (unsigned i = 0; i < program->count; i++)
        compares |= program->operations[i].kind == 'C' ? bit(i) : 0;
    outcomes->count = 0;
    do {
        graph = (struct candidate){.program = program, .outcomes = outcomes, .swaps = swaps};
        list_events();
        choose_order(graph.writes);
        swaps = (swaps - compares) & compares;
    } while (swaps);
}
