/* It reads the steps that do not happen before the access. Where that would take too long, it
 * builds an index by address. */
#include "runner/race/suspects.h"

#include "runner/fiber/trace.h"
#include "runner/race/accesses.h"

/* The budgets of the two methods, in comparisons: for any trace, and for each event. */
enum { BASE_BUDGET = 4096, SCAN_BUDGET = 8, INDEX_BUDGET = 4096, MAX_PLACES = 1 << 14 };

static struct {
    uint64_t comparisons;
    bool indexed, given_up;
    uint32_t index_length; /* how many events the index has */
    uint32_t place_count;
} search;

static struct accesses accesses;

/* The places that have raced and are no sites. They must not become sites during the run. */
static uintptr_t places[MAX_PLACES];
static struct table listed = {.limit = 4 * MAX_PLACES};

void suspects_begin(void)
{
    search = (__typeof__(search)){0};
    runtime.execution.races.count = 0;
}

static void note_place(const struct event *event)
{
    bool optional = event_is_plain(event->kind) || event->kind == EVENT_UNLOCK ||
                    event->kind == EVENT_READ_UNLOCK;
    if (!optional || sites_contain(&runtime.sites, event->pc) || search.place_count == MAX_PLACES)
        return;
    if (!search.place_count)
        table_clear(&listed);
    if (!(*table_at(&listed, event->pc))++)
        places[search.place_count++] = event->pc;
}

static bool has_prebuilt_side(const struct race *race)
{
    const struct event *events = trace_current()->events;
    return code_module(modules_encode(events[race->earlier.event].pc)) ||
           code_module(modules_encode(events[race->later.event].pc));
}

/* Races in prebuilt code are never reported, so they must not fill the list. */
static void displace_prebuilt(struct races *races, struct race race)
{
    for (uint32_t i = 0; i < races->count; i++) {
        if (has_prebuilt_side(&races->list[i])) {
            races->list[i] = race;
            return;
        }
    }
}

__attribute__((noinline)) static void add_race(uint32_t earlier, uint32_t later)
{
    const struct event *events = trace_current()->events, *a = &events[earlier],
                       *b = &events[later];
    struct races *races = &runtime.execution.races;
    note_place(a);
    note_place(b);
    for (uint32_t i = 0; i < races->count; i++)
        if (events[races->list[i].earlier.event].pc == a->pc &&
            events[races->list[i].later.event].pc == b->pc)
            return;
    struct race race = {{.event = earlier}, {.event = later}};
    if (races->count < MAX_RACES)
        races->list[races->count++] = race;
    else if (!has_prebuilt_side(&race))
        displace_prebuilt(races, race);
}

/* Returns how many events of the trace the running thread has seen of the other one. */
static uint32_t horizon(unsigned other)
{
    int32_t time = runtime.happens_before.running->clock.times[other];
    return (uint32_t)MAX(time - runtime.happens_before.origin, 0) / TICK;
}

static void scan(uint32_t later)
{
    const struct trace *trace = trace_current();
    const struct event event = trace->events[later];
    thread_set open = runtime.happens_before.started & ~thread_bit(event.thread);
    for (const struct step *step = trace->steps + trace->step_count - 1;
         open && step-- > trace->steps;) {
        uint32_t first = MAX(step->event, horizon(step->thread)), end = step[1].event;
        search.comparisons++;
        if (first > step->event)
            open &= ~thread_bit(step->thread);
        if (first >= end)
            continue;
        search.comparisons += end - first;
        for (const struct event *other = trace->events + first; other < trace->events + end;
             other++)
            if (UNLIKELY(other->address + other->size - event.address - 1 <
                         (uintptr_t)other->size + event.size - 1) &&
                events_race(other, &event))
                add_race((uint32_t)(other - trace->events), later);
    }
}

static struct access *find_alike(uint64_t granule, const struct event *event)
{
    for (struct access *access = accesses_first(&accesses, granule); access;
         access = accesses_next(&accesses, access), search.comparisons++) {
        const struct event *other = &trace_current()->events[access->item];
        if (other->thread == event->thread && other->pc == event->pc &&
            other->address == event->address && other->size == event->size &&
            other->kind == event->kind)
            return access;
    }
    return NULL;
}

/* An access replaces an earlier one like it, since whatever races with that one from now on races
 * with this one too. */
static void index_event(uint32_t index)
{
    const struct event *event = &trace_current()->events[index];
    struct granules granules = access_granules(event);
    for (uint64_t i = 0; i < granules.count; i++) {
        struct access *alike = find_alike(granules.first + i, event);
        if (alike)
            alike->item = index;
        else if (!accesses_add(&accesses, granules.first + i, index))
            search.given_up = true;
    }
}

static void compare(uint32_t earlier, uint32_t later)
{
    const struct event *events = trace_current()->events;
    search.comparisons++;
    if (earlier >= horizon(events[earlier].thread) && events_race(&events[earlier], &events[later]))
        add_race(earlier, later);
}

static void compare_granule(uint64_t granule, uint32_t later)
{
    for (struct access *access = accesses_first(&accesses, granule); access;
         access = accesses_next(&accesses, access))
        compare(access->item, later);
}

static bool is_over_budget(uint32_t length, uint64_t each)
{
    return search.comparisons > BASE_BUDGET + length * each;
}

static void look_up(uint32_t later)
{
    struct granules granules = access_granules(&trace_current()->events[later]);
    if (!search.indexed)
        accesses_clear(&accesses);
    search.indexed = true;
    /* The running thread's own step has no rivals, and a spin may yet remove part of it. */
    uint32_t end = runtime.log.step->event;
    for (; search.index_length < end && !search.given_up; search.index_length++) {
        index_event(search.index_length);
        search.given_up |= is_over_budget(later, INDEX_BUDGET);
    }
    if (granules.first == GRANULE_ANY) {
        for (uint32_t i = 1; i <= accesses.count; i++)
            compare(accesses.entries[i].item, later);
        return;
    }
    compare_granule(GRANULE_ANY, later);
    for (uint64_t i = 0; i < granules.count; i++)
        compare_granule(granules.first + i, later);
}

void suspects_examine(uint32_t event)
{
    if (search.given_up)
        return;
    if (search.indexed || is_over_budget(event, SCAN_BUDGET))
        look_up(event);
    else
        scan(event);
}

void suspects_rewind(uint32_t length)
{
    struct races *races = &runtime.execution.races;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < races->count; i++)
        if (races->list[i].later.event < length)
            races->list[kept++] = races->list[i];
    races->count = kept;
}

struct race_search suspects_end(struct sites *sites)
{
    bool new_sites = false;
    for (uint32_t i = 0; sites && i < search.place_count; i++)
        new_sites |= sites_add(sites, places[i]);
    return (struct race_search){!search.given_up, new_sites};
}
