#include "oracle/rules.h"

#include "base/bits.h"
#include "oracle/inputs.h"
#include "oracle/linearize.h"
#include "oracle/observers.h"
#include "oracle/orders.h"
#include "oracle/stale.h"

static uint32_t function_index(const struct question *question)
{
    return question->oracle->test->calls[question->call].function;
}

static const struct function *function_of(const struct question *question)
{
    return &question->oracle->api->functions[function_index(question)];
}

static const struct facts *facts_of(const struct question *question)
{
    return &question->oracle->facts[function_index(question)];
}

static unsigned concurrent_index(const struct question *question)
{
    return question->call - question->oracle->test->prefix;
}

static unsigned faults_met(const struct question *question)
{
    return question->seen->history.faults_met[concurrent_index(question)];
}

static struct orders all_orders(const struct question *question)
{
    return orders_of(question->oracle->test, oracle_calls(question->oracle), NULL);
}

/* duet.json says that any result of the function is right. */
static bool is_weak(const struct question *question)
{
    return function_of(question)->weakness == WEAK_ANY;
}

/* Whether the call has objects, and shares none of them with the calls in the set. */
static bool is_bystander(const struct oracle *oracle, const struct call *call, unsigned others)
{
    bool has_objects = false;
    for (uint32_t i = 0; i < oracle->api->functions[call->function].slots; i++) {
        struct argument argument = call->arguments[i];
        has_objects |= argument.form == FORM_VARIABLE;
        FOR_EACH_BIT (other, argument.form == FORM_VARIABLE ? others : 0)
            if (call_uses(oracle->api, &test_concurrent(oracle->test)[other],
                          (uint32_t)argument.value))
                return false;
    }
    return has_objects;
}

/* A wait reads its settings, such as a timeout, when it begins. */
static bool waits_beside_settings(const struct question *question)
{
    const struct oracle *oracle = question->oracle;
    unsigned blocked = question->seen->history.blocked;
    bool sets = false;
    FOR_EACH_BIT (index, oracle_calls(oracle) & ~blocked) {
        const struct call *call = &test_concurrent(oracle->test)[index];
        const struct function *function = &oracle->api->functions[call->function];
        if (function->setter && function->params.count >= 2)
            sets = true;
        else if (!is_bystander(oracle, call, blocked))
            return false;
    }
    return sets;
}

/* A retry loop asks again, and may ask about items that are gone by the time it succeeds. */
static bool asked_in_retry_loop(const struct question *question)
{
    return has_bit(question->seen->history.retried, concurrent_index(question));
}

/* A call that lets go of its lock to run a callback, or to poll for events, is not one step. */
static bool has_split_call(const struct question *question)
{
    return question->seen->history.split;
}

/* duet.json says that this result is right whenever the call had no effect. */
static bool gave_weak_result(const struct question *question)
{
    const struct function *function = function_of(question);
    const struct call_result *result =
        &question->seen->history.outcome.results[concurrent_index(question)];
    return function->weakness == WEAK_RESULT && result->state == CALL_RETURNED && result->count &&
           result->values[0] == type_fit(&function->result,
                                         question->oracle->source->constant(function->weak_result));
}

/* No serial order reaches the place of the fault, so none can show the call's error result. */
static bool met_unreached_fault(const struct question *question)
{
    const struct linearization *found = question->linearization;
    return (faults_met(question) & ~(unsigned)found->reached[concurrent_index(question)]) ||
           (has_bit(faults_met(question), FAULT_ALLOCATION) && !found->reaches_allocation);
}

/* The call gave up under contention, and one injected fault does not make it do so serially. */
static bool gave_up(const struct question *question)
{
    return has_bit(faults_met(question), FAULT_CONTENTION) &&
           !has_bit(question->linearization->fitted, concurrent_index(question));
}

/* Under weak memory, a call that changes nothing may answer from an earlier state. */
static bool gave_stale_answer(const struct question *question)
{
    return question->seen->history.stale &&
           stale_explains(question->oracle, question->seen, concurrent_index(question));
}

/* Under weak memory, the stores to each location have an order of their own. */
static bool has_reordered_stores(const struct question *question)
{
    return question->seen->history.reordered;
}

/* An observer that ends badly after a serial order is a misuse. */
static bool observer_breaks_serially(const struct question *question)
{
    return question->bad_observation == question->serial_observation;
}

