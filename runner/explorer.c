/* The tree of decisions, with sleep sets, and a queue of the branches still to take. */
#include "base/memory.h"
#include "runner/dependence.h"
#include "runner/engine.h"
#include "runner/scheduler.h"

enum { MAX_EDGES = 1 << 20, MAX_COST = 15, NO_EDGE = 0 };

/* An option taken at a decision, and the decision that it leads to. Edge 1 leads to the first. */
struct edge {
    uint32_t parent, next_queued;
    uint32_t children, sibling; /* the edges taken so far, newest first */
    uint16_t options, claimed;  /* of the decision that it leads to */
    uint8_t option, cost, usual;
    bool free;
    struct footprint footprint; /* of the step that it starts */
};

struct visit {
    uint32_t from, taken; /* the edges into and out of a decision */
    uint32_t step;        /* that it starts, or falls in */
    unsigned asleep;
    enum choice_kind kind;
};

struct explorer {
    struct scheduler scheduler;
    bool reduce, complete;
    struct edge *edges;
    uint32_t edge_count, queues[MAX_COST + 1];

    struct visit path[MAX_DECISIONS];
    uint32_t planned, depth;
    unsigned asleep;
    const struct footprint *sleepers[MAX_THREADS];
    uint32_t steps_seen;

    struct dependence *dependence;
    uint32_t linked; /* the steps that it has, and that the next execution repeats */
};

static uint32_t add_edge(struct explorer *self, uint32_t parent, unsigned option)
{
    struct edge *from = &self->edges[parent];
    unsigned cost = from->cost + (option != from->usual && !from->free ? 1U : 0U);
    from->claimed |= (uint16_t)bit(option);
    self->edges[++self->edge_count] = (struct edge){
        .parent = parent, .option = (uint8_t)option, .cost = (uint8_t)MIN(cost, MAX_COST)};
    return self->edge_count;
}

static void enqueue(struct explorer *self, uint32_t parent, unsigned options)
{
    FOR_EACH_BIT (option, options & ~(unsigned)self->edges[parent].claimed) {
        if (self->edge_count >= MAX_EDGES - MAX_DECISIONS) {
            self->complete = false;
            return;
        }
        uint32_t index = add_edge(self, parent, option);
        struct edge *edge = &self->edges[index];
        edge->next_queued = self->queues[edge->cost];
        self->queues[edge->cost] = index;
    }
}

static void take_edge(struct explorer *self, uint32_t index)
{
    struct edge *parent = &self->edges[self->edges[index].parent];
    self->edges[index].sibling = parent->children;
    parent->children = index;
}

static bool start(struct scheduler *scheduler)
{
    struct explorer *self = (struct explorer *)scheduler;
    unsigned cost = 0;
    while (cost <= MAX_COST && !self->queues[cost])
        cost++;
    if (cost > MAX_COST)
        return false;
    if (self->edge_count >= MAX_EDGES - MAX_DECISIONS)
        return self->complete = false;
    uint32_t target = self->queues[cost];
    self->queues[cost] = self->edges[target].next_queued;
    take_edge(self, target);
    self->planned = self->steps_seen = self->asleep = 0;
    for (uint32_t at = target; self->edges[at].parent; at = self->edges[at].parent)
        self->planned++;
    uint32_t depth = self->planned;
    for (uint32_t at = target; depth && (depth > self->depth || self->path[depth - 1].taken != at);
         at = self->edges[at].parent)
        self->path[--depth].taken = at;
    self->linked = depth < self->depth ? MIN(self->linked, self->path[depth].step) : 0;
    self->depth = 0;
    return true;
}

/* Wakes the sleepers that the finished steps disturb. False if a sleeper has had to run, which
 * makes the execution one that was seen before. */
static bool wake_sleepers(struct explorer *self, uint32_t finished)
{
    for (; self->steps_seen < finished; self->steps_seen++) {
        if (has_bit(self->asleep, trace.steps[self->steps_seen].thread))
            return false;
        FOR_EACH_BIT (thread, self->asleep)
            if (dependence_disturbs(self->steps_seen, self->sleepers[thread]))
                self->asleep &= ~bit(thread);
    }
    return true;
}

static uint32_t extend(struct explorer *self, uint32_t from, const struct choice *choice)
{
    struct edge *edge = &self->edges[from];
    unsigned awake = choice->useful & ~(choice->kind == CHOICE_THREAD ? self->asleep : 0);
    edge->options = (uint16_t)choice->options;
    edge->usual = (uint8_t)choice->usual;
    edge->free = choice->free;
    if (!awake)
        return NO_EDGE;
    uint32_t taken =
        add_edge(self, from, has_bit(awake, choice->usual) ? choice->usual : lowest_bit(awake));
    take_edge(self, taken);
    if (choice->kind != CHOICE_THREAD || !self->reduce)
        enqueue(self, from, awake);
    return taken;
}

