#include "oracle/own_threads.h"

#include "oracle/compare.h"
#include "oracle/rules.h"

static bool finished_calls_fit(const struct oracle *oracle, const struct history *seen,
                               const struct history *other)
{
    return !compare_misfits(&seen->outcome, &other->outcome, oracle_calls(oracle) & ~seen->blocked,
                            seen->retried);
}

/* A call may rightly block in only some schedules, as when one of those threads takes the last
 * item. But then it would wait again after a spurious wakeup. */
static bool has_missed_wakeup(const struct oracle *oracle, const struct recording *seen,
                              const struct recording *serial)
{
    struct serial_source *source = oracle->source;
    unsigned woken = seen->history.blocked & ~source->run_woken(source, seen);
    if (!woken)
        return false;
    for (const struct recording *other = source->run(source, &serial->order, true)->first; other;
         other = other->next)
        if ((woken & ~other->history.blocked) &&
            finished_calls_fit(oracle, &seen->history, &other->history))
            return true;
    return false;
}

/* A call that polls misses no wakeup. But it and one of those threads wait for each other if that
 * thread is left at a place where it never rests in the schedules in which the call returns. */
static bool polls_for_stuck_thread(const struct oracle *oracle, const struct recording *seen,
                                   const struct recording *serial)
{
    struct serial_source *source = oracle->source;
    uint64_t unusual = seen->history.rests;
    bool may_return = false;
    if (!seen->history.polls)
        return false;
    for (const struct recording *other = source->run(source, &serial->order, true)->first; other;
         other = other->next) {
        if (!other->history.blocked &&
            finished_calls_fit(oracle, &seen->history, &other->history)) {
            may_return = true;
            unusual &= ~other->history.rests;
        }
    }
    return may_return && unusual;
}

static bool leaks_by_schedule(const struct oracle *oracle, const struct recording *seen,
                              const struct recording *serial)
{
    struct serial_source *source = oracle->source;
    uint32_t leaked = source->state(source, seen).leaked;
    const struct recording *prefix =
        leaked ? source->run(source, &(struct order){0}, false)->first : NULL;
    if (!prefix || leaked <= source->state(source, prefix).leaked)
        return false;
    for (const struct recording *other = source->run(source, &serial->order, true)->first; other;
         other = other->next)
        if (!other->history.blocked &&
            finished_calls_fit(oracle, &seen->history, &other->history) &&
            source->state(source, other).leaked < leaked)
            return !rules_excuse(
                RULE_ALLOWS_UNREACHED,
                &(struct question){.oracle = oracle, .seen = seen, .serial = other});
    return false;
}

/* A library may drop the work that is left when its object ends. But one whose destructor settles
 * such work in other schedules has lost it, and so has one that has a way to cancel it. */
static bool loses_work(const struct oracle *oracle, const struct recording *seen,
                       const struct recording *serial)
{
    if (seen->history.handover != HANDOVER_ABANDONED)
        return false;
    for (const struct recording *other =
             oracle->source->run(oracle->source, &serial->order, true)->first;
         other; other = other->next)
        if (other->history.handover == HANDOVER_SETTLED &&
            !compare_misfits(&seen->history.outcome, &other->history.outcome, 1, 0))
            return true;
    return false;
}

/* An order that may meet a fault has schedules that meet it and schedules that do not, so they say
 * nothing of each other. */
struct result own_threads_judge(const struct oracle *oracle, const struct recording *seen,
                                const struct recording *serial)
{
    if (!seen->history.has_threads || seen->with_fault)
        return result_pass();
    if (seen->history.blocked)
        return has_missed_wakeup(oracle, seen, serial) ||
                       polls_for_stuck_thread(oracle, seen, serial)
                   ? result_fail(KIND_HANG)
                   : result_pass();
    return leaks_by_schedule(oracle, seen, serial) || loses_work(oracle, seen, serial)
               ? result_fail(KIND_LEAK)
               : result_pass();
}
