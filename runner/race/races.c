/* Clocks change only at synchronisation, so the trace falls into segments with one clock each.
 * Accesses are compared only where two segments are unordered, which under a lock is nowhere.
 * Where that would take too long, the analysis starts again and looks each access up in an index.
 */
#include "runner/race/races.h"

#include "base/bits.h"
#include "base/memory.h"
#include "runner/execution.h"
#include "runner/loader/modules.h"
#include "runner/race/accesses.h"
#include "runner/race/clock.h"

#include <string.h>

enum { MAX_SEGMENTS = 1 << 16, MAX_SYNCS = 1 << 20, SYNC_CACHE_SIZE = 1024, FEW_SYNCS = 32 };
enum { FEW_EVENTS = 16, FINE_FILTERS = 61, STRETCH = 64 * 8 };

/* The budgets of the two methods, in comparisons: for any trace, and for each event. */
enum { BASE_BUDGET = 4096, PAIRWISE_BUDGET = 16, INDEXED_BUDGET = 4096 };

struct segment {
    uint32_t first, end;
    const struct segment *previous; /* of the same thread */
    int32_t time;
    bool summarised;
    uint64_t touched, written, plain; /* unions of event_filter */
};

/* An address that threads synchronise on. A thread that acquires it comes after `released`. */
struct sync {
    struct clock released;
    uintptr_t address;
    uint16_t writer;
    bool tried;
};

struct thread_clocks {
    struct clock clock;
    struct clock fenced;   /* as of its last release fence */
    struct clock observed; /* what its next acquire fence takes in */
    const struct segment *last;
};

static struct segment segments[MAX_SEGMENTS];
static struct sync *syncs;
static struct table sync_numbers = {.limit = 4 * MAX_SYNCS}; /* of those after the first few */
static struct accesses accesses;
static uint32_t sync_cache[SYNC_CACHE_SIZE]; /* by a hash of the address: an index in `syncs` */

struct analysis {
    const struct trace *trace;
    struct sites *sites; /* or NULL */
    struct races *races;
    bool new_sites, any_tried, indexed;
    int64_t budget; /* the analysis has given up when it is negative */
    uint32_t segment_count, sync_count;
    unsigned threads;
    struct thread_clocks clocks[MAX_THREADS];
};

static uint32_t find_sync(struct analysis *analysis, uintptr_t address)
{
    uint32_t at = 0, count = analysis->sync_count;
    while (at < MIN(count, FEW_SYNCS) && syncs[at].address != address)
        at++;
    if (at == FEW_SYNCS) {
        if (count == FEW_SYNCS)
            table_clear(&sync_numbers);
        uint32_t *number = table_at(&sync_numbers, address);
        at = *number = *number ? *number : count;
    }
    if (at == MAX_SYNCS) {
        analysis->budget = -1;
        return 0;
    }
    if (at == count)
        syncs[analysis->sync_count++] = (struct sync){.address = address};
    return at;
}

static struct sync *sync_at(struct analysis *analysis, uintptr_t address)
{
    uint32_t *cached = &sync_cache[address / 2 % SYNC_CACHE_SIZE];
    if (*cached >= analysis->sync_count || syncs[*cached].address != address)
        *cached = find_sync(analysis, address);
    return &syncs[*cached];
}

static void learn_site(struct analysis *analysis, const struct event *event)
{
    bool optional = event_is_plain(event->kind) || event->kind == EVENT_UNLOCK ||
                    event->kind == EVENT_READ_UNLOCK;
    if (analysis->sites && optional && sites_add(analysis->sites, event->pc))
        analysis->new_sites = true;
}

static bool has_prebuilt_side(const struct trace *trace, const struct race *race)
{
    return code_module(modules_encode(trace->events[race->earlier.event].pc)) ||
           code_module(modules_encode(trace->events[race->later.event].pc));
}

/* Races in prebuilt code are never reported, so they must not fill the list. */
static void displace_prebuilt(const struct trace *trace, struct races *races, struct race race)
{
    for (uint32_t i = 0; i < races->count; i++) {
        if (has_prebuilt_side(trace, &races->list[i])) {
            races->list[i] = race;
            return;
        }
    }
}

__attribute__((noinline)) static void add_race(struct analysis *analysis, uint32_t earlier,
                                               uint32_t later)
{
    const struct trace *trace = analysis->trace;
    const struct event *a = &trace->events[earlier], *b = &trace->events[later];
    struct races *races = analysis->races;
    learn_site(analysis, a);
    learn_site(analysis, b);
    for (uint32_t i = 0; i < races->count; i++)
        if (trace->events[races->list[i].earlier.event].pc == a->pc &&
            trace->events[races->list[i].later.event].pc == b->pc)
            return;
    struct race race = {{.event = earlier}, {.event = later}};
    if (races->count < MAX_RACES)
        races->list[races->count++] = race;
    else if (!has_prebuilt_side(trace, &race))
        displace_prebuilt(trace, races, race);
}

