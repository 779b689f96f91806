#include "runner/schedule/dependence.h"

#include "base/bits.h"
#include "base/memory.h"
#include "runner/race/accesses.h"
#include "runner/race/clock.h"

/* An execution with more than SHORT_STEPS is indexed, and its analysis may look at STEP_BUDGET
 * other steps for each of its own. */
enum {
    MAX_STEPS = TRACE_CAPACITY,
    SHORT_STEPS = 128,
    STEP_BUDGET = 2048,
    LONG_LIST = 16,
    NONE = -1
};

/* A step, or the one that a blocked thread would take. A clock holds, for each thread, the number
 * from 1 of its last step that comes before this one in every equivalent execution. */
struct node {
    struct clock *clock;
    const struct event *pending; /* for a blocked thread: its one event */
    uint32_t first_visible, end_visible;
    uint64_t touched, written; /* unions of event_filter */
    int previous;              /* the thread's step before this one */
    uint8_t thread, flags;
};

struct dependence {
    struct node nodes[MAX_STEPS + 1];
    unsigned width;
    _Alignas(struct clock)
        int32_t times[(MAX_STEPS + 2) * MAX_THREADS]; /* the clocks, packed to that width */

    /* These serve long executions. */
    struct accesses accesses; /* the steps so far, by access_key */
    int switches[MAX_STEPS];  /* by step: the next step of another thread */
};

struct dependence *dependence_new(void)
{
    return memory_reserve(sizeof(struct dependence));
}

static uint32_t end_visible(const struct trace *trace, uint32_t step)
{
    return step + 1 < trace->step_count ? trace->steps[step + 1].visible : trace->visible_count;
}

/* Real time orders one call's return and another's start. Steps have these flags only in executions
 * where real time matters. Reversing only a start and a later return would seem to be enough, but
 * sleep sets then lose outcomes. */
static bool ordered_in_time(unsigned a, unsigned b)
{
    return ((a & STEP_ENDS_CALL) && (b & STEP_BEGINS_CALL)) ||
           ((b & STEP_ENDS_CALL) && (a & STEP_BEGINS_CALL));
}

struct footprint dependence_footprint(const struct trace *trace, uint32_t step)
{
    struct footprint footprint = {.flags = trace->steps[step].flags, .valid = true};
    for (uint32_t index = trace->steps[step].visible; index < end_visible(trace, step); index++) {
        const struct event *event = &trace->events[trace->visible[index]];
        if (footprint.count == FOOTPRINT_TOUCHES)
            return (struct footprint){.valid = false};
        footprint.touches[footprint.count++] =
            (struct touch){event->address, event->size, event_writes(event->kind)};
    }
    return footprint;
}

bool dependence_disturbs(const struct trace *trace, uint32_t step,
                         const struct footprint *footprint)
{
    for (uint32_t index = trace->steps[step].visible; index < end_visible(trace, step); index++) {
        for (unsigned i = 0; i < footprint->count; i++) {
            const struct touch *touch = &footprint->touches[i];
            struct event other = {.address = touch->address,
                                  .size = touch->size,
                                  .kind = touch->writes ? EVENT_WRITE : EVENT_READ};
            if (events_conflict(&trace->events[trace->visible[index]], &other))
                return true;
        }
    }
    return ordered_in_time(footprint->flags, trace->steps[step].flags);
}

static const struct event *event_of(const struct trace *trace, const struct node *node,
                                    uint32_t index)
{
    return node->pending ? node->pending : &trace->events[trace->visible[index]];
}

/* Whether `later` could not have happened before `earlier`, since it waited for it. */
static bool enables(const struct event *earlier, const struct event *later)
{
    if (later->flags & EVENT_TRIED)
        return false;
    if (earlier->kind == EVENT_TRY_FAILED &&
        (later->kind == EVENT_LOCK || later->kind == EVENT_TAKE))
        return true;
    if (later->kind == EVENT_LOCK || later->kind == EVENT_READ_LOCK)
        return earlier->kind == EVENT_UNLOCK || earlier->kind == EVENT_READ_UNLOCK;
    return later->kind == EVENT_TAKE && earlier->kind == EVENT_POST && !earlier->value;
}

