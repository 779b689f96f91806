#include "runner/excerpt.h"

#include "base/bits.h"

#include <stdlib.h>

enum {
    MAX_PREEMPTIONS = 16,
    MAX_ANCHORS = 2 * MAX_RACES + 3 * MAX_PREEMPTIONS + MAX_CONCURRENT + MAX_THREADS,
    REACH = 256 /* the most events that are kept on each side of an anchor */
};

struct anchors {
    uint32_t count;
    uint32_t events[MAX_ANCHORS];
};

static int compare_events(const void *a, const void *b)
{
    uint32_t first = *(const uint32_t *)a, second = *(const uint32_t *)b;
    return (first > second) - (first < second);
}

/* Anchors the thread's last event before a preemption, the one with which it resumes, and the last
 * in between that conflicts with either. */
static void anchor_preemption(struct anchors *anchors, const struct trace *trace, uint32_t paused)
{
    const struct event *events = trace->events;
    uint32_t resumed = paused + 1;
    while (resumed + 1 < trace->event_count && events[resumed].thread != events[paused].thread)
        resumed++;
    uint32_t other = resumed - 1;
    while (other > paused && !events_conflict(&events[other], &events[paused]) &&
           !events_conflict(&events[other], &events[resumed]))
        other--;
    anchors->events[anchors->count++] = paused;
    anchors->events[anchors->count++] = resumed;
    anchors->events[anchors->count++] = other;
}

static void find_anchors(struct anchors *anchors, const struct execution *execution,
                         const struct races *races)
{
    const struct trace *trace = &execution->trace;
    unsigned preemptions = 0;
    thread_set seen = 0;
    for (const struct step *step = trace->steps;
         step < trace->steps + trace->step_count && preemptions < MAX_PREEMPTIONS; step++) {
        if ((step->flags & STEP_PREEMPTS) && step->event && step->event < trace->event_count) {
            anchor_preemption(anchors, trace, step->event - 1);
            preemptions++;
        }
    }
    for (uint32_t i = 0; i < races->count; i++) {
        anchors->events[anchors->count++] = races->list[i].earlier.event;
        anchors->events[anchors->count++] = races->list[i].later.event;
    }
    for (unsigned thread = 1; thread <= MAX_TEST_THREADS; thread++)
        FOR_EACH_BIT (call, execution->thread_calls[thread])
            if (execution->history.outcome.results[call].state != CALL_NOT_STARTED)
                anchors->events[anchors->count++] = execution->first_events[call];
    for (uint32_t at = trace->event_count; at-- > 0;) {
        if (!has_bit(seen, trace->events[at].thread))
            anchors->events[anchors->count++] = at;
        seen |= thread_bit(trace->events[at].thread);
    }
    qsort(anchors->events, anchors->count, sizeof *anchors->events, compare_events);
}

static void keep(struct excerpt *excerpt, uint32_t first, uint32_t end)
{
    if (excerpt->count)
        first = MAX(first, excerpt->events[excerpt->count - 1] + 1);
    while (first < end)
        excerpt->events[excerpt->count++] = first++;
}

void excerpt_choose(struct excerpt *excerpt, const struct execution *execution,
                    const struct races *races)
{
    uint32_t length = execution->trace.event_count;
    struct anchors anchors = {0};
    excerpt->count = 0;
    if (length <= EXCERPT_SIZE) {
        keep(excerpt, 0, length);
        return;
    }
    find_anchors(&anchors, execution, races);
    for (uint32_t i = 0; i < anchors.count; i++) {
        uint32_t at = anchors.events[i], reach = MIN(EXCERPT_SIZE / (2 * anchors.count), REACH);
        keep(excerpt, at - MIN(at, reach), MIN(at + reach, length));
    }
}

uint32_t excerpt_find(const struct excerpt *excerpt, uint32_t event)
{
    const uint32_t *found =
        bsearch(&event, excerpt->events, excerpt->count, sizeof event, compare_events);
    return found ? (uint32_t)(found - excerpt->events) : NOT_KEPT;
}
