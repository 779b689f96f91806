#include "runner/race/races.h"

#include "runner/fiber/trace.h"
#include "runner/race/suspects.h"

#define NOTHING_TO_CHECK ((const struct event *)UINTPTR_MAX)

enum { WIDE_SIZE = 2048 };

static struct race_filter *const filter = &runtime.races;
static uint32_t longest; /* the most events that the last run that was searched has had */

void races_start(void)
{
    filter->checked = NOTHING_TO_CHECK;
    happens_before_start();
}

void races_begin(void)
{
    if (happens_before_begin(longest))
        memset(filter->cells, 0, sizeof filter->cells);
    FOR_EACH_BIT (id, runtime.engine.sets.live)
        happens_before_add_thread(id);
    longest = filter->wide_count = 0;
    filter->active = true;
    filter->checked = trace_current()->events;
    suspects_begin();
}

void races_abandon(void)
{
    if (filter->active)
        longest = MAX(longest, trace_length());
    filter->active = false;
    filter->checked = NOTHING_TO_CHECK;
}

void races_rewind(uint32_t length)
{
    if (!filter->active)
        return;
    longest = MAX(longest, trace_length());
    happens_before_rewind(length);
    suspects_rewind(length);
    filter->checked = MIN(filter->checked, trace_current()->events + length);
}

/* Returns the epoch that stands for the running thread's access and those of `epoch` together. */
static inline int32_t extend(int32_t epoch)
{
    const struct thread_clocks *own = runtime.happens_before.running;
    return comes_after(own, epoch) ? own->epoch : runtime.happens_before.origin + NO_THREAD;
}

/* Adds an access to a cell. Returns false when it may race with one that the cell has. */
static inline bool add_to_cell(struct race_cell *cell, bool plain, bool writes)
{
    int32_t rivals = !plain ? cell->plain : writes ? cell->any : cell->writes;
    cell->any = extend(cell->any);
    cell->plain = plain ? extend(cell->plain) : cell->plain;
    cell->writes = writes ? extend(cell->writes) : cell->writes;
    return comes_after(runtime.happens_before.running, rivals);
}

static bool add_to_cells(const struct event *event)
{
    bool plain = event_is_plain(event->kind), writes = event_writes(event->kind), safe = true;
    const struct thread_clocks *own = runtime.happens_before.running;
    int32_t epoch = own->epoch;
    uintptr_t end = event->address + event->size;
    if (UNLIKELY(event->size >= RACE_CELLS * RACE_WORD)) {
        for (struct race_cell *cell = filter->cells; cell < filter->cells + RACE_CELLS; cell++)
            safe &= add_to_cell(cell, plain, writes);
        return safe;
    }
    for (uintptr_t word = event->address & -(uintptr_t)RACE_WORD; word < end; word += RACE_WORD) {
        struct race_cell *cell = race_cell_at(word);
        if (plain && comes_after(own, cell->any))
            *cell = (struct race_cell){epoch, epoch, writes ? epoch : cell->writes};
        else
            safe &= add_to_cell(cell, plain, writes);
    }
    return safe;
}

static bool meets_wide_access(const struct event *event)
{
    for (const struct wide_access *wide = filter->wide; wide < filter->wide + filter->wide_count;
         wide++)
        if (event->address < wide->end && wide->start < event->address + event->size &&
            !comes_after(runtime.happens_before.running, wide->epoch))
            return true;
    return false;
}

void races_check_slowly(const struct event *event)
{
    bool safe = false;
    if (UNLIKELY(event->size > WIDE_SIZE && filter->wide_count < MAX_WIDE_ACCESSES))
        filter->wide[filter->wide_count++] = (struct wide_access){
            event->address, event->address + event->size, runtime.happens_before.running->epoch};
    else
        safe = add_to_cells(event) && !meets_wide_access(event);
    if (!safe)
        suspects_examine((uint32_t)(event - trace_current()->events));
}

static bool follows_wide_accesses(void)
{
    for (unsigned i = 0; i < filter->wide_count; i++)
        if (!comes_after(runtime.happens_before.running, filter->wide[i].epoch))
            return false;
    return true;
}

/* Checks the events up to `slow_end` slowly, and then the rest. */
__attribute__((noinline)) static void
check_rest(const struct event *event, const struct event *slow_end, const struct event *end)
{
    while (event < slow_end)
        races_check_slowly(event++);
    filter->checked = event;
    races_catch_up(end);
}

/* The loop makes no call, so that it needs no frame. */
void races_check_batch(const struct event *end)
{
    const struct thread_clocks *own = runtime.happens_before.running;
    int32_t epoch = own->epoch;
    const struct event *event = filter->checked;
    filter->checked = end;
    if (UNLIKELY(filter->wide_count) && !follows_wide_accesses()) {
        check_rest(event, end, end);
        return;
    }
    do {
        struct race_cell *cell = race_cell_at(event->address);
        if (UNLIKELY(event->address % RACE_WORD + event->size > RACE_WORD ||
                     !comes_after(own, cell->any))) {
            check_rest(event, event + 1, end);
            return;
        }
        cell->any = cell->plain = epoch;
        *(event->kind == EVENT_READ ? &cell->plain : &cell->writes) = epoch;
    } while (++event < end);
}

void races_fence(const struct event *event)
{
    races_catch_up(event);
    filter->checked = event + 1;
    if (event->kind == EVENT_FENCE)
        happens_before_fence(event);
}

/* A trylock can only find a lock held if the holder can be preempted before it unlocks. */
static bool learn_tried_unlocks(struct sites *sites)
{
    const struct trace *trace = trace_current();
    bool learnt = false;
    for (uint32_t visible = 0; visible < trace->visible_count; visible++) {
        const struct event *event = &trace->events[trace->visible[visible]];
        if ((event->kind == EVENT_UNLOCK || event->kind == EVENT_READ_UNLOCK) &&
            sync_at(event->address)->tried == runtime.happens_before.origin)
            learnt |= sites_add(sites, event->pc);
    }
    return learnt;
}

/* A truncated trace has lost the events of its races. */
struct race_search races_end(struct sites *sites)
{
    if (UNLIKELY(!filter->active)) {
        runtime.execution.races.count = 0;
        return (struct race_search){0};
    }
    races_catch_up(runtime.log.next);
    races_abandon();
    struct race_search search = suspects_end(sites);
    if (sites && runtime.happens_before.any_tried)
        search.new_sites |= learn_tried_unlocks(sites);
    return search;
}
