#include "oracle/judge.h"

#include "base/bits.h"
#include "oracle/compare.h"
#include "oracle/linearize.h"
#include "oracle/observers.h"
#include "oracle/orders.h"
#include "oracle/rules.h"

/* Returns the failure, unless a rule overturns it. */
static struct result confirm(const struct oracle *oracle, const struct recording *seen,
                             const struct linearization *found, enum kind kind)
{
    const struct rule *rule = rules_excuse(
        RULE_OVERTURNS_FAILURE,
        &(struct question){.oracle = oracle, .seen = seen, .linearization = found, .kind = kind});
    return rule ? rule->result : result_fail(kind);
}

/* Different bytes are no failure: observers must tell the state from that of every match. */
static struct judgement judge_state(const struct oracle *oracle, const struct recording *seen,
                                    const struct linearization *found)
{
    struct judgement judgement = {.result = result_pass()};
    struct state state = oracle->source->state(oracle->source, seen);
    uint32_t most_leaked = 0;
    bool same = false;
    for (uint32_t i = 0; i < found->match_count; i++) {
        struct state serial = oracle->source->state(oracle->source, found->matches[i]);
        most_leaked = MAX(most_leaked, serial.leaked);
        same |= serial.hash == state.hash && !seen->history.has_effects;
        if (same && state.leaked <= most_leaked)
            return judgement;
    }
    if (!same)
        judgement.result = observers_compare(oracle, seen, found->matches, found->match_count,
                                             &judgement.observers);
    if (result_passed(judgement.result) && state.leaked > most_leaked)
        judgement.result = result_fail(KIND_LEAK);
    return judgement;
}

/* A call that would return if it were issued last has missed a wakeup, even if an order that issues
 * it earlier leaves it blocked as well. */
static struct result judge_blocking(const struct linearization *found)
{
    if (found->finishes_last)
        return result_fail(KIND_HANG);
    return found->blocked_early ? result_pass() : result_fail(KIND_WRONG_RESULT);
}

static struct judgement compare_with_orders(const struct oracle *oracle,
                                            const struct recording *seen, unsigned varying,
                                            bool every_schedule, struct linearization *found)
{
    linearize(oracle, seen, varying, every_schedule, found);
    if (found->passed)
        return (struct judgement){.result = result_pass()};
    if (found->match_count)
        return judge_state(oracle, seen, found);
    return (struct judgement){seen->history.blocked ? judge_blocking(found)
                                                    : result_fail(KIND_WRONG_RESULT),
                              found->fewest_misfits, 0};
}

/* Returns the calls whose results change with the clock or rand in this order. A result that
 * follows rand alone does so in every test, which becomes a fact about the function. */
static unsigned find_varying_in(const struct oracle *oracle, const struct order *order)
{
    struct serial_source *source = oracle->source;
    const struct outcome usual = source->run_varied(source, order, 0)->outcome;
    unsigned varying = 0;
    for (unsigned variation = 1; variation <= INPUT_VARIATIONS; variation++) {
        const struct history *varied = source->run_varied(source, order, variation);
        unsigned changed = compare_misfits(&varied->outcome, &usual, oracle_calls(oracle));
        FOR_EACH_BIT (call, varied->inputs.time_read ? 0 : changed)
            oracle->facts[test_concurrent(oracle->test)[call].function].varies = true;
        varying |= changed;
    }
    return varying;
}

static unsigned find_varying(const struct oracle *oracle)
{
    unsigned varying = 0, ignored = 0;
    FOR_EACH_BIT (call, oracle_calls(oracle))
        if (rules_find(RULE_IGNORES_RESULT,
                       &(struct question){.oracle = oracle, .call = oracle->test->prefix + call}))
            ignored |= bit(call);
    struct orders orders = orders_of(oracle->test, oracle_calls(oracle), NULL);
    while (orders_next(&orders)) {
        varying |= find_varying_in(oracle, &orders.order);
        if ((varying | ignored) == oracle_calls(oracle))
            break;
    }
    return varying;
}

/* The usual schedule of an order explains most outcomes, and costs far less than all of them. */
static struct judgement judge_outcome(const struct oracle *oracle, const struct recording *seen)
{
    struct linearization found;
    struct judgement judgement = compare_with_orders(oracle, seen, 0, false, &found);
    if (result_failed(judgement.result) && found.incomplete)
        judgement = compare_with_orders(oracle, seen, 0, true, &found);
    if (result_has_kind(judgement.result, KIND_WRONG_RESULT) && !found.match_count &&
        inputs_may_vary(seen->history.inputs))
        judgement = compare_with_orders(oracle, seen, find_varying(oracle), true, &found);
    if (!result_failed(judgement.result))
        return judgement;
    bool deadlocked = judgement.result.kind == KIND_HANG && seen->history.waits_for_lock;
    judgement.result =
        confirm(oracle, seen, &found, deadlocked ? KIND_DEADLOCK : judgement.result.kind);
    return judgement;
}

static bool keeps_lock_by_mistake(const struct oracle *oracle, const struct recording *seen)
{
    FOR_EACH_BIT (call, seen->history.holding)
        if (!rules_excuse(
                RULE_ALLOWS_KEPT_LOCK,
                &(struct question){.oracle = oracle, .call = oracle->test->prefix + call}))
            return true;
    return false;
}

struct judgement oracle_judge(const struct oracle *oracle, const struct recording *seen)
{
    struct result result = seen->history.ending;
    if (result_passed(result) && !keeps_lock_by_mistake(oracle, seen))
        return judge_outcome(oracle, seen);
    if (result_passed(result))
        result = result_fail(KIND_LOCK_MISUSE);
    else if (result_has_reason(result, REASON_BUDGET) &&
             result_has_reason(oracle->source->run_longer(oracle->source, seen), REASON_BUDGET))
        result = result_fail(KIND_HANG);
    return (struct judgement){
        .result = result_failed(result) ? confirm(oracle, seen, NULL, result.kind) : result};
}

static bool is_excused(const struct oracle *oracle, const struct racing_access *access)
{
    uint32_t call = access->call == NO_CALL ? 0 : oracle->test->prefix + (uint32_t)access->call;
    return rules_excuse(RULE_IGNORES_RACE,
                        &(struct question){.oracle = oracle, .call = call, .access = access});
}

void oracle_filter_races(const struct oracle *oracle, const struct races *all, struct races *kept)
{
    kept->count = 0;
    for (const struct race *race = all->list; race < all->list + all->count; race++)
        if (!is_excused(oracle, &race->earlier) && !is_excused(oracle, &race->later))
            kept->list[kept->count++] = *race;
}

struct result oracle_judge_race(const struct oracle *oracle)
{
    return confirm(oracle, NULL, NULL, KIND_DATA_RACE);
}