/* Only a step's first event may block. Two steps race head on when the later one's first event is
 * part of the race, and was not blocked before the earlier step. */
enum relation { INDEPENDENT, ENABLING, RACING, RACING_HEAD_ON };

static bool may_conflict(const struct node *a, const struct node *b)
{
    return (a->written & b->touched) | (a->touched & b->written);
}

static enum relation relate(const struct trace *trace, const struct node *earlier,
                            const struct node *later)
{
    enum relation relation = ordered_in_time(earlier->flags, later->flags) ? RACING : INDEPENDENT;
    if (!may_conflict(earlier, later))
        return relation;
    for (uint32_t i = earlier->first_visible; i < earlier->end_visible; i++) {
        const struct event *a = event_of(trace, earlier, i);
        for (uint32_t j = later->first_visible; j < later->end_visible; j++) {
            const struct event *b = event_of(trace, later, j);
            if (!events_conflict(a, b))
                continue;
            if (j == later->first_visible)
                return enables(a, b)                       ? ENABLING
                       : b->kind == EVENT_LOCK && a->value ? RACING
                                                           : RACING_HEAD_ON;
            relation = RACING;
        }
    }
    return relation;
}

struct analysis {
    const struct trace *trace;
    struct node *nodes;
    struct dependence *index; /* NULL for a short execution */
    int64_t budget;           /* the analysis has given up when it is negative */
    int last[MAX_THREADS];
    thread_set threads;
    unsigned width;
    reversal reverse;
    void *context;
};

/* Returns the threads that can start an execution in which `later` overtakes `earlier`. */
static thread_set initials(struct analysis *analysis, int earlier, int later)
{
    const struct node *nodes = analysis->nodes;
    thread_set all = analysis->threads | thread_bit(nodes[later].thread);
    unsigned racer = nodes[earlier].thread;
    thread_set seen = thread_bit(racer), found = 0;
    int firsts[MAX_THREADS];
    thread_set leading = 0; /* threads with a step between the two that does not follow `earlier` */
    for (int i = earlier + 1; i <= later && seen != all; i++) {
        const struct node *node = &nodes[i];
        if (has_bit(seen, node->thread)) {
            if (analysis->index && i < later) {
                i = MIN(analysis->index->switches[i], later) - 1;
                analysis->budget--;
            }
            continue;
        }
        seen |= thread_bit(node->thread);
        if (i != later && node->clock->times[racer] > earlier)
            continue;
        bool initial = true;
        FOR_EACH_BIT (other, leading)
            initial &= node->clock->times[other] <= firsts[other];
        found |= initial ? thread_bit(node->thread) : 0;
        leading |= thread_bit(node->thread);
        firsts[node->thread] = i;
    }
    return found;
}

static void summarise(const struct trace *trace, struct node *node)
{
    node->touched = node->written = 0;
    for (uint32_t index = node->first_visible; index < node->end_visible; index++) {
        const struct event *event = event_of(trace, node, index);
        node->touched |= event_filter(event);
        node->written |= event_writes(event->kind) ? event_filter(event) : 0;
    }
}

static bool may_block(const struct trace *trace, const struct node *node)
{
    const struct event *event =
        node->first_visible < node->end_visible ? event_of(trace, node, node->first_visible) : NULL;
    return event && (event->kind == EVENT_LOCK || event->kind == EVENT_READ_LOCK ||
                     event->kind == EVENT_TAKE);
}

static uint64_t access_key(uint64_t granule, unsigned thread, bool writes)
{
    return (granule * MAX_THREADS + thread) * 2 + writes;
}