static inline void compare(struct analysis *analysis, uint32_t earlier, uint32_t later)
{
    if (events_race(&analysis->trace->events[earlier], &analysis->trace->events[later]))
        add_race(analysis, earlier, later);
}

static void summarise(const struct trace *trace, struct segment *segment)
{
    if (segment->summarised)
        return;
    segment->summarised = true;
    segment->touched = segment->written = segment->plain = 0;
    for (const struct event *event = trace->events + segment->first;
         event < trace->events + segment->end; event++) {
        uint64_t filter = event_filter(event);
        segment->touched |= filter;
        segment->written |= event_writes(event->kind) ? filter : 0;
        segment->plain |= event_is_plain(event->kind) ? filter : 0;
    }
}

/* Compares an event with the granule's accesses that do not happen before it. Returns the thread's
 * own access of the same kind to the same bytes, or NULL. */
static struct access *compare_granule(struct analysis *analysis, uint64_t granule, uint32_t later)
{
    const struct event *events = analysis->trace->events, *event = &events[later];
    const struct clock *clock = &analysis->clocks[event->thread].clock;
    struct access *same = NULL;
    for (struct access *access = accesses_first(&accesses, granule); access;
         access = accesses_next(&accesses, access), analysis->budget--) {
        const struct event *other = &events[access->item];
        if (access->time > clock->times[other->thread])
            compare(analysis, access->item, later);
        else if (other->thread == event->thread && other->pc == event->pc &&
                 other->address == event->address && other->size == event->size &&
                 other->kind == event->kind)
            same = access;
    }
    return same;
}

/* An access replaces an earlier one like it, since whatever races with that one from now on races
 * with this one too. */
static void index_event(struct analysis *analysis, uint32_t later)
{
    const struct event *events = analysis->trace->events, *event = &events[later];
    const struct clock *clock = &analysis->clocks[event->thread].clock;
    struct granules granules = access_granules(event);
    int32_t time = clock->times[event->thread];
    if (granules.first != GRANULE_ANY)
        compare_granule(analysis, GRANULE_ANY, later);
    for (uint32_t i = 1; granules.first == GRANULE_ANY && i <= accesses.count;
         i++, analysis->budget--)
        if (accesses.entries[i].time > clock->times[events[accesses.entries[i].item].thread])
            compare(analysis, accesses.entries[i].item, later);
    for (uint64_t i = 0; i < granules.count; i++) {
        struct access *same = compare_granule(analysis, granules.first + i, later);
        if (same)
            *same = (struct access){later, time, same->next};
        else if (!accesses_add(&accesses, granules.first + i, later, time))
            analysis->budget = -1;
    }
}

/* Filters for long segments, whose own are full: one for each stretch of 64 words, modulo a count.
 */
struct fine_filters {
    uint64_t touched[FINE_FILTERS], written[FINE_FILTERS];
};

static void summarise_finely(const struct trace *trace, const struct segment *segment,
                             struct fine_filters *filters)
{
    memset(filters, 0, sizeof *filters);
    for (const struct event *event = trace->events + segment->first;
         event < trace->events + segment->end; event++) {
        uint64_t filter = event_filter(event), written = event_writes(event->kind) ? filter : 0;
        uintptr_t first = event->address / STRETCH, last = (event->address + event->size) / STRETCH;
        for (uintptr_t at = first; at <= MIN(last, first + FINE_FILTERS); at++) {
            filters->touched[at % FINE_FILTERS] |= filter;
            filters->written[at % FINE_FILTERS] |= written;
        }
    }
}

static bool passes_finely(const struct fine_filters *filters, const struct event *event)
{
    const uint64_t *others = event_writes(event->kind) ? filters->touched : filters->written;
    return event->address % STRETCH + event->size > STRETCH ||
           (event_filter(event) & others[event->address / STRETCH % FINE_FILTERS]);
}

__attribute__((noinline)) static void
compare_segments(struct analysis *analysis, struct segment *earlier, struct segment *later)
{
    const struct trace *trace = analysis->trace;
    summarise(trace, earlier);
    summarise(trace, later);
    uint64_t conflicts = (earlier->written & later->touched) | (earlier->touched & later->written);
    if (!(conflicts & (earlier->plain | later->plain)))
        return;
    struct fine_filters filters;
    bool fine =
        earlier->end - earlier->first > FEW_EVENTS && later->end - later->first > FEW_EVENTS;
    if (fine) {
        summarise_finely(trace, earlier, &filters);
        analysis->budget -= earlier->end - earlier->first;
    }
    for (uint32_t j = later->first; j < later->end && analysis->budget-- >= 0; j++) {
        if (fine ? !passes_finely(&filters, &trace->events[j])
                 : !(event_filter(&trace->events[j]) & conflicts))
            continue;
        analysis->budget -= earlier->end - earlier->first;
        for (uint32_t i = earlier->first; i < earlier->end; i++)
            compare(analysis, i, j);
    }
}

