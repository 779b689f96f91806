#include "oracle/judge.h"

#include "base/bits.h"
#include "oracle/linearize.h"
#include "oracle/observers.h"
#include "oracle/orders.h"
#include "oracle/own_threads.h"
#include "oracle/program.h"
#include "oracle/rules.h"

enum { FEW_CALLS = 3 }; /* these have so few orders that running all costs less than observers */

/* Returns the question's failure, unless a rule overturns it. */
static struct result confirm(const struct question *question)
{
    const struct rule *rule = rules_excuse(RULE_OVERTURNS_FAILURE, question);
    return rule ? rule->result : result_fail(question->kind);
}

/* Different bytes are no failure: observers must tell the state from that of every match. */
static struct state_comparison judge_state(const struct oracle *oracle,
                                           const struct recording *seen,
                                           const struct linearization *found)
{
    struct state_comparison comparison = {.result = result_pass()};
    struct state state = oracle->source->state(oracle->source, seen);
    struct question question = {.oracle = oracle, .seen = seen};
    uint32_t most_leaked = 0;
    uint64_t key = hash_mix(0, state.hash);
    bool same = false;
    for (uint32_t i = 0; i < found->match_count; i++) {
        struct state serial = oracle->source->state(oracle->source, found->matches[i]);
        question.serial = serial.leaked >= most_leaked ? found->matches[i] : question.serial;
        most_leaked = MAX(most_leaked, serial.leaked);
        same |= serial.hash == state.hash;
        key += serial.hash;
        if (same && state.leaked <= most_leaked)
            return comparison;
    }
    enum observer_use use = state.leaked > most_leaked ? OBSERVE_LEAKS : OBSERVE_DIFFERENCES;
    key += use;
    if (!same && !table_get(oracle->alike, key)) {
        comparison = observers_compare(oracle, seen, found->matches, found->match_count, use);
        *table_at(oracle->alike, key) = result_passed(comparison.result);
    }
    if (result_passed(comparison.result) && state.leaked > most_leaked &&
        !rules_excuse(RULE_ALLOWS_UNREACHED, &question))
        comparison.result = result_fail(KIND_LEAK);
    return comparison;
}

/* A call that would return if it were issued last has missed a wakeup, even if an order that issues
 * it earlier leaves it blocked as well. But a call of several steps, such as an event loop, may
 * have used up what would end it. Then a spurious wakeup does not end it either. */
static struct result judge_blocking(const struct oracle *oracle, const struct recording *seen,
                                    const struct linearization *found)
{
    unsigned blocked = seen->history.blocked;
    if (!found->finishes_last)
        return found->blocked_early ? result_pass() : result_fail(KIND_WRONG_RESULT);
    bool in_steps = !(blocked & ~seen->history.split);
    const struct rule *rule = in_steps
                                  ? NULL
                                  : rules_find(RULE_ALLOWS_EARLY_WAIT,
                                               &(struct question){.oracle = oracle, .seen = seen});
    if (!found->blocked_early || !(in_steps || rule) ||
        oracle->source->run_woken(oracle->source, seen) != blocked)
        return result_fail(KIND_HANG);
    if (rule)
        rules_count(oracle, rule);
    return result_pass();
}

/* A call may wait for a condition while it holds a lock that the call which would wake it needs.
 * `order` issues the blocked calls last, and blocks them too. They wait for each other if they all
 * finish when only their own order is changed. */
static bool is_lockout(const struct oracle *oracle, const struct history *seen, struct order order,
                       struct comparison_mode mode)
{
    if (!seen->waits_for_lock || !several_bits(seen->blocked) || seen->holding)
        return false;
    struct orders tails = orders_for(oracle->test, seen->blocked, seen);
    while (orders_next(&tails)) {
        memcpy(order.calls + order.count - tails.order.count, tails.order.calls,
               tails.order.count * sizeof *order.calls);
        const struct serial_set *set = linearize_order(oracle, &order, seen, mode);
        bool finishes = set->first;
        for (const struct recording *serial = set->first; serial; serial = serial->next)
            finishes &= result_passed(serial->history.ending) && !serial->history.blocked &&
                        !serial->history.holding;
        if (finishes)
            return true;
    }
    return false;
}

