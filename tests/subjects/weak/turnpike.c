/* One function has two bugs: it loses counts, and two lanes can both take themselves for first. */
#include "turnpike.h"

#include <stdlib.h>

static int used[2], firsts, counts[2];

static int pass(int lane)
{
    __atomic_store_n(&used[lane], 1, __ATOMIC_RELEASE);
    if (!__atomic_load_n(&used[!lane], __ATOMIC_ACQUIRE) &&
        __atomic_fetch_or(&firsts, 1 << lane, __ATOMIC_SEQ_CST) == 1 << !lane)
        abort();
    int count = __atomic_load_n(&counts[lane], __ATOMIC_SEQ_CST);
    __atomic_store_n(&counts[lane], count + 1, __ATOMIC_SEQ_CST);
    return count;
}

int turnpike_left(void)
{
    return pass(0);
}

int turnpike_right(void)
{
    return pass(1);
}