static bool observer_is_unjudged(const struct question *question)
{
    return !result_failed(question->bad_observation->last);
}

/* An observer that is slow after a serial order may only have needed a little longer. */
static bool observer_is_slow(const struct question *question)
{
    return result_has_kind(question->bad_observation->last, KIND_HANG) &&
           question->serial_observation->slow;
}

/* Some calls free the block, or bring it back within reach, so a pointer to it was only hidden. */
static bool is_freed_later(const struct question *question)
{
    return observers_clear_leak(question->oracle, question->seen, question->serial);
}

/* The function's name says that it keeps a lock, or another function releases that lock. */
static bool lends_lock(const struct question *question)
{
    return function_of(question)->lends_lock || facts_of(question)->lends_lock;
}

/* A function that has never returned without the lock is taken to mean it. */
static bool always_keeps_lock(const struct question *question)
{
    return !facts_of(question)->drops_lock && !question->oracle->replaying;
}

/* In machine code an atomic access looks like a plain one. */
static bool is_prebuilt(const struct question *question)
{
    return code_module(question->access->code) != 0;
}

/* A function whose result may be anything may also read what others write, if it changes nothing.
 */
static bool reads_in_weak_call(const struct question *question)
{
    return question->access->call != NO_CALL && is_weak(question) && !question->access->writes &&
           !facts_of(question)->mutates;
}

/* An outcome that was not listed might explain this one. */
static bool orders_are_incomplete(const struct question *question)
{
    return question->linearization && question->linearization->incomplete;
}

static bool is_wrong_result(const struct question *question)
{
    return question->linearization && question->kind == KIND_WRONG_RESULT;
}

/* The subject's own timers never fire as often in a serial order. */
static bool has_other_timers(const struct question *question)
{
    return is_wrong_result(question) && question->seen->history.inputs.timers &&
           !question->linearization->same_timers;
}

/* Calls on one thread are their own serial order, and a serial order is its own explanation. If
 * either seems wrong, the snapshot has missed some state. */
static bool does_not_repeat(const struct question *question)
{
    const struct test *test = question->oracle->test;
    if (!is_wrong_result(question) || question->doubt == OBSERVERS_DO_NOT_REPEAT)
        return question->doubt == OBSERVERS_DO_NOT_REPEAT;
    bool alone = test_concurrent(test)[test->concurrent - 1].thread == 1 &&
                 !question->seen->history.has_threads && !question->seen->with_fault;
    return alone || !inputs_order_repeats(question->oracle);
}

/* The serial orders cannot be given the same inputs, and the results that differ follow those. If
 * the calls' own results follow addresses, so does the state that they leave. */
static bool follows_other_inputs(const struct question *question)
{
    if (question->doubt == OBSERVERS_FOLLOW_INPUTS)
        return true;
    if (!is_wrong_result(question))
        return false;
    unsigned inputs = question->linearization->other_inputs;
    return question->linearization->closest
               ? inputs_varying_calls(question->oracle, inputs & bit(INPUT_ADDRESS))
               : inputs_explain(question->oracle, question->seen, inputs);
}

/* Returns the visible faults that an execution met, if it ended in a crash or the like. */
static unsigned faults_before_crash(const struct question *question)
{
    unsigned met = 0;
    if (question->seen && result_failed(question->seen->history.ending))
        FOR_EACH_BIT (call, oracle_calls(question->oracle))
            met |= question->seen->history.faults_met[call];
    return met;
}

static const struct serial_set *with_same_faults(const struct question *question,
                                                 const struct order *order)
{
    return linearize_order(question->oracle, order, &question->seen->history,
                           (struct comparison_mode){.every_schedule = true});
}

/* The subject loses as many blocks with no race, in an order that gives other results. */
static bool leaks_serially(const struct question *question)
{
    struct serial_source *source = question->oracle->source;
    uint32_t leaked = source->state(source, question->seen).leaked;
    for (struct orders orders = all_orders(question); orders_next(&orders);) {
        const struct recording *serial = with_same_faults(question, &orders.order)->first;
        bool always = serial != NULL;
        for (; serial && always; serial = serial->next)
            always = source->state(source, serial).leaked >= leaked;
        if (always)
            return true;
    }
    return false;
}