static inline void add_segment(struct analysis *analysis, unsigned thread, uint32_t first,
                               uint32_t end)
{
    if (first == end)
        return;
    if (UNLIKELY(analysis->indexed)) {
        for (; first < end && analysis->budget >= 0; first++)
            index_event(analysis, first);
        return;
    }
    if (UNLIKELY(analysis->segment_count == MAX_SEGMENTS)) {
        analysis->budget = -1;
        return;
    }
    struct thread_clocks *own = &analysis->clocks[thread];
    struct segment *segment = &segments[analysis->segment_count++];
    segment->first = first;
    segment->end = end;
    segment->previous = own->last;
    segment->time = own->clock.times[thread];
    segment->summarised = false;
    own->last = segment;
    FOR_EACH_BIT (other, analysis->threads & ~bit(thread))
        for (const struct segment *earlier = analysis->clocks[other].last;
             earlier && earlier->time > own->clock.times[other] && analysis->budget-- >= 0;
             earlier = earlier->previous)
            compare_segments(analysis, &segments[earlier - segments], segment);
}

/* Readers of an rwlock release to a clock of their own, which only writers acquire. */
static uintptr_t readers_key(const struct event *event)
{
    return event->address + 2;
}

/* Returns the entry of an event in the trace's list of stale accesses, or NULL. */
static const struct stale_access *find_stale(const struct trace *trace, const struct event *event)
{
    for (uint32_t i = 0; i < trace->stale_count; i++)
        if (&trace->events[trace->stale[i].event] == event)
            return &trace->stale[i];
    return NULL;
}

/* In a trace with stale accesses, each store also keeps what it released under a key of its own. */
static struct sync *sync_of_store(struct analysis *analysis, uint32_t event)
{
    return sync_at(analysis, ~(2 * (uintptr_t)event));
}

/* Returns what the event reads or follows at its address. */
static inline struct sync *sync_before(struct analysis *analysis, const struct event *event)
{
    const struct stale_access *stale =
        UNLIKELY(analysis->trace->stale_count) ? find_stale(analysis->trace, event) : NULL;
    return stale ? sync_of_store(analysis, stale->source) : sync_at(analysis, event->address);
}

/* Returns true when the store is stale, so that the newest store at its address stays as it is. */
__attribute__((noinline)) static bool
release_alone(struct analysis *analysis, const struct event *event, const struct clock *clock)
{
    const struct sync *before = sync_before(analysis, event);
    struct sync *own = sync_of_store(analysis, (uint32_t)(event - analysis->trace->events));
    if (event->kind != EVENT_STORE || before->writer == event->thread)
        own->released = before->released;
    own->writer = event->thread;
    clock_join(&own->released, clock, analysis->threads);
    return find_stale(analysis->trace, event);
}

static void acquire(struct analysis *analysis, struct thread_clocks *own, const struct event *event)
{
    if (event->kind == EVENT_FENCE) {
        if (event->flags & EVENT_ACQUIRES)
            clock_join(&own->clock, &own->observed, analysis->threads);
        return;
    }
    bool tried = (event->flags & EVENT_TRIED) || event->kind == EVENT_TRY_FAILED;
    bool reads = event->kind == EVENT_LOAD || event->kind == EVENT_UPDATE;
    if (!tried && !reads && !(event->flags & EVENT_ACQUIRES))
        return;
    struct sync *sync = sync_before(analysis, event);
    sync->tried |= tried;
    analysis->any_tried |= tried;
    if (event->flags & EVENT_ACQUIRES)
        clock_join(&own->clock, &sync->released, analysis->threads);
    else if (reads)
        clock_join(&own->observed, &sync->released, analysis->threads);
    if (event->flags & EVENT_AFTER_READERS)
        clock_join(&own->clock, &sync_at(analysis, readers_key(event))->released,
                   analysis->threads);
}

/* A store by another thread ends a release sequence; an update continues it. */
static void release(struct analysis *analysis, struct thread_clocks *own, const struct event *event)
{
    bool releases = event->flags & EVENT_RELEASES;
    if (event->kind == EVENT_FENCE) {
        own->fenced = own->clock;
        return;
    }
    if (UNLIKELY(analysis->trace->stale_count) &&
        release_alone(analysis, event, releases ? &own->clock : &own->fenced))
        return;
    struct sync *sync =
        sync_at(analysis, event->kind == EVENT_READ_UNLOCK ? readers_key(event) : event->address);
    if (event->kind == EVENT_STORE && sync->writer != event->thread)
        sync->released = (struct clock){{0}};
    if (event->kind == EVENT_STORE || releases)
        sync->writer = event->thread;
    clock_join(&sync->released, releases ? &own->clock : &own->fenced, analysis->threads);
}

