#include "runner/schedule/sampler.h"

#include "base/bits.h"
#include "runner/execution.h"

enum { MIN_LENGTH = 16, MAX_CHANGES = 4 };

static bool start(struct scheduler *scheduler)
{
    struct sampler *self = (struct sampler *)scheduler;
    unsigned magnitude = 32 - (unsigned)__builtin_clz(self->length);
    self->method = rng_below(&self->rng, SAMPLING_COUNT);
    self->odds = self->method == SAMPLE_PRIORITIES
                     ? self->length / (1 + rng_below(&self->rng, MAX_CHANGES))
                     : 2U << rng_below(&self->rng, magnitude);
    self->started = 0;
    self->lowest = 0;
    self->opening =
        self->method == SAMPLE_PARTIAL_ORDERS ? archive_draw(self->archive, &self->rng) : NULL;
    self->followed = 0;
    return true;
}

static void meet(struct sampler *self, thread_set threads)
{
    FOR_EACH_BIT (thread, threads & ~self->started) {
        self->priorities[thread] = (int32_t)rng_below(&self->rng, INT32_MAX);
        self->taken[thread] = 0;
    }
    self->started |= threads;
    self->threads |= threads;
}

static unsigned highest(const struct sampler *self, thread_set threads)
{
    unsigned best = lowest_bit(threads);
    FOR_EACH_BIT (thread, threads)
        best = self->priorities[thread] > self->priorities[best] ? thread : best;
    return best;
}

/* The running thread drops below all others at a few random points, and when its turn is over. */
static unsigned choose_by_priority(struct sampler *self, const struct choice *choice)
{
    const struct trace *trace = self->scheduler.trace;
    if (trace->step_count && (choice->forced || rng_one_in(&self->rng, self->odds)))
        self->priorities[trace->steps[trace->step_count - 1].thread] = --self->lowest;
    return highest(self, choice->useful);
}

/* Each operation has a priority, which is drawn again when another on the same address runs. */
static unsigned choose_by_partial_order(struct sampler *self, const struct choice *choice)
{
    unsigned best = highest(self, choice->useful);
    FOR_EACH_BIT (thread, choice->options)
        if (choice->targets[thread] == choice->targets[best])
            self->priorities[thread] = (int32_t)rng_below(&self->rng, INT32_MAX);
    return best;
}

/* A thread weighs as many steps as it has left, so that each interleaving is as likely as any
 * other. The threads that have yet to start count for the first, which mostly starts them. */
static unsigned choose_by_weight(struct sampler *self, const struct choice *choice)
{
    uint32_t limits[MAX_THREADS], total = 0;
    FOR_EACH_BIT (thread, self->threads & ~self->started)
        total += self->steps[thread];
    FOR_EACH_BIT (thread, choice->useful)
        limits[thread] = total +=
            self->steps[thread] - MIN(self->taken[thread], self->steps[thread]) + 1;
    uint32_t drawn = rng_below(&self->rng, total);
    FOR_EACH_BIT (thread, choice->useful)
        if (drawn < limits[thread])
            return thread;
    return choice->usual;
}

static unsigned choose_thread(struct sampler *self, const struct choice *choice)
{
    if (self->method == SAMPLE_PRIORITIES)
        return choose_by_priority(self, choice);
    if (self->method == SAMPLE_PARTIAL_ORDERS)
        return choose_by_partial_order(self, choice);
    if (self->method == SAMPLE_BY_WEIGHT)
        return choose_by_weight(self, choice);
    if (self->method == SAMPLE_FEW_SWITCHES && !choice->free && !rng_one_in(&self->rng, self->odds))
        return choice->usual;
    return random_choose(&self->rng, choice);
}

static unsigned choose(struct scheduler *scheduler, const struct choice *choice)
{
    struct sampler *self = (struct sampler *)scheduler;
    if (self->opening && self->followed < self->opening->length) {
        unsigned option = self->opening->options[self->followed++];
        if (has_bit(choice->useful, option))
            return option;
        self->opening = NULL;
    }
    if (choice->type != DECISION_THREAD)
        return random_choose(&self->rng, choice);
    meet(self, choice->options);
    unsigned thread = choose_thread(self, choice);
    self->taken[thread]++;
    return thread;
}

static void finish(struct scheduler *scheduler, const struct execution *execution)
{
    struct sampler *self = (struct sampler *)scheduler;
    self->length = MAX(self->length, execution->schedule->length);
    if (self->method == SAMPLE_PARTIAL_ORDERS)
        archive_learn(self->archive, &self->rng, &execution->trace, execution->schedule);
    FOR_EACH_BIT (thread, self->opening ? 0 : self->started)
        self->steps[thread] = self->taken[thread];
}

struct sampler sampler_make(uint64_t seed, struct archive *archive)
{
    archive_clear(archive);
    return (struct sampler){
        {start, choose, finish, NULL, false}, {seed}, .archive = archive, .length = MIN_LENGTH};
}