/* A step that real time orders is filed as one that may write anywhere. */
static void index_node(struct analysis *analysis, int index)
{
    const struct node *node = &analysis->nodes[index];
    struct accesses *accesses = &analysis->index->accesses;
    bool fits = !node->flags || accesses_add(accesses, access_key(GRANULE_ANY, node->thread, true),
                                             (uint32_t)index);
    for (uint32_t at = node->first_visible; at < node->end_visible; at++) {
        const struct event *event = event_of(analysis->trace, node, at);
        struct granules granules = access_granules(event);
        bool writes = event_writes(event->kind) || granules.first == GRANULE_ANY;
        for (uint64_t i = 0; i < granules.count; i++)
            fits &= accesses_add(accesses, access_key(granules.first + i, node->thread, writes),
                                 (uint32_t)index);
    }
    if (!fits)
        analysis->budget = -1;
}

/* Returns the latest step under the key that is `at` or before it, or NONE. Where that would take a
 * long walk, it returns `at`. */
static int latest_access(struct analysis *analysis, uint64_t key, int at)
{
    struct accesses *accesses = &analysis->index->accesses;
    const struct access *access = accesses_first(accesses, key);
    for (unsigned looked = 0; access && (int)access->item > at; looked++, analysis->budget--) {
        if (looked == LONG_LIST)
            return at;
        access = accesses_next(accesses, access);
    }
    return access ? (int)access->item : NONE;
}

/* Skips back from the step `at`, over those of its thread that touch nothing near what `node` does.
 */
__attribute__((noinline)) static int skip_by_index(struct analysis *analysis,
                                                   const struct node *node, int at)
{
    unsigned thread = analysis->nodes[at].thread;
    int latest = latest_access(analysis, access_key(GRANULE_ANY, thread, true), at);
    for (uint32_t index = node->first_visible; index < node->end_visible; index++) {
        const struct event *event = event_of(analysis->trace, node, index);
        struct granules granules = access_granules(event);
        if (granules.first == GRANULE_ANY)
            return at;
        for (uint64_t i = 0; i < granules.count; i++) {
            for (unsigned reads = 0; reads <= event_writes(event->kind); reads++) {
                int found =
                    latest_access(analysis, access_key(granules.first + i, thread, !reads), at);
                latest = MAX(latest, found);
            }
        }
    }
    return latest;
}

/* Returns the latest step of one thread, from `at` back to `least`, that the filters do not rule
 * out, or NONE. */
static int next_candidate(struct analysis *analysis, const struct node *node, int at, int least)
{
    const struct node *nodes = analysis->nodes;
    for (; at >= least; at = nodes[at].previous) {
        if (UNLIKELY(analysis->index)) {
            analysis->budget--;
            at = skip_by_index(analysis, node, at);
            if (at < least)
                break;
        }
        if (may_conflict(&nodes[at], node) || ordered_in_time(nodes[at].flags, node->flags))
            return at;
    }
    return NONE;
}

/* Computes a step's clock, by walking back over the steps of other threads that nothing yet orders
 * before it. With `report`, it also asks for their races to be reversed. */