static struct state_comparison compare_with_orders(const struct oracle *oracle,
                                                   const struct recording *seen,
                                                   struct comparison_mode mode,
                                                   struct linearization *found)
{
    linearize(oracle, seen, mode, found);
    if (found->blocked_last && is_lockout(oracle, &seen->history, found->closest->order, mode))
        return (struct state_comparison){.result = result_fail(KIND_HANG)};
    if (found->passed)
        return (struct state_comparison){.result = result_pass()};
    if (found->match_count)
        return judge_state(oracle, seen, found);
    return (struct state_comparison){.result = seen->history.blocked
                                                   ? judge_blocking(oracle, seen, found)
                                                   : result_fail(KIND_WRONG_RESULT)};
}

/* A hang that would fail even if a serial order had it needs no full list of their outcomes. */
static bool hangs_whatever_the_orders(const struct oracle *oracle, const struct recording *seen,
                                      const struct linearization *found)
{
    return found->incomplete && found->finishes_last &&
           result_failed(own_threads_judge(oracle, seen, found->closest));
}

/* The usual schedule of an order explains most outcomes, and costs far less than all of them. */
static struct judgement judge_outcome(const struct oracle *oracle, const struct recording *seen)
{
    struct linearization found;
    struct comparison_mode mode = {.hasty = oracle->test->concurrent > FEW_CALLS &&
                                            !seen->history.blocked};
    struct state_comparison compared = compare_with_orders(oracle, seen, mode, &found);
    mode.hasty = false;
    if (result_failed(compared.result) && found.cut_short)
        compared = compare_with_orders(oracle, seen, mode, &found);
    mode.every_schedule = true;
    if (result_failed(compared.result) && found.incomplete)
        compared = compare_with_orders(oracle, seen, mode, &found);
    mode.same_clock = true;
    if (result_failed(compared.result) &&
        (has_bit(found.other_inputs, INPUT_CLOCK) || compared.doubt == OBSERVERS_FOLLOW_INPUTS))
        compared = compare_with_orders(oracle, seen, mode, &found);
    struct question question = {.oracle = oracle, .seen = seen, .doubt = compared.doubt};
    if (result_passed(compared.result))
        compared.result = own_threads_judge(oracle, seen, found.closest);
    else if (!hangs_whatever_the_orders(oracle, seen, &found))
        question.linearization = &found;
    if (result_passed(compared.result))
        return (struct judgement){.result = result_pass()};
    bool deadlocked = compared.result.kind == KIND_HANG && seen->history.waits_for_lock;
    question.kind = deadlocked ? KIND_DEADLOCK : compared.result.kind;
    return (struct judgement){confirm(&question), found.match_count ? 0 : found.fewest_misfits,
                              compared.needed};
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
    if (oracle->api->is_program)
        return (struct judgement){.result = program_judge(oracle, seen)};
    struct result result = seen->history.ending;
    if (result_passed(result) && !keeps_lock_by_mistake(oracle, seen))
        return judge_outcome(oracle, seen);
    if (result_passed(result))
        result = result_fail(KIND_LOCK_MISUSE);
    else if (result_has_reason(result, REASON_BUDGET) &&
             result_has_reason(oracle->source->run_longer(oracle->source, seen), REASON_BUDGET))
        result = result_fail(KIND_HANG);
    if (result_failed(result))
        result = confirm(&(struct question){.oracle = oracle, .seen = seen, .kind = result.kind});
    return (struct judgement){.result = result};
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
    if (oracle->api->is_program)
        return result_fail(KIND_DATA_RACE);
    return confirm(&(struct question){.oracle = oracle, .kind = KIND_DATA_RACE});
}

bool oracle_is_misuse(const struct oracle *oracle)
{
    return result_has_reason(oracle_judge_race(oracle), REASON_MISUSE);
}
