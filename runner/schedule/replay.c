#include "runner/schedule/replay.h"

#include "base/bits.h"

static bool start(struct scheduler *scheduler)
{
    struct replay_scheduler *self = (struct replay_scheduler *)scheduler;
    self->at = 0;
    self->departed = false;
    return true;
}

static bool fits(struct decision decision, const struct choice *choice)
{
    return (decision.type == DECISION_ANY || decision.type == choice->type) &&
           has_bit(choice->options, decision.option);
}

static unsigned choose(struct scheduler *scheduler, const struct choice *choice)
{
    struct replay_scheduler *self = (struct replay_scheduler *)scheduler;
    if ((self->open_ended && self->at == self->length) ||
        (choice->forced && scheduler->short_turns))
        return choice->usual;
    self->departed = self->at == self->length || !fits(self->decisions[self->at], choice);
    return self->departed ? CHOICE_ABANDON : self->decisions[self->at++].option;
}

static void finish(struct scheduler *scheduler, const struct execution *execution)
{
    struct replay_scheduler *self = (struct replay_scheduler *)scheduler;
    (void)execution;
    self->departed |= self->at != self->length;
}

/* A schedule with no types was made with short turns, and leaves out the forced decisions. */
struct replay_scheduler replay_scheduler_make(const struct decision *decisions, uint32_t length)
{
    bool untyped = length && decisions->type == DECISION_ANY;
    return (struct replay_scheduler){.scheduler = {start, choose, finish, NULL, untyped},
                                     .decisions = decisions,
                                     .length = length};
}
