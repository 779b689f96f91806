#include "oracle/compare.h"

#include "base/bits.h"

enum { RELEASE_BITS = 4, RELEASE_MASK = 15 };

static bool written_bytes_fit(uint64_t seen, uint64_t serial)
{
    for (unsigned shift = 0; shift < 64; shift += 8) {
        uint8_t byte = (uint8_t)(serial >> shift);
        if (byte != UNWRITTEN_BYTE && byte != (uint8_t)(seen >> shift))
            return false;
    }
    return true;
}

static bool values_fit(const struct call_result *seen, const struct call_result *serial)
{
    if (seen->state != serial->state)
        return false;
    if (seen->state != CALL_RETURNED)
        return true;
    if (seen->count != serial->count)
        return false;
    FOR_EACH_BIT (i, (bit(seen->count) - 1) &
                         ~(serial->unwritten | serial->unreadable | seen->unreadable)) {
        bool fits = has_bit(serial->bytewise, i)
                        ? written_bytes_fit(seen->values[i], serial->values[i])
                        : seen->values[i] == serial->values[i];
        if (!fits || has_bit((seen->fresh ^ serial->fresh) | seen->unwritten, i))
            return false;
    }
    return true;
}

bool compare_result(const struct call_result *seen, const struct call_result *serial)
{
    return values_fit(seen, serial) &&
           (seen->state != CALL_RETURNED || seen->questions == serial->questions);
}

unsigned compare_misfits(const struct outcome *seen, const struct outcome *serial, unsigned calls,
                         unsigned retried)
{
    FOR_EACH_BIT (call, calls)
        if ((has_bit(retried, call) ? values_fit : compare_result)(&seen->results[call],
                                                                   &serial->results[call]))
            calls &= ~bit(call);
    return calls;
}

bool compare_callbacks(const struct outcome *seen, const struct outcome *serial)
{
    for (unsigned shift = 0; shift < 64; shift += RELEASE_BITS)
        if ((seen->releases >> shift & RELEASE_MASK) > (serial->releases >> shift & RELEASE_MASK))
            return false;
    return seen->background == serial->background;
}
