#include "oracle/inputs.h"

#include "oracle/compare.h"
#include "oracle/linearize.h"
#include "oracle/orders.h"

static unsigned changed_calls(const struct oracle *oracle, const struct order *order,
                              struct variation variation)
{
    struct serial_source *source = oracle->source;
    const struct serial_set *set = source->run(source, order, false);
    if (!result_passed(set->usual) || !set->first)
        return 0;
    return compare_misfits(&source->run_varied(source, order, variation)->outcome,
                           &set->first->history.outcome, oracle_calls(oracle), 0);
}

unsigned inputs_varying_calls(const struct oracle *oracle, unsigned inputs)
{
    struct orders orders = orders_of(oracle->test, oracle_calls(oracle), NULL);
    unsigned varying = 0;
    while (inputs && varying != oracle_calls(oracle) && orders_next(&orders))
        for (unsigned number = 1; number <= INPUT_VARIATIONS; number++)
            varying |= changed_calls(oracle, &orders.order, (struct variation){inputs, number});
    return varying;
}

bool inputs_explain(const struct oracle *oracle, const struct recording *seen, unsigned inputs)
{
    struct linearization found;
    struct comparison_mode mode = {.every_schedule = true,
                                   .same_clock = true,
                                   .varying = inputs_varying_calls(oracle, inputs)};
    if (!mode.varying)
        return false;
    linearize(oracle, seen, mode, &found);
    return found.closest || found.incomplete;
}

bool inputs_order_repeats(const struct oracle *oracle)
{
    struct orders orders = orders_of(oracle->test, oracle_calls(oracle), NULL);
    return !orders_next(&orders) || !changed_calls(oracle, &orders.order, (struct variation){0});
}