static unsigned choose(struct scheduler *scheduler, const struct choice *choice)
{
    struct explorer *self = (struct explorer *)scheduler;
    struct visit *visit = &self->path[self->depth];
    bool thread_choice = choice->kind == CHOICE_THREAD;
    if (trace.wrapped)
        self->asleep = 0;
    else if (thread_choice && !wake_sleepers(self, trace.step_count) &&
             self->depth >= self->planned)
        return CHOICE_ABANDON;
    visit->from = self->depth ? visit[-1].taken : 1;
    visit->step = thread_choice ? trace.step_count : trace.step_count - 1;
    visit->kind = choice->useful == bit(choice->usual) ? CHOICE_THREAD : choice->kind;
    visit->asleep = self->asleep;
    if (self->depth >= self->planned) {
        visit->taken = extend(self, visit->from, choice);
        if (visit->taken == NO_EDGE)
            return CHOICE_ABANDON;
    } else if (self->edges[visit->from].options != choice->options) {
        self->complete = false; /* the subject did not repeat itself */
        return CHOICE_ABANDON;
    }
    const struct edge *taken = &self->edges[visit->taken];
    for (uint32_t older = taken->sibling; older && thread_choice && self->reduce;
         older = self->edges[older].sibling) {
        const struct edge *edge = &self->edges[older];
        self->sleepers[edge->option] = &edge->footprint;
        self->asleep |= edge->footprint.valid ? bit(edge->option) : 0;
    }
    self->depth++;
    return taken->option;
}

static bool reverse(void *context, uint32_t step, unsigned threads, unsigned best, bool may_block)
{
    struct explorer *self = context;
    uint32_t decision = trace.steps[step].decision;
    if (decision >= self->depth)
        return false;
    const struct visit *visit = &self->path[decision];
    const struct edge *from = &self->edges[visit->from];
    unsigned runnable = threads & from->options;
    unsigned awake = runnable & ~visit->asleep;
    if (!runnable)
        enqueue(self, visit->from, from->options & ~visit->asleep);
    else if (awake && !(awake & from->claimed) && (may_block || awake == runnable))
        enqueue(self, visit->from, bit(has_bit(awake, best) ? best : lowest_bit(awake)));
    return runnable;
}

/* A step that makes a choice, or ends the execution, could do something else another time. */
static void record_footprints(struct explorer *self, uint32_t first, bool cut_short)
{
    for (uint32_t depth = first; depth < self->depth; depth++) {
        const struct visit *visit = &self->path[depth];
        if (visit->step >= trace.step_count)
            continue;
        uint32_t decision = trace.steps[visit->step].decision;
        bool last = cut_short && visit->step + 1 == trace.step_count;
        if (decision == depth && !last)
            self->edges[visit->taken].footprint = dependence_footprint(visit->step);
        else if (visit->kind != CHOICE_THREAD && decision < depth)
            self->edges[self->path[decision].taken].footprint.valid = false;
    }
}

static void finish(struct scheduler *scheduler)
{
    struct explorer *self = (struct explorer *)scheduler;
    enum end end = engine.ending.end;
    bool cut_short = end != END_AT_REST && end != END_ABANDONED;
    if (end == END_BUDGET || end == END_UNMODELLED || trace.wrapped ||
        engine.schedule.length == MAX_DECISIONS)
        self->complete = false;
    if (!self->reduce || trace.wrapped || self->depth < self->planned || !trace.step_count)
        return;
    uint32_t branch = self->planned ? self->planned - 1 : 0;
    record_footprints(self, branch, cut_short);
    uint32_t first = self->planned ? self->path[branch].step : 0;
    if (!dependence_reverse_races(self->dependence, MIN(self->linked, first), first, reverse, self))
        self->complete = false;
    self->linked = trace.step_count;
    if (cut_short)
        reverse(self, trace.step_count - 1, 0, 0, false);
}

struct explorer *explorer_new(void)
{
    struct explorer *self = memory_reserve(sizeof *self);
    self->scheduler = (struct scheduler){start, choose, finish};
    self->dependence = dependence_new();
    self->edges = memory_reserve((MAX_EDGES + 2) * sizeof *self->edges);
    return self;
}

struct scheduler *explorer_begin(struct explorer *self, bool reduce)
{
    self->reduce = reduce;
    self->complete = true;
    self->edges[0] = self->edges[1] = (struct edge){0};
    self->edge_count = 1;
    self->depth = 0;
    memset(self->queues, 0, sizeof self->queues);
    self->queues[0] = 1;
    return &self->scheduler;
}

bool explorer_complete(const struct explorer *self)
{
    return self->complete;
}