static void link_node(struct analysis *analysis, int index, bool report)
{
    const struct trace *trace = analysis->trace;
    struct node *nodes = analysis->nodes, *node = &nodes[index];
    int cursors[MAX_THREADS];
    thread_set open = analysis->threads & ~thread_bit(node->thread);
    summarise(trace, node);
    node->previous = analysis->last[node->thread];
    if (node->previous == NONE)
        clock_fill(node->clock, 0, analysis->width);
    else
        clock_copy(node->clock, nodes[node->previous].clock, analysis->width);
    struct clock settled; /* leaves out the steps that it could not overtake */
    clock_copy(&settled, node->clock, analysis->width);
    FOR_EACH_LANE(lane, analysis->width, cursors[lane] = analysis->last[lane]);
    while (open && (node->touched || node->flags) && analysis->budget >= 0) {
        int at = NONE;
        FOR_EACH_BIT (thread, open) {
            cursors[thread] =
                next_candidate(analysis, node, cursors[thread], settled.times[thread]);
            if (cursors[thread] == NONE)
                open &= ~thread_bit(thread);
            at = MAX(at, cursors[thread]);
        }
        if (at == NONE)
            break;
        cursors[nodes[at].thread] = nodes[at].previous;
        enum relation relation = relate(trace, &nodes[at], node);
        if (relation != INDEPENDENT)
            clock_join(node->clock, nodes[at].clock, analysis->width);
        if (relation == INDEPENDENT || (report && relation == ENABLING))
            continue;
        bool reversed = report && analysis->reverse(analysis->context, (uint32_t)at,
                                                    initials(analysis, at, index), node->thread,
                                                    may_block(trace, node));
        if (!report || !may_block(trace, node) || (reversed && relation == RACING_HEAD_ON))
            clock_join(&settled, nodes[at].clock, analysis->width);
    }
    node->clock->times[node->thread] = index + 1;
}

static void begin_index(struct analysis *analysis, struct dependence *dependence)
{
    const struct step *steps = analysis->trace->steps;
    int count = (int)analysis->trace->step_count;
    analysis->index = dependence;
    analysis->budget = (int64_t)count * STEP_BUDGET;
    accesses_clear(&dependence->accesses);
    dependence->switches[count - 1] = count;
    for (int i = count - 1; i-- > 0;)
        dependence->switches[i] =
            steps[i].thread == steps[i + 1].thread ? dependence->switches[i + 1] : i + 1;
}

static struct clock *clock_at(struct dependence *dependence, uint32_t step)
{
    return (struct clock *)&dependence->times[step * (size_t)dependence->width];
}

bool dependence_reverse_races(struct dependence *dependence, const struct execution *execution,
                              uint32_t same, uint32_t first, reversal reverse, void *context)
{
    const struct trace *trace = &execution->trace;
    struct node *nodes = dependence->nodes;
    unsigned width = execution->clock_width;
    struct analysis analysis;
    analysis.trace = trace;
    analysis.nodes = nodes;
    analysis.index = NULL;
    analysis.budget = 0;
    analysis.threads = 0;
    analysis.width = width;
    analysis.reverse = reverse;
    analysis.context = context;
    FOR_EACH_LANE(lane, width, analysis.last[lane] = NONE);
    same = width == dependence->width ? same : 0;
    dependence->width = width;
    uint32_t count = trace->step_count;
    if (count > MAX_STEPS)
        return false;
    if (count > SHORT_STEPS)
        begin_index(&analysis, dependence);
    for (uint32_t i = 0; i < count; i++) {
        const struct step *step = &trace->steps[i];
        if (i >= same) {
            nodes[i] = (struct node){.clock = clock_at(dependence, i),
                                     .first_visible = step->visible,
                                     .end_visible = end_visible(trace, i),
                                     .thread = step->thread,
                                     .flags = step->flags & (STEP_BEGINS_CALL | STEP_ENDS_CALL)};
            link_node(&analysis, (int)i, i >= first);
        }
        if (UNLIKELY(analysis.index))
            index_node(&analysis, (int)i);
        analysis.last[step->thread] = (int)i;
        analysis.threads |= thread_bit(step->thread);
    }
    /* A step that was never taken might have been any part of its call. */
    FOR_EACH_BIT (id, execution->blocked_threads) {
        nodes[count] = (struct node){.clock = clock_at(dependence, count),
                                     .pending = &execution->pending[id],
                                     .end_visible = 1,
                                     .thread = (uint8_t)id,
                                     .flags = STEP_BEGINS_CALL | STEP_ENDS_CALL};
        link_node(&analysis, (int)count, true);
    }
    return analysis.budget >= 0;
}