/* A subject that does not survive a fault even alone has no concurrency bug there. */
static bool fault_breaks_serially(const struct question *question)
{
    unsigned met = faults_before_crash(question);
    if (!met || !question->seen->with_fault)
        return false;
    if (has_bit(met, FAULT_ALLOCATION) && question->seen->fault_is_avoided)
        return true;
    for (struct orders orders = all_orders(question); orders_next(&orders);)
        if (with_same_faults(question, &orders.order)->fails)
            return true;
    return false;
}

/* A call that allocates only under contention need not survive a failed allocation. */
static bool allocation_is_unreached(const struct question *question)
{
    if (!has_bit(faults_before_crash(question), FAULT_ALLOCATION))
        return false;
    const struct history *seen = &question->seen->history;
    unsigned unreached = 0;
    FOR_EACH_BIT (call, oracle_calls(question->oracle))
        unreached |= has_bit(seen->faults_met[call], FAULT_ALLOCATION) ? bit(call) : 0;
    for (struct orders orders = all_orders(question); orders_next(&orders);) {
        const struct serial_set *set = with_same_faults(question, &orders.order);
        FOR_EACH_BIT (call, unreached)
            unreached &= has_bit(set->reached[call], FAULT_ALLOCATION) ? ~bit(call) : ~0U;
    }
    return unreached;
}

/* Returns the outcomes of an order whose usual schedule fails, if no schedule is seen to end well.
 * Otherwise it returns NULL. */
static const struct serial_set *never_ends_well(const struct question *question,
                                                const struct order *order)
{
    struct serial_source *source = question->oracle->source;
    const struct serial_set *set = source->run(source, order, false);
    if (!result_failed(set->usual) || set->first)
        return NULL;
    set = source->run(source, order, true);
    return set->first || set->unlocks_twice ? NULL : set;
}

/* Some order fails under every schedule, so the test misuses the subject. No use of an API makes
 * one call unlock a lock twice. */
static bool fails_serially(const struct question *question)
{
    for (struct orders orders = all_orders(question); orders_next(&orders);) {
        const struct serial_set *set = never_ends_well(question, &orders.order);
        if (set && set->complete)
            return true;
    }
    return false;
}

/* An order fails under each of its schedules that could be run, but not all could. */
static bool may_fail_serially(const struct question *question)
{
    for (struct orders orders = all_orders(question); orders_next(&orders);)
        if (never_ends_well(question, &orders.order))
            return true;
    return false;
}

/* A call that does not end in a serial order either, with the same faults, may only be long. */
static bool serial_order_is_long(const struct question *question)
{
    struct serial_source *source = question->oracle->source;
    for (struct orders orders = all_orders(question);
         question->kind == KIND_HANG && orders_next(&orders);)
        if (result_has_reason(source->run(source, &orders.order, false)->usual, REASON_BUDGET) ||
            (question->seen && question->seen->with_fault &&
             !result_passed(question->seen->history.ending) &&
             with_same_faults(question, &orders.order)->overruns))
            return true;
    return false;
}

/* Whether some call is given NULL for a pointer that duet cannot make. */
static bool guesses_null(const struct oracle *oracle)
{
    const struct test *test = oracle->test;
    for (uint32_t i = 0; i < test->prefix + test->concurrent; i++) {
        struct range range = oracle->api->functions[test->calls[i].function].params;
        for (const struct param *param = api_params(oracle->api, range); range.count--; param++)
            if (param->type.kind == TYPE_VOID && param_is_input(param) && !param->expressions.count)
                return true;
    }
    return false;
}

/* One of the subject's own threads trips over a made-up value only in the schedules in which it
 * gets that far. It does so with no race at all, if it is given the time after each call. */
static bool crashes_on_made_up_value(const struct question *question)
{
    struct serial_source *source = question->oracle->source;
    if (!question->seen || !question->seen->history.has_threads ||
        (question->kind != KIND_CRASH && question->kind != KIND_HEAP_OVERFLOW))
        return false;
    bool guesses = guesses_null(question->oracle);
    for (struct orders orders = all_orders(question); orders_next(&orders);)
        if (result_has_kind(source->run_resting(source, &orders.order), question->kind) ||
            (guesses && source->run(source, &orders.order, true)->fails))
            return true;
    return false;
}

