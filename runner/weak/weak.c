#include "runner/weak/weak.h"

#include "runner/weak/axioms.h"
#include "runner/weak/strengthen.h"

/* A thread that keeps looking sees the newest store in the end. */
enum { MAX_STALE_IN_A_ROW = 2 };

enum { MAX_AGE = 15, PAIRS_PER_COST = 16 };

enum { WRITER_SLOTS = 256, SEVERAL_WRITERS = UINT8_MAX };

static struct graph graph;

static struct {
    uint32_t visible;           /* how many of the visible events the graph has */
    int stale_nodes[MAX_STALE]; /* for each entry of the trace's list */

    /* By a hash of the address: 0, the one thread that has written there plus 1, or
     * SEVERAL_WRITERS. It covers the first `noted` visible events. */
    uint8_t writers[WRITER_SLOTS];
    uint32_t noted;
} run;

/* The newest value of the location that holds an older one for a moment. */
static struct {
    void *address;
    size_t size;
    uint64_t value;
    trace_watcher watcher;
} loan;

void weak_clear(void)
{
    struct execution *execution = &runtime.execution;
    runtime.weak.engaged = execution->lacks_stale = execution->history.stale = false;
    execution->weaker_models = execution->history.reordered = execution->trace.stale_count = 0;
}

/* From the first access that is not seq_cst, every atomic operation may be stale. */
static void engage(void)
{
    runtime.weak.engaged = true;
    runtime.weak.order_limit = __ATOMIC_SEQ_CST + 1;
    run.visible = run.noted = 0;
    memset(run.writers, 0, sizeof run.writers);
    graph_clear(&graph, runtime.weak.has_sync_builtins);
}

static uint8_t *writer_at(uintptr_t address)
{
    return &run.writers[(address / 4 + (address >> 23) * 37) % WRITER_SLOTS];
}

/* Rules out most accesses without the graph. One can be stale only behind another thread's store,
 * and on x86 a store never is. */
static bool may_be_stale(const struct weak_access *access)
{
    const struct trace *trace = trace_current();
    if (access->kind == EVENT_STORE && (access->flags & EVENT_MACHINE))
        return false;
    for (; run.noted < trace->visible_count; run.noted++) {
        const struct event *event = &trace->events[trace->visible[run.noted]];
        if (event->kind == EVENT_READ || event->kind == EVENT_LOAD)
            continue;
        uint8_t *writer = writer_at(event->address), own = (uint8_t)(event->thread + 1);
        *writer = !*writer || *writer == own ? own : SEVERAL_WRITERS;
    }
    uint8_t writer = *writer_at((uintptr_t)access->address);
    return trace->truncated || (writer && writer != runtime.log.thread + 1);
}

/* Adds the events that the graph lacks. Returns false when it cannot hold them and one more. */
static bool catch_up(void)
{
    const struct trace *trace = trace_current();
    if (trace->truncated)
        return false;
    for (; run.visible < trace->visible_count && graph_has_room(&graph); run.visible++) {
        uint32_t index = trace->visible[run.visible];
        graph_add(&graph, &trace->events[index], index);
        runtime.engine.cost++;
    }
    return graph_has_room(&graph);
}

static uint64_t value_of(const struct graph_location *location, unsigned rank)
{
    return rank ? graph_store(&graph, location, rank)->value : location->initial;
}

/* Returns the event that the access is when it acts on the store of a rank below the top. */
static struct event event_at(const struct weak_access *access,
                             const struct graph_location *location, unsigned rank)
{
    uint64_t value = value_of(location, rank);
    bool fails = access->expected && memcmp(access->expected, &value, access->size) != 0;
    struct event event = {(uintptr_t)access->address,
                          value,
                          access->pc,
                          (uint32_t)access->size,
                          (uint8_t)(fails ? EVENT_LOAD : access->kind),
                          (uint8_t)(fails ? access->failure_flags : access->flags),
                          runtime.log.thread};
    strengthen_event(&event);
    return event;
}

static bool has_been_stale_for_long(const struct graph_location *location, uintptr_t pc)
{
    unsigned count = 0;
    for (int at = location->latest; at != NO_NODE; at = graph.nodes[at].earlier) {
        const struct graph_node *node = &graph.nodes[at];
        if (node->thread != runtime.log.thread || node->pc != pc)
            continue;
        if (!node->stale)
            break;
        count++;
    }
    return count >= MAX_STALE_IN_A_ROW;
}

