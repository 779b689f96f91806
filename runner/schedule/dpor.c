/* It keeps the tree of decisions, with sleep sets, and queues of the branches still to take. A
 * subtree with no queued branch is never visited again, so its edges are freed. */
#include "runner/schedule/dpor.h"

#include "base/bits.h"
#include "base/memory.h"
#include "runner/schedule/dependence.h"

#include <limits.h>
#include <string.h>

/* No branch is queued while the tree has MAX_EDGES, so only the current path can add to that. */
enum { MAX_EDGES = 1 << 21, EDGE_ROOM = MAX_EDGES + 2 * MAX_DECISIONS, MAX_COST = 15, NO_EDGE = 0 };

/* An option taken at a decision, and the decision that it leads to. Edge 1 leads to the first. */
struct edge {
    uint32_t parent, next;       /* the next in its queue, or among the free edges */
    uint32_t children, sibling;  /* the edges taken so far, newest first */
    thread_set options, claimed; /* of the decision that it leads to */
    uint8_t option, cost, usual;
    uint8_t unfinished; /* how many of the edges from it are queued or have unfinished ones */
    bool free;
    struct footprint footprint; /* of the step that it starts */
};

/* A decision of the current execution. */
struct path_entry {
    uint32_t from, taken; /* the edges into and out of a decision */
    uint32_t step;        /* the step that it starts, or falls in */
    thread_set asleep;
    enum decision_type
        type; /* DECISION_THREAD also when the usual option was the only useful one */
};

struct dpor {
    struct scheduler scheduler;
    bool reduce, faults_first, outgrown;
    unsigned missed; /* the least cost of a schedule that it has had to leave out, or UINT_MAX */
    struct edge *edges;
    uint32_t edge_count, last_edge; /* how many are in use, and the highest that has been */
    uint32_t free_edges, queues[MAX_COST + 1];
    uint32_t leaf; /* the last edge of the current execution */
    bool running;  /* that execution has not finished */

    struct path_entry path[MAX_DECISIONS];
    uint32_t planned; /* how many decisions lead to the branch that this execution takes */
    uint32_t depth;   /* how many it has made */
    thread_set asleep;
    const struct footprint *sleepers[MAX_THREADS];
    uint32_t steps_seen;

    struct dependence *dependence;
    uint32_t linked; /* how many of the steps in `dependence` the next execution repeats */
};

static unsigned cost_of(const struct edge *from, unsigned option)
{
    return MIN(from->cost + (option != from->usual && !from->free ? 1U : 0U), (unsigned)MAX_COST);
}

/* Notes that schedules which branch off the current execution are left out. */
static void miss_branches(struct dpor *self)
{
    self->missed = MIN(self->missed, self->edges[self->leaf].cost);
}

static uint32_t add_edge(struct dpor *self, uint32_t parent, unsigned option)
{
    struct edge *from = &self->edges[parent];
    uint32_t index = self->free_edges ? self->free_edges : ++self->last_edge;
    self->free_edges = self->free_edges ? self->edges[index].next : NO_EDGE;
    self->edge_count++;
    from->claimed |= thread_bit(option);
    from->unfinished++;
    self->edges[index] = (struct edge){
        .parent = parent, .option = (uint8_t)option, .cost = (uint8_t)cost_of(from, option)};
    return index;
}

/* A finished edge itself stays until its parent is finished, for the sleep sets of its siblings. */
static void free_finished(struct dpor *self)
{
    for (uint32_t at = self->leaf; at && !self->edges[at].unfinished;) {
        for (uint32_t child = self->edges[at].children; child; child = self->edges[child].sibling) {
            self->edges[child].next = self->free_edges;
            self->free_edges = child;
            self->edge_count--;
        }
        at = self->edges[at].parent;
        self->edges[at].unfinished--;
    }
    self->leaf = NO_EDGE;
}

static void enqueue(struct dpor *self, uint32_t parent, thread_set options)
{
    FOR_EACH_BIT (option, options & ~self->edges[parent].claimed) {
        if (self->edge_count >= MAX_EDGES) {
            self->outgrown = true;
            self->missed = MIN(self->missed, cost_of(&self->edges[parent], option));
            continue;
        }
        uint32_t index = add_edge(self, parent, option);
        struct edge *edge = &self->edges[index];
        edge->next = self->queues[edge->cost];
        self->queues[edge->cost] = index;
    }
}