static struct thread_clocks *clocks_of(struct analysis *analysis, unsigned thread)
{
    struct thread_clocks *own = &analysis->clocks[thread];
    if (!has_bit(analysis->threads, thread)) {
        analysis->threads |= bit(thread);
        own->clock = own->fenced = own->observed = (struct clock){{0}};
        own->last = NULL;
        own->clock.times[thread] = 1;
    }
    return own;
}

static void add_step(struct analysis *analysis, unsigned thread, uint32_t visible,
                     uint32_t end_visible, uint32_t *first, uint32_t end)
{
    const struct trace *trace = analysis->trace;
    struct thread_clocks *own = clocks_of(analysis, thread);
    for (; visible < end_visible; visible++) {
        uint32_t at = trace->visible[visible];
        const struct event *event = &trace->events[at];
        if (event_is_plain(event->kind))
            continue;
        if (event->flags & EVENT_ACQUIRES) {
            add_segment(analysis, thread, *first, at);
            *first = at;
        }
        acquire(analysis, own, event);
        if (event->flags & EVENT_RELEASES) {
            add_segment(analysis, thread, *first, at + 1);
            *first = at + 1;
            release(analysis, own, event);
            own->clock.times[thread]++;
        } else if (event->kind == EVENT_STORE || event->kind == EVENT_UPDATE) {
            release(analysis, own, event);
        }
    }
    add_segment(analysis, thread, *first, end);
    *first = end;
}

/* A trylock can only find a lock held if the holder can be preempted before it unlocks. */
static void learn_tried_unlocks(struct analysis *analysis)
{
    const struct trace *trace = analysis->trace;
    for (uint32_t visible = 0; visible < trace->visible_count; visible++) {
        const struct event *event = &trace->events[trace->visible[visible]];
        if ((event->kind == EVENT_UNLOCK || event->kind == EVENT_READ_UNLOCK) &&
            sync_at(analysis, event->address)->tried)
            learn_site(analysis, event);
    }
}

/* Whether the trace is nothing but whole critical sections of one lock, which orders all of it. */
static bool is_one_monitor(const struct trace *trace)
{
    uint32_t next = 0;
    for (const uint32_t *visible = trace->visible;
         visible + 1 < trace->visible + trace->visible_count; visible += 2) {
        const struct event *lock = &trace->events[visible[0]], *unlock = &trace->events[visible[1]];
        if (visible[0] != next || lock->kind != EVENT_LOCK || lock->flags != EVENT_ACQUIRES ||
            unlock->kind != EVENT_UNLOCK || unlock->flags != EVENT_RELEASES ||
            lock->address != trace->events->address || unlock->address != lock->address ||
            unlock->thread != lock->thread)
            return false;
        next = visible[1] + 1;
    }
    return next == trace->event_count;
}

/* Returns false when the method has spent its budget. */
static bool analyse_by(struct analysis *analysis, bool indexed)
{
    const struct trace *trace = analysis->trace;
    analysis->indexed = indexed;
    analysis->budget =
        BASE_BUDGET + (int64_t)trace->event_count * (indexed ? INDEXED_BUDGET : PAIRWISE_BUDGET);
    analysis->segment_count = analysis->sync_count = analysis->threads = 0;
    if (indexed)
        accesses_clear(&accesses);
    uint32_t first = 0;
    for (uint32_t i = 0; i < trace->step_count && analysis->budget >= 0; i++) {
        const struct step *step = &trace->steps[i];
        bool last = i + 1 == trace->step_count;
        add_step(analysis, step->thread, step->visible,
                 last ? trace->visible_count : step[1].visible, &first,
                 last ? trace->event_count : step[1].event);
    }
    return analysis->budget >= 0;
}

__attribute__((noinline)) static struct race_search
analyse(const struct trace *trace, struct sites *sites, struct races *races)
{
    struct analysis analysis;
    analysis.races = races;
    analysis.trace = trace;
    analysis.sites = sites;
    analysis.new_sites = analysis.any_tried = false;
    if (!syncs)
        syncs = memory_reserve(MAX_SYNCS * sizeof *syncs);
    bool complete = analyse_by(&analysis, false) || analyse_by(&analysis, true);
    if (analysis.any_tried)
        learn_tried_unlocks(&analysis);
    return (struct race_search){complete, analysis.new_sites};
}

/* A truncated trace may have lost the synchronisation that orders two of its accesses. */
struct race_search races_find(const struct trace *trace, struct sites *sites, struct races *races)
{
    races->count = 0;
    if (trace->truncated || is_one_monitor(trace))
        return (struct race_search){.complete = !trace->truncated};
    return analyse(trace, sites, races);
}
