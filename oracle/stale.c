#include "oracle/stale.h"

#include "base/bits.h"
#include "oracle/compare.h"
#include "oracle/linearize.h"
#include "oracle/observers.h"
#include "oracle/orders.h"

/* Most calls that change something do so in every state, and observers are slow. */
enum { OBSERVED_STATES = 4 };

struct answer {
    const struct oracle *oracle;
    const struct history *seen;
    unsigned call;
    unsigned observed; /* in how many states observers have shown a change */
};

static const struct recording *outcomes_of(const struct answer *answer, const struct order *order)
{
    return linearize_order(answer->oracle, order, answer->seen,
                           (struct comparison_mode){.every_schedule = true})
        ->first;
}

/* The number of a new pointer depends on which other calls have run. */
static bool gives_answer(const struct answer *answer, const struct recording *serial)
{
    struct call_result seen = answer->seen->outcome.results[answer->call];
    const struct call_result *given = &serial->history.outcome.results[answer->call];
    FOR_EACH_BIT (value, given->state == CALL_RETURNED ? seen.fresh & given->fresh : 0)
        seen.values[value] = given->values[value];
    return compare_result(&seen, given);
}

static bool changes_nothing(struct answer *answer, const struct recording *after,
                            const struct order *before)
{
    struct serial_source *source = answer->oracle->source;
    const struct recording *states[MAX_MATCHES];
    uint32_t count = 0;
    uint64_t hash = source->state(source, after).hash;
    for (const struct recording *serial = outcomes_of(answer, before);
         serial && count < MAX_MATCHES; serial = serial->next) {
        if (source->state(source, serial).hash == hash)
            return true;
        if (!serial->history.blocked && !after->history.blocked &&
            compare_callbacks(&after->history.outcome, &serial->history.outcome))
            states[count++] = serial;
    }
    if (!count || answer->observed++ >= OBSERVED_STATES)
        return false;
    source->set_observers_aside(source, true);
    struct result result =
        observers_compare(answer->oracle, after, states, count, OBSERVE_DIFFERENCES).result;
    source->set_observers_aside(source, false);
    return result_passed(result);
}

static bool explains_after(struct answer *answer, unsigned calls)
{
    struct orders orders = orders_for(answer->oracle->test, calls, answer->seen);
    while (orders_next(&orders)) {
        struct order order = orders.order;
        order.calls[order.count++] = (uint8_t)answer->call;
        for (const struct recording *serial = outcomes_of(answer, &order); serial;
             serial = serial->next)
            if (gives_answer(answer, serial) && changes_nothing(answer, serial, &orders.order))
                return true;
    }
    return false;
}

bool stale_explains(const struct oracle *oracle, const struct recording *seen, unsigned call)
{
    struct answer answer = {oracle, &seen->history, call, 0};
    const struct orders all = orders_for(oracle->test, oracle_calls(oracle), &seen->history);
    unsigned others = 0, calls = 0;
    FOR_EACH_BIT (other, oracle_calls(oracle) & ~bit(call))
        if (seen->history.outcome.results[other].state != CALL_NOT_STARTED)
            others |= bit(other);
    do {
        unsigned needed = all.needs[call];
        FOR_EACH_BIT (other, calls)
            needed |= all.needs[other];
        if (!(needed & ~calls) && explains_after(&answer, calls))
            return true;
        calls = (calls - others) & others;
    } while (calls);
    return false;
}
