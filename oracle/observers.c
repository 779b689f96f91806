#include "oracle/observers.h"

#include "base/bits.h"
#include "oracle/compare.h"
#include "oracle/rules.h"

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

static bool follows_inputs(const struct oracle *oracle, const struct recording *serial,
                           const struct observation *usual)
{
    struct observation varied;
    for (unsigned variation = 1; variation <= INPUT_VARIATIONS; variation++) {
        oracle->source->observe(oracle->source, serial, variation, &varied);
        if (difference(oracle, &varied, usual))
            return true;
    }
    return false;
}

/* Tries the observers that the test has now. */
static struct result compare_sequence(const struct oracle *oracle, const struct recording *seen,
                                      const struct recording *const *serials, uint32_t count,
                                      uint32_t *needed)
{
    struct observation own, serial;
    uint32_t most = 0;
    oracle->source->observe(oracle->source, seen, 0, &own);
    for (uint32_t i = 0; i < count; i++) {
        oracle->source->observe(oracle->source, serials[i], 0, &serial);
        uint32_t length = difference(oracle, &own, &serial);
        if (!length)
            return result_pass();
        struct question question = {.oracle = oracle, .varies = true};
        if (inputs_may_vary(own.inputs) && follows_inputs(oracle, serials[i], &serial) &&
            rules_excuse(RULE_IGNORES_RESULT, &question))
            return result_pass();
        most = MAX(most, length);
    }
    *needed = most;
    return most == own.count && result_failed(own.last) ? own.last : result_fail(KIND_WRONG_RESULT);
}

struct result observers_compare(const struct oracle *oracle, const struct recording *seen,
                                const struct recording *const *serials, uint32_t count,
                                uint32_t *needed)
{
    struct result result = result_pass();
    for (bool first = true;
         result_passed(result) && oracle->source->choose_observers(oracle->source, *serials, first);
         first = false)
        result = compare_sequence(oracle, seen, serials, count, needed);
    return result;
}
