#include "oracle/linearize.h"

#include "base/bits.h"
#include "oracle/compare.h"
#include "oracle/orders.h"
#include "oracle/rules.h"

enum { ORDERS_AFTER_MATCH = 8 };

struct attempt {
    const struct oracle *oracle;
    const struct recording *seen;
    struct linearization *found;
    struct comparison_mode mode;
    unsigned finished;
    unsigned ignored; /* the calls whose results are not compared */
    unsigned retried; /* those whose questions to callbacks are not */
    unsigned omitted; /* those that the orders leave out */
    unsigned needed;  /* those of these sets without which the latest match would be none */
    const struct rule *excuses[MAX_CONCURRENT]; /* why a call is in one of the sets */
};

const struct serial_set *linearize_order(const struct oracle *oracle, const struct order *order,
                                         const struct history *seen, struct comparison_mode mode)
{
    struct order given = {.count = order->count,
                          .timers = seen->inputs.timers,
                          .split = seen->split,
                          .allocation = seen->failed_allocation};
    for (unsigned i = 0; i < order->count; i++) {
        unsigned call = given.calls[i] = order->calls[i];
        given.faults[call] = seen->faults_met[call];
        given.clock.counts[call] = mode.same_clock ? seen->clock.counts[call] : 0;
        memcpy(given.clock.times[call], seen->clock.times[call],
               given.clock.counts[call] * sizeof(int64_t));
    }
    given.clock.end = mode.same_clock ? seen->clock.end : 0;
    return oracle->source->run(oracle->source, &given, mode.every_schedule);
}

static void add_match(struct linearization *found, const struct recording *seen,
                      const struct recording *serial)
{
    found->passed = seen->digest == serial->digest;
    for (uint32_t i = 0; i < found->match_count; i++)
        if (found->matches[i]->digest == serial->digest)
            return;
    if (found->match_count < MAX_MATCHES)
        found->matches[found->match_count++] = serial;
    else
        found->incomplete = true;
}

static bool issues_last(const struct order *order, unsigned calls)
{
    for (unsigned i = 1; i < order->count; i++)
        if (has_bit(calls, order->calls[i - 1]) && !has_bit(calls, order->calls[i]))
            return false;
    return true;
}

static void add_blocking(struct linearization *found, unsigned blocked,
                         const struct recording *serial)
{
    bool same = blocked == serial->history.blocked;
    if (issues_last(&serial->order, blocked)) {
        found->blocked_last |= same;
        found->finishes_last |= !same;
    } else {
        found->blocked_early |= same;
    }
    found->passed = found->blocked_last;
}

/* Returns the calls whose results do not fit. */
static unsigned compare_with(struct attempt *attempt, const struct recording *serial)
{
    struct linearization *found = attempt->found;
    const struct history *seen = &attempt->seen->history;
    unsigned compared = attempt->finished & ~attempt->omitted;
    const struct outcome *outcome = &serial->history.outcome;
    unsigned other_inputs = inputs_difference(&seen->inputs, &serial->history.inputs);
    unsigned ignored = attempt->ignored | (other_inputs ? attempt->mode.varying : 0);
    unsigned misfits =
        compare_misfits(&seen->outcome, outcome, compared & ~ignored, attempt->retried) |
        (serial->history.blocked & compared);
    found->other_inputs |= other_inputs;
    found->same_timers |= seen->inputs.timers == serial->history.inputs.timers;
    if (!attempt->omitted)
        found->fitted |= compared & ~misfits;
    if (count_bits(misfits) < count_bits(found->fewest_misfits))
        found->fewest_misfits = misfits;
    if (misfits)
        return misfits;
    found->closest = serial;
    attempt->needed =
        attempt->omitted | compare_misfits(&seen->outcome, outcome,
                                           compared & (attempt->ignored | attempt->retried), 0);
    if (seen->blocked)
        add_blocking(found, seen->blocked, serial);
    else if (compare_callbacks(&seen->outcome, &serial->history.outcome))
        add_match(found, attempt->seen, serial);
    return 0;
}

/* Returns true as soon as one order passes, or haste ends the search. */
static bool try_orders(struct attempt *attempt)
{
    struct linearization *found = attempt->found;
    const struct history *seen = &attempt->seen->history;
    unsigned calls = (attempt->finished | seen->blocked) & ~attempt->omitted;
    struct orders orders = orders_for(attempt->oracle->test, calls, seen);
    unsigned since_match = 0;
    while (!found->passed && orders_next(&orders)) {
        if (attempt->mode.hasty && found->match_count && ++since_match > ORDERS_AFTER_MATCH) {
            found->cut_short = true;
            return true;
        }
        const struct serial_set *set =
            linearize_order(attempt->oracle, &orders.order, seen, attempt->mode);
        found->reaches_allocation |= set->reaches_allocation;
        found->incomplete |= !set->complete;
        for (unsigned call = 0; call < attempt->oracle->test->concurrent; call++)
            found->reached[call] |= set->reached[call];
        unsigned misfits = 0;
        for (const struct recording *serial = set->first; serial && !found->passed;
             serial = serial->next)
            misfits = compare_with(attempt, serial);
        if (attempt->mode.hasty && misfits)
            found->cut_short |= orders_skip_past(&orders, misfits);
    }
    return found->passed;
}

/* Returns the finished calls that some rule of the scope excuses. */
static unsigned excuse_calls(struct attempt *attempt, enum rule_scope scope)
{
    unsigned calls = 0;
    FOR_EACH_BIT (call, attempt->finished) {
        const struct rule *rule =
            rules_find(scope, &(struct question){.oracle = attempt->oracle,
                                                 .seen = attempt->seen,
                                                 .linearization = attempt->found,
                                                 .call = attempt->oracle->test->prefix + call});
        if (rule) {
            attempt->excuses[call] = rule;
            calls |= bit(call);
        }
    }
    return calls;
}

void linearize(const struct oracle *oracle, const struct recording *seen,
               struct comparison_mode mode, struct linearization *found)
{
    struct attempt attempt = {oracle, seen, found, .mode = mode};
    memset(found, 0, offsetof(struct linearization, matches));
    found->fewest_misfits = oracle_calls(oracle);
    FOR_EACH_BIT (call, oracle_calls(oracle) & ~seen->history.blocked)
        if (seen->history.outcome.results[call].state != CALL_NOT_STARTED)
            attempt.finished |= bit(call);
    attempt.retried = excuse_calls(&attempt, RULE_IGNORES_QUESTIONS);
    attempt.ignored = excuse_calls(&attempt, RULE_IGNORES_RESULT);
    if (!try_orders(&attempt)) {
        unsigned optional = excuse_calls(&attempt, RULE_OMITS_CALL);
        for (attempt.omitted = optional; attempt.omitted && !try_orders(&attempt);)
            attempt.omitted = (attempt.omitted - 1) & optional;
    }
    FOR_EACH_BIT (call, attempt.needed)
        rules_count(oracle, attempt.excuses[call]);
    if (found->closest) {
        rules_excuse(RULE_SPLITS_CALL, &(struct question){.oracle = oracle, .seen = seen});
        rules_excuse(RULE_MOVES_CALL, &(struct question){.oracle = oracle, .seen = seen});
    }
}
