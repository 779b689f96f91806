/* Futexes. A wake does not touch the word, which may well have been freed by then. */
#include "runner/threads/futex.h"

#include <linux/futex.h>

static int wait_on(const uint32_t *word, uint32_t expected, int64_t deadline, uintptr_t pc)
{
    engine_point(word, pc);
    trace_access(EVENT_LOAD, EVENT_MACHINE | EVENT_LOCKED, word, sizeof *word, pc);
    if (*word != expected)
        return EAGAIN;
    trace_abstract(EVENT_WAIT, 0, (uintptr_t)word, pc);
    enum wakeup wakeup = queue_join((uintptr_t)word, deadline, true);
    if (wakeup == WAKEUP_SIGNALLED)
        wakeup = queue_block(pc);
    return wakeup == WAKEUP_TIMED_OUT ? ETIMEDOUT : 0;
}

long futex_call(uint32_t *word, int operation, uint32_t value, const struct timespec *timeout,
                uintptr_t pc)
{
    int command = operation & FUTEX_CMD_MASK;
    if (command == FUTEX_WAIT || command == FUTEX_WAIT_BITSET) {
        if (timeout && (!time_valid(timeout) || timeout->tv_sec < 0))
            return fail_with(EINVAL);
        int64_t deadline = !timeout                ? NO_DEADLINE
                           : command == FUTEX_WAIT ? time_after(time_from(timeout))
                                                   : time_from(timeout);
        return fail_with(wait_on(word, value, deadline, pc));
    }
    if (command != FUTEX_WAKE)
        engine_unmodelled("uses futex operation %d", command);
    engine_point((void *)((uintptr_t)word | TRACE_ABSTRACT), pc);
    trace_abstract(EVENT_SIGNAL, 0, (uintptr_t)word, pc);
    return queue_wake((uintptr_t)word, MAX(value, 1), pc);
}
