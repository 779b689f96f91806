#include "runner/schedule/random.h"

#include "base/bits.h"
#include "runner/execution.h"

enum { FAULT_ODDS = 4, MIN_LOG_ODDS = 7 };

static bool start(struct scheduler *scheduler)
{
    struct random_scheduler *self = (struct random_scheduler *)scheduler;
    if (!self->uniform)
        self->odds = bit(rng_below(&self->rng, self->log_odds));
    return true;
}

/* Whether the thread is the running one, and has taken only its first step. */
static bool has_just_started(const struct trace *trace, unsigned thread)
{
    if (!trace->step_count)
        return false;
    const struct step *last = &trace->steps[trace->step_count - 1];
    return last->thread == thread && (last->flags & STEP_STARTS_THREAD);
}

static unsigned choose(struct scheduler *scheduler, const struct choice *choice)
{
    struct random_scheduler *self = (struct random_scheduler *)scheduler;
    if (choice->forced)
        return choice->usual;
    /* No other thread can tell that this one has started, so a switch gives no new schedule. */
    if (choice->type == DECISION_THREAD && choice->free &&
        has_just_started(scheduler->trace, choice->usual))
        return choice->usual;
    bool rare = choice->type == DECISION_FAULT || choice->type == DECISION_SPIN;
    bool even = choice->free || choice->type == DECISION_STORE;
    unsigned odds = rare ? FAULT_ODDS : even ? 1 : self->odds;
    if (odds > 1 && !rng_one_in(&self->rng, odds))
        return choice->usual;
    uint8_t options[MAX_THREADS];
    unsigned count = 0;
    options[0] = (uint8_t)choice->usual;
    FOR_EACH_BIT (option, choice->useful)
        options[count++] = (uint8_t)option;
    return options[rng_below(&self->rng, count)];
}

/* Long executions need long odds, or no sample would have few preemptions. */
static void finish(struct scheduler *scheduler, const struct execution *execution)
{
    struct random_scheduler *self = (struct random_scheduler *)scheduler;
    while (execution->schedule->length > bit(self->log_odds))
        self->log_odds++;
}

struct random_scheduler random_scheduler_make(uint64_t seed, bool uniform)
{
    return (struct random_scheduler){
        {start, choose, finish, NULL, false}, {seed}, uniform, 1, MIN_LOG_ODDS};
}