/* clang-format off */
#define UNKNOWN(why) {RESULT_UNKNOWN, .reason = REASON_##why}
#define MISUSE {RESULT_NOT_RUNNABLE, .reason = REASON_MISUSE}

/* Within a scope, the first rule that applies is the one that counts. */
static const struct rule rules[] = {
    {"weak-any",              RULE_IGNORES_RESULT,    .applies = is_weak},
    {"retry-loop",            RULE_IGNORES_QUESTIONS, .applies = asked_in_retry_loop},
    {"unlocked-callback",     RULE_SPLITS_CALL,       .applies = has_split_call},
    {"reordered-stores",      RULE_MOVES_CALL,        .applies = has_reordered_stores},
    {"weak-result",           RULE_OMITS_CALL,        .applies = gave_weak_result},
    {"unreached-fault",       RULE_OMITS_CALL,        .applies = met_unreached_fault},
    {"gave-up",               RULE_OMITS_CALL,        .applies = gave_up},
    {"stale-answer",          RULE_OMITS_CALL,        .applies = gave_stale_answer},
    {"observer-misuse",       RULE_IGNORES_OBSERVERS, .applies = observer_breaks_serially},
    {"observer-unjudged",     RULE_IGNORES_OBSERVERS, .applies = observer_is_unjudged},
    {"observer-slow",         RULE_IGNORES_OBSERVERS, .applies = observer_is_slow},
    {"freed-later",           RULE_ALLOWS_UNREACHED,  .applies = is_freed_later},
    {"leaks-serially",        RULE_ALLOWS_UNREACHED,  .applies = leaks_serially},
    {"later-setting",         RULE_ALLOWS_EARLY_WAIT, .applies = waits_beside_settings},
    {"lends-lock",            RULE_ALLOWS_KEPT_LOCK,  .applies = lends_lock},
    {"always-keeps-lock",     RULE_ALLOWS_KEPT_LOCK,  .applies = always_keeps_lock},
    {"prebuilt-race",         RULE_IGNORES_RACE,      .applies = is_prebuilt},
    {"weak-race",             RULE_IGNORES_RACE,      .applies = reads_in_weak_call},
    {"fault-breaks-serially", RULE_OVERTURNS_FAILURE, fault_breaks_serially,    MISUSE},
    {"unreached-allocation",  RULE_OVERTURNS_FAILURE, allocation_is_unreached,  MISUSE},
    {"misuse",                RULE_OVERTURNS_FAILURE, fails_serially,           MISUSE},
    {"made-up-value",         RULE_OVERTURNS_FAILURE, crashes_on_made_up_value, MISUSE},
    {"possible-misuse",       RULE_OVERTURNS_FAILURE, may_fail_serially,        UNKNOWN(NO_SERIAL_ORDER)},
    {"long-serial-order",     RULE_OVERTURNS_FAILURE, serial_order_is_long,     UNKNOWN(BUDGET)},
    {"incomplete-orders",     RULE_OVERTURNS_FAILURE, orders_are_incomplete,    UNKNOWN(NO_SERIAL_ORDER)},
    {"other-timers",          RULE_OVERTURNS_FAILURE, has_other_timers,         UNKNOWN(NO_SERIAL_ORDER)},
    {"not-repeated",          RULE_OVERTURNS_FAILURE, does_not_repeat,          UNKNOWN(NOT_REPEATED)},
    {"other-inputs",          RULE_OVERTURNS_FAILURE, follows_other_inputs,     UNKNOWN(NO_SERIAL_ORDER)},
};
/* clang-format on */

_Static_assert(LENGTH(rules) <= MAX_RULES, "the counts need room for each rule");

const struct rule *rules_at(unsigned number)
{
    return number < LENGTH(rules) ? &rules[number] : NULL;
}

const struct rule *rules_find(enum rule_scope scope, const struct question *question)
{
    for (const struct rule *rule = rules; rule < rules + LENGTH(rules); rule++)
        if (rule->scope == scope && rule->applies(question))
            return rule;
    return NULL;
}

void rules_count(const struct oracle *oracle, const struct rule *rule)
{
    oracle->excused[rule - rules]++;
}

const struct rule *rules_excuse(enum rule_scope scope, const struct question *question)
{
    const struct rule *rule = rules_find(scope, question);
    if (rule)
        rules_count(question->oracle, rule);
    return rule;
}
