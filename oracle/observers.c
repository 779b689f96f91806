#include "oracle/observers.h"

#include "base/bits.h"
#include "oracle/compare.h"
#include "oracle/inputs.h"

static bool ends_badly_at(const struct observation *observation, uint32_t index)
{
    return index + 1 == observation->count && !result_passed(observation->last) &&
           !observation->blocked;
}

/* Returns how many observers it takes to tell the two apart, or 0 when they do not. */
static uint32_t difference(const struct oracle *oracle, const struct observation *seen,
                           const struct observation *serial)
{
    struct question question = {.oracle = oracle};
    for (uint32_t i = 0; i < seen->count && i < serial->count; i++) {
        question.call = oracle->test->prefix + oracle->test->concurrent + i;
        if (ends_badly_at(seen, i) || ends_badly_at(serial, i)) {
            question.bad_observation = ends_badly_at(serial, i) ? serial : seen;
            question.serial_observation = serial;
            return rules_excuse(RULE_IGNORES_OBSERVERS, &question) ? 0 : i + 1;
        }
        if (seen->results[i].state != serial->results[i].state ||
            (!compare_result(&seen->results[i], &serial->results[i]) &&
             !rules_excuse(RULE_IGNORES_RESULT, &question)))
            return i + 1;
    }
    return 0;
}

static void observe(const struct oracle *oracle, const struct recording *recording,
                    struct observation *observation)
{
    oracle->source->observe(oracle->source, recording, (struct variation){0}, observation);
}

/* Whether the observers return something else after `serial` under some variation of the inputs.
 * The empty set of inputs asks whether they repeat. */
static bool changes_with(const struct oracle *oracle, const struct recording *serial,
                         const struct observation *usual, unsigned inputs)
{
    struct observation varied;
    for (unsigned number = 1; number <= (inputs ? INPUT_VARIATIONS : 1); number++) {
        oracle->source->observe(oracle->source, serial, (struct variation){inputs, number},
                                &varied);
        if (difference(oracle, &varied, usual))
            return true;
    }
    return false;
}

/* Tries the observers that the test has now. */
static struct state_comparison compare_sequence(const struct oracle *oracle,
                                                const struct recording *seen,
                                                const struct recording *const *serials,
                                                uint32_t count)
{
    struct state_comparison comparison = {.result = result_pass()};
    struct observation own, serial;
    observe(oracle, seen, &own);
    for (uint32_t i = 0; i < count; i++) {
        observe(oracle, serials[i], &serial);
        uint32_t length = difference(oracle, &own, &serial);
        if (!length)
            return (struct state_comparison){.result = result_pass()};
        comparison.needed = MAX(comparison.needed, length);
    }
    for (uint32_t i = 0; i < count && comparison.doubt == OBSERVERS_SURE; i++) {
        observe(oracle, serials[i], &serial);
        unsigned other_inputs = inputs_difference(&own.inputs, &serial.inputs);
        if (!i && changes_with(oracle, serials[i], &serial, 0))
            comparison.doubt = OBSERVERS_DO_NOT_REPEAT;
        else if (other_inputs && changes_with(oracle, serials[i], &serial, other_inputs))
            comparison.doubt = OBSERVERS_FOLLOW_INPUTS;
    }
    comparison.result = comparison.needed == own.count && result_failed(own.last)
                            ? own.last
                            : result_fail(KIND_WRONG_RESULT);
    return comparison;
}

struct state_comparison observers_compare(const struct oracle *oracle, const struct recording *seen,
                                          const struct recording *const *serials, uint32_t count,
                                          enum observer_use use)
{
    struct state_comparison best = {.result = result_pass()};
    for (bool first = true; oracle->source->choose_observers(oracle->source, *serials, use, first);
         first = false) {
        struct state_comparison comparison = compare_sequence(oracle, seen, serials, count);
        if (result_passed(comparison.result))
            continue;
        if (comparison.doubt == OBSERVERS_SURE)
            return comparison;
        best = comparison;
    }
    return best;
}

/* Returns the number of leaked blocks after the observers, or -1 if they do not end well. */
static int64_t leaked_after(const struct oracle *oracle, const struct recording *recording)
{
    struct observation observation;
    observe(oracle, recording, &observation);
    return result_passed(observation.last) ? (int64_t)oracle->source->count_leaked(oracle->source)
                                           : -1;
}

bool observers_clear_leak(const struct oracle *oracle, const struct recording *seen,
                          const struct recording *serial)
{
    for (bool first = true;
         oracle->source->choose_observers(oracle->source, serial, OBSERVE_LEAKS, first);
         first = false) {
        int64_t leaked = leaked_after(oracle, seen);
        if (leaked >= 0 && leaked <= leaked_after(oracle, serial))
            return true;
    }
    return false;
}
