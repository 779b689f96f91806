#include "runner/schedule/random.h"

#include "base/bits.h"

enum { FAULT_ODDS = 4 };

static bool start(struct scheduler *scheduler)
{
    (void)scheduler;
    return true;
}

/* A loop whose length is random would be mispredicted, so the first few steps have no branch. */
static unsigned nth_member(thread_set set, unsigned index)
{
    set &= set - (index > 0);
    set &= set - (index > 1);
    for (; UNLIKELY(index > 2); index--)
        set &= set - 1;
    return lowest_bit(set);
}

inline unsigned random_choose(struct rng *rng, const struct choice *choice)
{
    if (UNLIKELY(choice->type != DECISION_THREAD)) {
        bool rare = choice->type == DECISION_FAULT || choice->type == DECISION_SPIN;
        if (rare && !rng_one_in(rng, FAULT_ODDS))
            return choice->usual;
    } else if (choice->starts) {
        /* No other thread can tell that this one has started, so a switch gives no new schedule. */
        return choice->usual;
    }
    return nth_member(choice->useful, rng_below(rng, count_bits(choice->useful)));
}

static unsigned choose(struct scheduler *scheduler, const struct choice *choice)
{
    return random_choose(&((struct random_scheduler *)scheduler)->rng, choice);
}

static void finish(struct scheduler *scheduler, const struct execution *execution)
{
    (void)scheduler, (void)execution;
}

struct random_scheduler random_scheduler_make(uint64_t seed)
{
    return (struct random_scheduler){{start, choose, finish, NULL, false}, {seed}};
}
