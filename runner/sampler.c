#include "base/bits.h"
#include "runner/engine.h"

enum { FAULT_ODDS = 4, MAX_LOG_ODDS = 7 };

static bool start(struct scheduler *scheduler)
{
    struct sampler *self = (struct sampler *)scheduler;
    if (!self->uniform)
        self->odds = bit(rng_below(&self->rng, MAX_LOG_ODDS));
    return true;
}

static unsigned choose(struct scheduler *scheduler, const struct choice *choice)
{
    struct sampler *self = (struct sampler *)scheduler;
    /* No other thread can tell that this one has started, so switching now gives no new schedule.
     */
    if (choice->kind == CHOICE_THREAD && choice->free && engine.current &&
        choice->usual == engine.current->id)
        return choice->usual;
    unsigned odds = choice->kind == CHOICE_FAULT ? FAULT_ODDS : choice->free ? 1 : self->odds;
    if (odds > 1 && !rng_one_in(&self->rng, odds))
        return choice->usual;
    uint8_t options[MAX_THREADS];
    unsigned count = 0;
    options[0] = (uint8_t)choice->usual;
    FOR_EACH_BIT (option, choice->useful)
        options[count++] = (uint8_t)option;
    return options[rng_below(&self->rng, count)];
}

static void finish(struct scheduler *scheduler)
{
    (void)scheduler;
}

struct sampler sampler_make(uint64_t seed, bool uniform)
{
    return (struct sampler){{start, choose, finish}, {seed}, uniform, 1};
}
