#include "oracle/linearize.h"

#include "base/bits.h"
#include "oracle/compare.h"
#include "oracle/orders.h"
#include "oracle/rules.h"

struct attempt {
    const struct oracle *oracle;
    const struct recording *seen;
    struct linearization *found;
    bool every_schedule;
    unsigned finished;
    unsigned ignored; /* the calls whose results are not compared */
    unsigned omitted; /* those that the orders leave out */
    unsigned needed;  /* those of both sets without which the latest match would be none */
    const struct rule *excuses[MAX_CONCURRENT]; /* why a call is in one of the sets */
};

const struct serial_set *linearize_with_faults(const struct oracle *oracle,
                                               const struct order *order,
                                               const struct history *seen, bool every_schedule)
{
    struct order faulty = *order;
    for (unsigned i = 0; i < order->count; i++)
        faulty.faults[order->calls[i]] = seen->faults_met[order->calls[i]];
    return oracle->source->run(oracle->source, &faulty, every_schedule);
}

static void add_match(struct linearization *found, const struct recording *seen,
                      const struct recording *serial)
{
    bool comparable = !serial->history.has_effects;
    found->passed = comparable && !seen->history.has_effects && seen->digest == serial->digest;
    for (uint32_t i = 0; i < found->match_count; i++)
        if (comparable && found->matches[i]->digest == serial->digest)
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

static void compare_with(struct attempt *attempt, const struct recording *serial)
{
    struct linearization *found = attempt->found;
    const struct history *seen = &attempt->seen->history;
    unsigned compared = attempt->finished & ~attempt->omitted;
    unsigned different = compare_misfits(&seen->outcome, &serial->history.outcome, compared);
    unsigned misfits = (different & ~attempt->ignored) | (serial->history.blocked & compared);
    if (!attempt->omitted)
        found->fitted |= compared & ~misfits;
    if (count_bits(misfits) < count_bits(found->fewest_misfits))
        found->fewest_misfits = misfits;
    if (misfits)
        return;
    attempt->needed = different | attempt->omitted;
    if (seen->blocked)
        add_blocking(found, seen->blocked, serial);
    else if (compare_callbacks(&seen->outcome, &serial->history.outcome))
        add_match(found, attempt->seen, serial);
}

/* Returns true as soon as one order passes. */
static bool try_orders(struct attempt *attempt)
{
    struct linearization *found = attempt->found;
    const struct history *seen = &attempt->seen->history;
    unsigned calls = (attempt->finished | seen->blocked) & ~attempt->omitted;
    struct orders orders = orders_of(attempt->oracle->test, calls, seen->outcome.preceding);
    while (!found->passed && orders_next(&orders)) {
        const struct serial_set *set =
            linearize_with_faults(attempt->oracle, &orders.order, seen, attempt->every_schedule);
        found->incomplete |= !set->complete;
        for (unsigned call = 0; call < attempt->oracle->test->concurrent; call++)
            found->reached[call] |= set->reached[call];
        for (const struct recording *serial = set->first; serial && !found->passed;
             serial = serial->next)
            compare_with(attempt, serial);
    }
    return found->passed;
}

/* Returns the finished calls that some rule of the scope excuses. */
static unsigned excuse_calls(struct attempt *attempt, enum rule_scope scope, unsigned varying)
{
    unsigned calls = 0;
    FOR_EACH_BIT (call, attempt->finished) {
        const struct rule *rule =
            rules_find(scope, &(struct question){.oracle = attempt->oracle,
                                                 .seen = attempt->seen,
                                                 .linearization = attempt->found,
                                                 .call = attempt->oracle->test->prefix + call,
                                                 .varies = has_bit(varying, call)});
        if (rule) {
            attempt->excuses[call] = rule;
            calls |= bit(call);
        }
    }
    return calls;
}

void linearize(const struct oracle *oracle, const struct recording *seen, unsigned varying,
               bool every_schedule, struct linearization *found)
{
    struct attempt attempt = {oracle, seen, found, every_schedule, .finished = 0};
    memset(found, 0, offsetof(struct linearization, matches));
    found->fewest_misfits = oracle_calls(oracle);
    FOR_EACH_BIT (call, oracle_calls(oracle) & ~seen->history.blocked)
        if (seen->history.outcome.results[call].state != CALL_NOT_STARTED)
            attempt.finished |= bit(call);
    attempt.ignored = excuse_calls(&attempt, RULE_IGNORES_RESULT, varying);
    if (!try_orders(&attempt)) {
        unsigned optional = excuse_calls(&attempt, RULE_OMITS_CALL, 0);
        for (attempt.omitted = optional; attempt.omitted && !try_orders(&attempt);)
            attempt.omitted = (attempt.omitted - 1) & optional;
    }
    FOR_EACH_BIT (call, attempt.needed)
        rules_count(oracle, attempt.excuses[call]);
}
