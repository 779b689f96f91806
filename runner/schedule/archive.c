#include "runner/schedule/archive.h"

#include "base/memory.h"
#include "base/table.h"

enum { MAX_OPENINGS = 1 << 14, MAX_STATES = 1 << 18, CONTESTANTS = 3 };

struct archive {
    struct table states;
    uint32_t count;
    struct opening openings[MAX_OPENINGS];
};

struct archive *archive_new(void)
{
    struct archive *archive = memory_reserve(sizeof *archive);
    archive->states.limit = MAX_STATES;
    return archive;
}

void archive_clear(struct archive *archive)
{
    table_clear(&archive->states);
    archive->count = 0;
}

static void add(struct archive *archive, struct rng *rng, const struct schedule *schedule,
                uint32_t length)
{
    struct opening *opening =
        &archive->openings[archive->count < MAX_OPENINGS ? archive->count++
                                                         : rng_below(rng, MAX_OPENINGS)];
    opening->uses = 0;
    opening->length = (uint16_t)length;
    for (uint32_t i = 0; i < length; i++)
        opening->options[i] = schedule->decisions[i].option;
}

/* A state is the place and the value of each thread's last visible event. It is a sum, so that
 * threads which run the same code can stand in for each other. */
void archive_learn(struct archive *archive, struct rng *rng, const struct trace *trace,
                   const struct schedule *schedule)
{
    uint64_t parts[MAX_THREADS] = {0}, state = 0;
    for (const struct step *step = trace->steps + 1;
         step < trace->steps + trace->step_count && !trace->truncated; step++) {
        if (step->visible == step[-1].visible)
            continue;
        const struct event *event = &trace->events[trace->visible[step->visible - 1]];
        uint64_t part = hash_mix(event->pc, event->value);
        state += part - parts[event->thread];
        parts[event->thread] = part;
        if (step->decision == NO_DECISION)
            continue;
        if (step->decision > ARCHIVE_DEPTH)
            break;
        if (!(*table_at(&archive->states, state))++)
            add(archive, rng, schedule, step->decision);
    }
}

const struct opening *archive_draw(struct archive *archive, struct rng *rng)
{
    struct opening *best = NULL;
    for (unsigned i = 0; i < CONTESTANTS && archive->count; i++) {
        struct opening *other = &archive->openings[rng_below(rng, archive->count)];
        best = best && best->uses <= other->uses ? best : other;
    }
    if (best)
        best->uses++;
    return best;
}
