/* Calls that never return. One that would return if it were issued last has missed a wakeup,
 * even if an order that issues it earlier leaves it blocked as well. */
#include "base/bits.h"
#include "oracle/oracle.h"

static bool issues_last(const struct order *order, unsigned calls)
{
    for (unsigned i = 1; i < order->count; i++)
        if (has_bit(calls, order->calls[i - 1]) && !has_bit(calls, order->calls[i]))
            return false;
    return true;
}

void oracle_weigh_blocking(struct blocking_evidence *evidence, const struct order *order,
                           unsigned seen_blocked, unsigned serial_blocked)
{
    bool same = seen_blocked == serial_blocked;
    if (issues_last(order, seen_blocked)) {
        evidence->explained_last |= same;
        evidence->finishes_last |= !same;
    } else {
        evidence->explained_early |= same;
    }
}

enum kind oracle_judge_blocking(const struct blocking_evidence *evidence)
{
    if (evidence->explained_last)
        return KIND_COUNT;
    if (evidence->finishes_last)
        return KIND_HANG;
    return evidence->explained_early ? KIND_COUNT : KIND_WRONG_RESULT;
}
