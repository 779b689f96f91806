#include "runner/race/happens_before.h"

#include "base/memory.h"
#include "base/table.h"
#include "runner/fiber/engine.h"

/* A run adds at most two syncs for each event. Those of earlier runs are kept, up to KEPT_SYNCS. */
enum {
    KEPT_SYNCS = 1 << 13,
    MAX_SYNCS = KEPT_SYNCS + 2 * TRACE_ROOM,
    LAST_ORIGIN = INT32_MAX - (TRACE_ROOM + 1) * TICK
};

static struct happens_before *const order = &runtime.happens_before;
static struct table sync_numbers = {.limit = 1 << 23};

void happens_before_start(void)
{
    order->syncs = memory_reserve(MAX_SYNCS * sizeof *order->syncs);
    order->running = order->threads;
}

struct sync *happens_before_find(uintptr_t address)
{
    uint32_t *number = table_at(&sync_numbers, address);
    if (!*number) {
        *number = sync_numbers.count;
        order->syncs[*number] = (struct sync){.address = address};
    }
    *sync_cache_at(address) = *number * (uint32_t)sizeof(struct sync);
    return &order->syncs[*number];
}

bool happens_before_begin(uint32_t last_length)
{
    order->origin = event_time(last_length + 1);
    order->started = 0;
    order->any_tried = false;
    bool wraps = order->origin > LAST_ORIGIN - TRACE_ROOM * TICK;
    if (UNLIKELY(wraps || sync_numbers.count > KEPT_SYNCS)) {
        table_clear(&sync_numbers);
        memset(order->sync_cache, 0, sizeof order->sync_cache);
    }
    if (UNLIKELY(wraps)) {
        memset(order->threads, 0, order->width * sizeof *order->threads);
        clock_fill(&order->syncs->released, 0, MAX_THREADS);
        order->origin = TICK;
    }
    return wraps;
}

void happens_before_add_thread(unsigned id)
{
    struct thread_clocks *own = &order->threads[id];
    if (has_bit(order->started, id))
        return;
    order->started |= thread_bit(id);
    FOR_EACH_LANE(lane, order->width,
                  own->clock.times[lane] =
                      (int32_t)lane == (int32_t)id ? INT32_MAX : order->origin);
    own->times[NO_THREAD] = order->origin;
    own->epoch = order->origin + (int32_t)id;
}

void happens_before_acquire_rarely(const struct event *event, struct sync *sync)
{
    if ((event->flags & EVENT_TRIED) || event->kind == EVENT_TRY_FAILED) {
        sync->tried = order->origin;
        order->any_tried = true;
    }
    if (event->flags & EVENT_AFTER_READERS)
        clock_join(&order->running->clock, &sync_at(readers_key(event->address))->released,
                   order->width);
}

void happens_before_fence(const struct event *event)
{
    struct thread_clocks *own = order->running;
    if (event->flags & EVENT_ACQUIRES)
        clock_join(&own->clock, &own->observed, order->width);
    if (event->flags & EVENT_RELEASES) {
        clock_join_until(&own->fenced, &own->clock, time_after_event(event), order->width);
        own->epoch = time_after_event(event) + event->thread;
    }
}

static void limit_time(struct clock *clock, int32_t time)
{
    int32_t *own = &clock->times[runtime.log.thread];
    *own = MIN(*own, time);
}

void happens_before_rewind(uint32_t length)
{
    int32_t now = event_time(length);
    for (const struct event *event = trace_current()->events + length; event < runtime.log.next;
         event++) {
        if (event->kind == EVENT_READ_UNLOCK)
            limit_time(&sync_at(readers_key(event->address))->released, now);
        else if (event->kind > EVENT_LOAD)
            limit_time(&sync_at(event->address)->released, now);
    }
    limit_time(&order->running->fenced, now);
    order->running->epoch = MIN(order->running->epoch, now + runtime.log.thread);
}
