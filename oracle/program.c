#include "oracle/program.h"

/* A program that does not end under its usual schedule either may only be long. */
static bool never_ends(const struct oracle *oracle, const struct recording *seen)
{
    struct serial_source *source = oracle->source;
    return seen->history.blocked &&
           !result_has_reason(source->run(source, &(struct order){.count = 1}, false)->usual,
                              REASON_BUDGET) &&
           result_has_reason(source->run_longer(source, seen), REASON_BUDGET);
}

struct result program_judge(const struct oracle *oracle, const struct recording *seen)
{
    const struct history *history = &seen->history;
    if (result_has_reason(history->ending, REASON_BUDGET) && never_ends(oracle, seen))
        return result_fail(KIND_HANG);
    if (result_passed(history->ending) && history->blocked)
        return result_fail(history->waits_for_lock ? KIND_DEADLOCK : KIND_HANG);
    return history->ending;
}
