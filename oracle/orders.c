#include "oracle/orders.h"

#include "base/bits.h"

struct orders orders_of(const struct test *test, unsigned calls, const uint16_t *preceding)
{
    const struct call *concurrent = test_concurrent(test);
    struct orders orders = {.left = calls};
    FOR_EACH_BIT (call, calls) {
        orders.needs[call] = preceding ? preceding[call] : 0;
        for (unsigned earlier = 0; earlier < call; earlier++)
            if (concurrent[earlier].thread == concurrent[call].thread)
                orders.needs[call] |= bit(earlier);
    }
    return orders;
}

struct orders orders_for(const struct test *test, unsigned calls, const struct history *seen)
{
    struct orders orders = orders_of(test, calls, seen->outcome.preceding);
    FOR_EACH_BIT (call, seen->reordered ? calls : 0)
        orders.needs[call] &= has_bit(seen->reordered, call) ? 0 : ~seen->reordered;
    return orders;
}

/* Appends the first call among `candidates` that may come next. */
static bool extend(struct orders *orders, unsigned candidates)
{
    FOR_EACH_BIT (call, orders->left & candidates) {
        if (!(orders->needs[call] & orders->left)) {
            orders->order.calls[orders->order.count++] = (uint8_t)call;
            orders->left &= ~bit(call);
            return true;
        }
    }
    return false;
}

/* Takes calls off the end until one can be replaced by a later call. */
static bool backtrack(struct orders *orders)
{
    while (orders->order.count) {
        unsigned call = orders->order.calls[--orders->order.count];
        orders->left |= bit(call);
        if (extend(orders, -bit(call + 1)))
            return true;
    }
    return false;
}

bool orders_next(struct orders *orders)
{
    if (orders->started && !backtrack(orders))
        return false;
    orders->started = true;
    while (orders->left)
        if (!extend(orders, orders->left) && !backtrack(orders))
            return false;
    return true;
}

bool orders_skip_past(struct orders *orders, unsigned calls)
{
    unsigned kept = 1, count = orders->order.count;
    while (kept < count && !has_bit(calls, orders->order.calls[kept - 1]))
        kept++;
    while (orders->order.count > kept)
        orders->left |= bit(orders->order.calls[--orders->order.count]);
    return kept + 1 < count;
}
