#include "oracle/rules.h"

#include "base/bits.h"
#include "oracle/linearize.h"
#include "oracle/orders.h"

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

/* A result that changes with the clock or rand differs between runs of correct code. */
static bool follows_inputs(const struct question *question)
{
    return question->varies || facts_of(question)->varies;
}

/* duet.json says that any result of the function is right. */
static bool is_weak(const struct question *question)
{
    return function_of(question)->weakness == WEAK_ANY;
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
    return faults_met(question) &
           ~(unsigned)question->linearization->reached[concurrent_index(question)];
}

/* The call gave up under contention, and one injected fault does not make it do so serially. */
static bool gave_up(const struct question *question)
{
    return has_bit(faults_met(question), FAULT_CONTENTION) &&
           !has_bit(question->linearization->fitted, concurrent_index(question));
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

static bool races_in_weak_call(const struct question *question)
{
    return question->access->call != NO_CALL && is_weak(question);
}

/* An outcome that was not listed might explain this one. */
static bool orders_are_incomplete(const struct question *question)
{
    return question->linearization && question->linearization->incomplete;
}

/* The subject's own timers fire at other moments in a serial order. */
static bool follows_background_timer(const struct question *question)
{
    return question->linearization && question->kind == KIND_WRONG_RESULT &&
           question->seen->history.inputs.background_timer;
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

/* A subject that does not survive a fault even alone has no concurrency bug there. */
static bool fault_breaks_serially(const struct question *question)
{
    unsigned met = faults_before_crash(question);
    if (has_bit(met, FAULT_ALLOCATION) && question->seen->fault_is_avoided)
        return true;
    struct orders orders = orders_of(question->oracle->test, oracle_calls(question->oracle), NULL);
    while (met && orders_next(&orders))
        if (linearize_with_faults(question->oracle, &orders.order, &question->seen->history, true)
                ->breaks)
            return true;
    return false;
}

/* The subject need not survive the failure of an allocation that no serial order makes. */
static bool allocation_is_unreached(const struct question *question)
{
    if (!has_bit(faults_before_crash(question), FAULT_ALLOCATION))
        return false;
    const struct history *seen = &question->seen->history;
    unsigned unreached = 0;
    FOR_EACH_BIT (call, oracle_calls(question->oracle))
        unreached |= has_bit(seen->faults_met[call], FAULT_ALLOCATION) ? bit(call) : 0;
    struct orders orders = orders_of(question->oracle->test, oracle_calls(question->oracle), NULL);
    while (orders_next(&orders)) {
        const struct serial_set *set =
            linearize_with_faults(question->oracle, &orders.order, seen, true);
        FOR_EACH_BIT (call, unreached)
            unreached &= has_bit(set->reached[call], FAULT_ALLOCATION) ? ~bit(call) : ~0U;
    }
    return unreached;
}

/* The calls go wrong one after another, so the test misuses the subject. */
static bool fails_serially(const struct question *question)
{
    struct serial_source *source = question->oracle->source;
    struct orders orders = orders_of(question->oracle->test, oracle_calls(question->oracle), NULL);
    while (orders_next(&orders))
        if (!result_passed(source->run(source, &orders.order, false)->usual))
            return true;
    return false;
}

/* clang-format off */
#define UNJUDGED {RESULT_UNKNOWN, .reason = REASON_NO_SERIAL_ORDER}
#define MISUSE {RESULT_NOT_RUNNABLE, .reason = REASON_MISUSE}

/* Within a scope, the first rule that applies is the one that counts. */
static const struct rule rules[] = {
    {"follows-inputs",           RULE_IGNORES_RESULT,    .applies = follows_inputs},
    {"weak-any",                 RULE_IGNORES_RESULT,    .applies = is_weak},
    {"weak-result",              RULE_OMITS_CALL,        .applies = gave_weak_result},
    {"unreached-fault",          RULE_OMITS_CALL,        .applies = met_unreached_fault},
    {"gave-up",                  RULE_OMITS_CALL,        .applies = gave_up},
    {"observer-misuse",          RULE_IGNORES_OBSERVERS, .applies = observer_breaks_serially},
    {"observer-unjudged",        RULE_IGNORES_OBSERVERS, .applies = observer_is_unjudged},
    {"observer-slow",            RULE_IGNORES_OBSERVERS, .applies = observer_is_slow},
    {"lends-lock",               RULE_ALLOWS_KEPT_LOCK,  .applies = lends_lock},
    {"always-keeps-lock",        RULE_ALLOWS_KEPT_LOCK,  .applies = always_keeps_lock},
    {"prebuilt-race",            RULE_IGNORES_RACE,      .applies = is_prebuilt},
    {"weak-race",                RULE_IGNORES_RACE,      .applies = races_in_weak_call},
    {"serial-orders-incomplete", RULE_OVERTURNS_FAILURE, orders_are_incomplete,    UNJUDGED},
    {"background-timer",         RULE_OVERTURNS_FAILURE, follows_background_timer, UNJUDGED},
    {"fault-breaks-serially",    RULE_OVERTURNS_FAILURE, fault_breaks_serially,    UNJUDGED},
    {"unreached-allocation",     RULE_OVERTURNS_FAILURE, allocation_is_unreached,  UNJUDGED},
    {"misuse",                   RULE_OVERTURNS_FAILURE, fails_serially,           MISUSE},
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
