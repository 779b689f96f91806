/* The serial orders of concurrent calls. */
#include "base/bits.h"
#include "oracle/oracle.h"

struct enumeration {
    unsigned needs[MAX_CONCURRENT]; /* the calls that must come before each */
    order_visitor visit;
    void *context;
    struct order order;
};

static bool extend(struct enumeration *enumeration, unsigned left)
{
    struct order *order = &enumeration->order;
    if (!left)
        return enumeration->visit(enumeration->context, order);
    FOR_EACH_BIT (call, left) {
        if (enumeration->needs[call] & left)
            continue;
        order->calls[order->count++] = (uint8_t)call;
        if (extend(enumeration, left & ~bit(call)))
            return true;
        order->count--;
    }
    return false;
}

bool oracle_each_order(const struct call *concurrent, unsigned calls, const uint16_t *preceding,
                       order_visitor visit, void *context)
{
    struct enumeration enumeration = {.visit = visit, .context = context};
    FOR_EACH_BIT (call, calls) {
        enumeration.needs[call] = preceding ? preceding[call] : 0;
        for (unsigned earlier = 0; earlier < call; earlier++)
            if (concurrent[earlier].thread == concurrent[call].thread)
                enumeration.needs[call] |= bit(earlier);
    }
    return extend(&enumeration, calls);
}