/* Returns the strongest model that lets the event act on the store of that rank, as a set. It is
 * empty if none of `models` does. On x86 the stores can always run in their own order. */
static unsigned model_allowing(struct graph_location *location, const struct event *event,
                               unsigned rank, unsigned models)
{
    bool writes = event->kind != EVENT_LOAD;
    /* C11 does not say how seq_cst orders volatile accesses, so x86 decides that too. */
    if (event->flags & (EVENT_MACHINE | (graph.has_machine_access ? EVENT_SEQ_CST : 0)))
        models &= bit(MEMORY_TSO);
    bool tso = !writes && !(event->flags & EVENT_LOCKED);
    if ((!tso && !has_bit(models, MEMORY_C11)) || !models ||
        graph_is_barrier(&graph, location, event) ||
        (writes && graph_store(&graph, location, rank + 1)->reads))
        return 0;
    runtime.engine.cost += (uint64_t)(graph.node_count * graph.node_count / PAIRS_PER_COST);
    graph_propose(&graph, location, event, rank);
    unsigned model = !axioms_allow_c11(&graph)         ? 0
                     : tso && axioms_allow_tso(&graph) ? bit(MEMORY_TSO)
                                                       : bit(MEMORY_C11);
    graph_retract(&graph);
    return model & models;
}

/* Returns the set of ages that the access may have: by how many stores it is behind.
 *
 * If the thread could as well have run before the last store, then the reduction tries that order,
 * and a stale access would only repeat it. So each execution with a stale access is one that
 * sequential consistency lacks. */
static unsigned find_ages(const struct weak_access *access, struct graph_location *location)
{
    unsigned thread = runtime.log.thread, ages = bit(0);
    unsigned allowed = bit(runtime.engine.schedule.memory + 1) - bit(MEMORY_TSO);
    if (!location->top ||
        (location->last_store == location->newest &&
         !graph_follows_last_store(&graph, location, thread)) ||
        has_been_stale_for_long(location, access->pc))
        return ages;
    for (unsigned rank = graph_floor(&graph, location, thread); rank < location->top; rank++) {
        struct event event = event_at(access, location, rank);
        unsigned model = model_allowing(location, &event, rank, allowed | runtime.weak.probes);
        runtime.execution.weaker_models |= model & runtime.weak.probes;
        runtime.weak.probes &= ~model;
        if (!(model & allowed))
            continue;
        if (location->top - rank > MAX_AGE || trace_current()->stale_count == MAX_STALE)
            runtime.execution.lacks_stale = true;
        else
            ages |= bit(location->top - rank);
    }
    return ages;
}

/* The access reads what an older store has released, and leaves the newest one as it is. */
static void log_stale(const struct event *stale, const struct graph_node *source)
{
    unsigned flags = stale->flags;
    struct event *event = trace_log(stale->kind, &flags, stale->address, stale->size, stale->pc);
    if (runtime.races.active) {
        struct sync older = {.writer = stale->thread};
        FOR_EACH_BIT (thread, source ? graph.started : 0) {
            int known = source->released.times[thread];
            older.released.times[thread] = known ? event_time(graph.nodes[known - 1].event + 1) : 0;
        }
        races_synchronise(event, stale->kind, flags, stale->address, stale->size, &older);
    }
    trace_check(event, stale->address, stale->size);
}

/* Logs the access, and returns its copy of the location. */
static void *make_stale(const struct weak_access *access, struct graph_location *location,
                        unsigned rank)
{
    struct trace *trace = trace_current();
    struct event event = event_at(access, location, rank);
    const struct graph_node *source = graph_store(&graph, location, rank);
    uint32_t index = trace_length(), newer = graph_store(&graph, location, rank + 1)->event;
    struct graph_node *node = graph_propose(&graph, location, &event, rank);
    node->event = index;
    node->value = event.value;
    graph_accept(&graph);
    run.visible++;
    run.stale_nodes[trace->stale_count] = graph.node_count - 1;
    trace->stale[trace->stale_count++] =
        (struct stale_access){index, source ? source->event : NO_STORE, newer, event.value};
    log_stale(&event, source);
    trace->events[index].value = event.value;
    return &node->value;
}

