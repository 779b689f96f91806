#include "base/bits.h"
#include "runner/scheduler.h"

static bool start(struct scheduler *scheduler)
{
    struct replayer *self = (struct replayer *)scheduler;
    self->at = 0;
    self->departed = false;
    return true;
}

static unsigned choose(struct scheduler *scheduler, const struct choice *choice)
{
    struct replayer *self = (struct replayer *)scheduler;
    if (self->open_ended && self->at == self->schedule->length)
        return choice->usual;
    self->departed = self->at == self->schedule->length ||
                     !has_bit(choice->options, self->schedule->choices[self->at]);
    return self->departed ? CHOICE_ABANDON : self->schedule->choices[self->at++];
}

static void finish(struct scheduler *scheduler)
{
    struct replayer *self = (struct replayer *)scheduler;
    self->departed |= self->at != self->schedule->length;
}

struct replayer replayer_make(const struct schedule *schedule)
{
    return (struct replayer){.scheduler = {start, choose, finish}, .schedule = schedule};
}