/* Returns the least cost of a queued branch, or UINT_MAX. */
static unsigned cheapest(const struct dpor *self)
{
    for (unsigned cost = 0; cost <= MAX_COST; cost++)
        if (self->queues[cost])
            return cost;
    return UINT_MAX;
}

static void take_edge(struct dpor *self, uint32_t index)
{
    struct edge *parent = &self->edges[self->edges[index].parent];
    self->edges[index].sibling = parent->children;
    parent->children = index;
}

static bool start(struct scheduler *scheduler)
{
    struct dpor *self = (struct dpor *)scheduler;
    unsigned cost = cheapest(self);
    if (cost == UINT_MAX)
        return false;
    free_finished(self);
    uint32_t target = self->leaf = self->queues[cost];
    self->queues[cost] = self->edges[target].next;
    self->running = true;
    take_edge(self, target);
    self->asleep = self->planned = self->steps_seen = 0;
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

/* Wakes the sleepers that the finished steps disturb. Returns false if a sleeper has had to run,
 * which makes the execution one that was seen before. */
static bool wake_sleepers(struct dpor *self, const struct trace *trace)
{
    for (; self->steps_seen < trace->step_count; self->steps_seen++) {
        if (has_bit(self->asleep, trace->steps[self->steps_seen].thread))
            return false;
        FOR_EACH_BIT (thread, self->asleep)
            if (dependence_disturbs(trace, self->steps_seen, self->sleepers[thread]))
                self->asleep &= ~thread_bit(thread);
    }
    return true;
}

static thread_set open_options(const struct choice *choice)
{
    return choice->forced ? choice->useful : choice->options;
}

static uint32_t extend(struct dpor *self, uint32_t from, const struct choice *choice)
{
    struct edge *edge = &self->edges[from];
    thread_set awake = choice->useful & ~(choice->type == DECISION_THREAD ? self->asleep : 0);
    edge->options = open_options(choice);
    edge->usual = (uint8_t)choice->usual;
    edge->free = choice->free || (self->faults_first && choice->type == DECISION_FAULT);
    if (!awake)
        return NO_EDGE;
    uint32_t taken =
        add_edge(self, from, has_bit(awake, choice->usual) ? choice->usual : lowest_bit(awake));
    take_edge(self, taken);
    self->leaf = taken;
    if (choice->type != DECISION_THREAD || !self->reduce)
        enqueue(self, from, awake);
    return taken;
}

static unsigned choose(struct scheduler *scheduler, const struct choice *choice)
{
    struct dpor *self = (struct dpor *)scheduler;
    struct path_entry *entry = &self->path[self->depth];
    const struct trace *trace = scheduler->trace;
    bool thread_choice = choice->type == DECISION_THREAD;
    if (trace->truncated)
        self->asleep = 0;
    else if (thread_choice && !wake_sleepers(self, trace) && self->depth >= self->planned)
        return CHOICE_ABANDON;
    entry->from = self->depth ? entry[-1].taken : 1;
    entry->step = thread_choice ? trace->step_count : trace->step_count - 1;
    entry->type = choice->useful == thread_bit(choice->usual) ? DECISION_THREAD : choice->type;
    entry->asleep = self->asleep;
    if (self->depth >= self->planned) {
        entry->taken = extend(self, entry->from, choice);
        if (entry->taken == NO_EDGE)
            return CHOICE_ABANDON;
    } else if (self->edges[entry->from].options != open_options(choice)) {
        miss_branches(self); /* the subject did not repeat itself */
        return CHOICE_ABANDON;
    }
    const struct edge *taken = &self->edges[entry->taken];
    for (uint32_t older = taken->sibling; older && thread_choice && self->reduce;
         older = self->edges[older].sibling) {
        const struct edge *edge = &self->edges[older];
        self->sleepers[edge->option] = &edge->footprint;
        self->asleep |= edge->footprint.valid ? thread_bit(edge->option) : 0;
    }
    self->depth++;
    return taken->option;
}

static bool reverse(void *context, uint32_t step, thread_set threads, unsigned best, bool may_block)
{
    struct dpor *self = context;
    uint32_t decision = self->scheduler.trace->steps[step].decision;
    if (decision >= self->depth)
        return false;
    const struct path_entry *entry = &self->path[decision];
    const struct edge *from = &self->edges[entry->from];
    thread_set runnable = threads & from->options;
    thread_set awake = runnable & ~entry->asleep;
    if (!runnable)
        enqueue(self, entry->from, from->options & ~entry->asleep);
    else if (awake && !(awake & from->claimed) && (may_block || awake == runnable))
        enqueue(self, entry->from, thread_bit(has_bit(awake, best) ? best : lowest_bit(awake)));
    return runnable;
}

/* A step that makes a decision, or that ends the execution, could do something else another time.
 * So it gets no valid footprint. */
static void record_footprints(struct dpor *self, uint32_t first, bool cut_short)
{
    const struct trace *trace = self->scheduler.trace;
    for (uint32_t depth = first; depth < self->depth; depth++) {
        const struct path_entry *entry = &self->path[depth];
        if (entry->step >= trace->step_count)
            continue;
        uint32_t decision = trace->steps[entry->step].decision;
        bool last = cut_short && entry->step + 1 == trace->step_count;
        if (decision == depth && !last)
            self->edges[entry->taken].footprint = dependence_footprint(trace, entry->step);
        else if (entry->type != DECISION_THREAD && decision < depth)
            self->edges[self->path[decision].taken].footprint.valid = false;
    }
}

static void finish(struct scheduler *scheduler, const struct execution *execution)
{
    struct dpor *self = (struct dpor *)scheduler;
    const struct trace *trace = scheduler->trace;
    struct result ending = execution->history.ending;
    bool cut_short = !result_passed(ending) && !result_has_reason(ending, REASON_ABANDONED);
    bool too_long = trace->truncated || execution->schedule->length == MAX_DECISIONS;
    self->running = false;
    self->outgrown |= too_long;
    if (too_long || (cut_short && !result_failed(ending)))
        miss_branches(self);
    if (!self->reduce || trace->truncated || self->depth < self->planned || !self->depth ||
        !trace->step_count)
        return;
    uint32_t branch = self->planned ? self->planned - 1 : 0;
    record_footprints(self, branch, cut_short);
    uint32_t first = self->planned ? self->path[branch].step : 0;
    uint32_t same = MIN(self->linked, first);
    self->linked = trace->step_count;
    if (!dependence_reverse_races(self->dependence, execution, same, first, reverse, self)) {
        self->linked = 0;
        self->outgrown = true;
        miss_branches(self);
    }
    if (cut_short)
        reverse(self, trace->step_count - 1, 0, 0, false);
}

struct dpor *dpor_new(void)
{
    struct dpor *self = memory_reserve(sizeof *self);
    self->scheduler = (struct scheduler){start, choose, finish, NULL, false};
    self->dependence = dependence_new();
    self->edges = memory_reserve(EDGE_ROOM * sizeof *self->edges);
    return self;
}

struct scheduler *dpor_begin(struct dpor *self, bool reduce)
{
    self->reduce = reduce;
    self->outgrown = self->running = self->faults_first = false;
    self->missed = UINT_MAX;
    self->edges[0] = self->edges[1] = (struct edge){0};
    self->edge_count = self->last_edge = 1;
    self->free_edges = self->leaf = NO_EDGE;
    self->depth = 0;
    memset(self->queues, 0, sizeof self->queues);
    self->queues[0] = 1;
    return &self->scheduler;
}

void dpor_put_faults_first(struct dpor *self)
{
    self->faults_first = true;
}

bool dpor_ended(const struct dpor *self)
{
    return cheapest(self) == UINT_MAX;
}

bool dpor_complete(const struct dpor *self)
{
    return self->missed == UINT_MAX;
}

bool dpor_outgrown(const struct dpor *self)
{
    return self->outgrown;
}

unsigned dpor_exhausted_cost(const struct dpor *self)
{
    unsigned running = self->running ? self->edges[self->leaf].cost : UINT_MAX;
    return MIN(MIN(running, self->missed), cheapest(self));
}