void *weak_choose(const struct weak_access *access)
{
    if (!runtime.weak.engaged)
        engage();
    if (runtime.engine.completing_spin || access->size > sizeof graph.nodes->value ||
        !may_be_stale(access))
        return NULL;
    if (!catch_up()) {
        runtime.execution.lacks_stale = true;
        runtime.weak.order_limit = 0;
        return NULL;
    }
    struct graph_location *location =
        graph_locate(&graph, &(struct event){.address = (uintptr_t)access->address,
                                             .size = (uint32_t)access->size,
                                             .kind = (uint8_t)access->kind,
                                             .thread = runtime.log.thread});
    unsigned age = engine_choose_store(find_ages(access, location));
    return age ? make_stale(access, location, location->top - age) : NULL;
}

void weak_settle(void)
{
    memcpy(loan.address, &loan.value, loan.size);
    runtime.log.watcher = loan.watcher;
    runtime.weak.lent = false;
}

static void settle_and_watch(const struct event *event, bool pending)
{
    weak_settle();
    if (runtime.log.watcher)
        runtime.log.watcher(event, pending);
}

/* A watcher sees every event and scheduling point, so the hooks need no test of their own. */
static void lend(void *address, const void *older, size_t size)
{
    loan.address = address;
    loan.size = size;
    loan.watcher = runtime.log.watcher;
    memcpy(&loan.value, address, size);
    memcpy(address, older, size);
    runtime.weak.lent = true;
    runtime.log.watcher = settle_and_watch;
    runtime.log.limit = trace_current()->events;
}

void weak_machine_access(enum event_kind kind, unsigned flags, const void *address, size_t size,
                         uintptr_t pc)
{
    const struct weak_access access = {kind, flags | EVENT_MACHINE, .address = address,
                                       .size = size, .pc = pc};
    /* A frame may be gone by the time that the newest value is put back. */
    bool lendable = kind == EVENT_STORE || !engine_stacks_hold((uintptr_t)address);
    const void *older = weak_watches(__ATOMIC_RELAXED) && lendable ? weak_choose(&access) : NULL;
    if (older)
        lend((void *)address, older, size);
    else
        trace_access(kind, access.flags, address, size, pc);
}

/* Returns the calls that have returned before something that happens before the call's start. */
static unsigned calls_before(unsigned call, unsigned thread)
{
    const struct execution *execution = &runtime.execution;
    const struct clock *clock = NULL;
    for (const struct graph_node *node = graph.nodes; node < graph.nodes + graph.node_count; node++)
        if (node->thread == thread && node->event < execution->first_events[call])
            clock = &node->clock;
    unsigned calls = 0;
    FOR_EACH_BIT (other, clock ? graph.started & TEST_THREADS : 0) {
        int time = clock->times[other];
        int known = time ? execution_call_at(execution, graph.nodes[time - 1].event) : NO_CALL;
        calls |= known == NO_CALL ? 0 : execution->thread_calls[other] & (bit((unsigned)known) - 1);
    }
    return calls;
}

static unsigned call_of(uint32_t event)
{
    int call = execution_call_at(&runtime.execution, event);
    return call == NO_CALL ? 0 : bit((unsigned)call);
}

/* Returns the calls that made a stale store, or one that it comes before though it ran later. */
static unsigned reordered_calls(int stale)
{
    const struct graph_node *store = &graph.nodes[stale];
    unsigned calls = call_of(store->event);
    for (int at = store->earlier; at != NO_NODE; at = graph.nodes[at].earlier)
        if (graph.nodes[at].writes && graph.nodes[at].position > store->position)
            calls |= call_of(graph.nodes[at].event);
    return calls;
}

static void describe_stale_run(void)
{
    struct execution *execution = &runtime.execution;
    struct history *history = &execution->history;
    struct trace *trace = trace_current();
    history->stale = true;
    memset(history->outcome.preceding, 0, sizeof history->outcome.preceding);
    if (trace->truncated) {
        trace->stale_count = 0;
        history->reordered = bit(runtime.subject.test->concurrent) - 1;
        return;
    }
    execution->lacks_stale |= !catch_up();
    FOR_EACH_BIT (thread, TEST_THREADS)
        FOR_EACH_BIT (call, execution->thread_calls[thread])
            if (history->outcome.results[call].state == CALL_RETURNED)
                history->outcome.preceding[call] = (uint16_t)calls_before(call, thread);
    for (uint32_t i = 0; i < trace->stale_count; i++) {
        const struct graph_node *node = &graph.nodes[run.stale_nodes[i]];
        trace->stale[i].value = node->value;
        history->reordered |= node->writes ? reordered_calls(run.stale_nodes[i]) : 0;
    }
}

void weak_finish(void)
{
    if (runtime.weak.lent)
        weak_settle();
    if (trace_current()->stale_count)
        describe_stale_run();
}
