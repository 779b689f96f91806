/* Futexes. A wake does not touch the word, which may well have been freed by then. Sources:
 * futex(2), signal(7). */
#include "runner/os/kernel.h"
#include "runner/threads/interrupt.h"

#include <linux/futex.h>

static long sleep_on(const uint32_t *word, int64_t deadline, uint32_t bits, bool may_be_spurious)
{
    uintptr_t pc = kernel_caller();
    trace_abstract(EVENT_WAIT, 0, (uintptr_t)word, pc);
    runtime.engine.current->system.futex_bits = bits;
    enum wakeup wakeup = interrupt_accept(INTERRUPT_SIGNAL, pc)
                             ? queue_join((uintptr_t)word, deadline, may_be_spurious)
                             : WAKEUP_SPURIOUS;
    if (wakeup == WAKEUP_SIGNALLED)
        wakeup = queue_block(pc);
    if (interrupt_came() && !signal_deliver(pc))
        return -EINTR;
    return wakeup == WAKEUP_TIMED_OUT ? -ETIMEDOUT : 0;
}

static long wait_on(const uint32_t *word, uint32_t expected, int64_t deadline, uint32_t bits)
{
    engine_point(word, kernel_caller());
    trace_access(EVENT_LOAD, EVENT_MACHINE | EVENT_LOCKED, word, sizeof *word, kernel_caller());
    return *word == expected ? sleep_on(word, deadline, bits, true) : -EAGAIN;
}

/* Logs a look at the waiters, and returns those that wait for any of the bits. */
static thread_set waiters_of(const uint32_t *word, uint32_t bits)
{
    thread_set waiters = queue_waiters((uintptr_t)word);
    trace_abstract(EVENT_SIGNAL, 0, (uintptr_t)word, kernel_caller());
    FOR_EACH_BIT (id, waiters)
        if (!(runtime.engine.threads[id].system.futex_bits & bits))
            waiters &= ~thread_bit(id);
    return waiters;
}

static long wake(const uint32_t *word, uint32_t count, uint32_t bits)
{
    return queue_wake_among(waiters_of(word, bits), count, kernel_caller());
}

static long requeue(const uint32_t *word, uint32_t count, uint32_t limit, const uint32_t *other)
{
    long woken = wake(word, count, FUTEX_BITSET_MATCH_ANY);
    thread_set waiters = waiters_of(word, FUTEX_BITSET_MATCH_ANY);
    unsigned moved = 0;
    trace_abstract(EVENT_WAIT, 0, (uintptr_t)other, kernel_caller());
    for (; waiters && moved < limit; moved++) {
        bool all = limit - moved >= count_bits(waiters);
        unsigned id = all ? lowest_bit(waiters) : engine_choose_thread(waiters);
        runtime.engine.threads[id].queue = (uintptr_t)other;
        waiters &= ~thread_bit(id);
    }
    return woken + moved;
}

/* The fields of FUTEX_OP are two of 4 bits, and then two signed ones of 12. */
static long wake_with_operation(const uint32_t *word, uint32_t count, uint32_t other_count,
                                uint32_t *other, uint32_t code)
{
    unsigned operation = code >> 28 & 7, comparison = code >> 24 & 15;
    int32_t argument = (int32_t)(code << 8) >> 20, limit = (int32_t)(code << 20) >> 20;
    uint32_t operand =
        code >> 28 & FUTEX_OP_OPARG_SHIFT ? 1U << (argument & 31) : (uint32_t)argument;
    if (operation > FUTEX_OP_XOR || comparison > FUTEX_OP_CMP_GE)
        return -ENOSYS;
    trace_access(EVENT_UPDATE, EVENT_ACQ_REL | EVENT_MACHINE, other, sizeof *other,
                 kernel_caller());
    int32_t old = (int32_t)*other;
    const uint32_t results[] = {operand, *other + operand, *other | operand, *other & ~operand,
                                *other ^ operand};
    const bool holds[] = {old == limit, old != limit, old<limit, old <= limit, old> limit,
                          old >= limit};
    *other = results[operation];
    long woken = wake(word, MAX(count, 1), FUTEX_BITSET_MATCH_ANY);
    return woken +
           (holds[comparison] ? wake(other, MAX(other_count, 1), FUTEX_BITSET_MATCH_ANY) : 0);
}

static uint32_t id_of(unsigned thread)
{
    return PROCESS_ID + thread;
}

static void log_update(uint32_t *word)
{
    engine_point(word, kernel_caller());
    trace_access(EVENT_UPDATE, EVENT_ACQ_REL | EVENT_MACHINE, word, sizeof *word, kernel_caller());
}

/* The word has the owner's id. An unlock hands it to a waiter, and priorities choose no waiter. A
 * signal ends the wait only to run its handler. */
static long lock_inheriting(uint32_t *word, bool waits, int64_t deadline)
{
    uint32_t self = id_of(runtime.log.thread);
    for (bool first = true;; first = false) {
        log_update(word);
        uint32_t owner = *word & FUTEX_TID_MASK;
        if (!owner)
            *word |= self;
        if (!owner || owner == self)
            return owner && first ? -EDEADLK : 0;
        if (!waits) {
            engine_meet(FAULT_CONTENTION);
            return -EAGAIN;
        }
        *word |= FUTEX_WAITERS;
        if (sleep_on(word, deadline, FUTEX_BITSET_MATCH_ANY, false) == -ETIMEDOUT)
            return -ETIMEDOUT;
    }
}

static long unlock_inheriting(uint32_t *word)
{
    log_update(word);
    if ((*word & FUTEX_TID_MASK) != id_of(runtime.log.thread))
        return -EPERM;
    thread_set waiters = waiters_of(word, FUTEX_BITSET_MATCH_ANY);
    *word = 0;
    if (waiters) {
        unsigned heir = engine_choose_thread(waiters);
        *word = id_of(heir) | FUTEX_WAITERS;
        queue_wake_among(thread_bit(heir), 1, kernel_caller());
    }
    return 0;
}

/* For the operations on two words, `timeout` is a count. */
static long model_futex(uint32_t *word, int operation, uint32_t value,
                        const struct timespec *timeout, uint32_t *other, uint32_t last)
{
    int command = operation & FUTEX_CMD_MASK;
    uint32_t count = (uint32_t)(uintptr_t)timeout;
    uint32_t bits = command == FUTEX_WAIT_BITSET || command == FUTEX_WAKE_BITSET
                        ? last
                        : FUTEX_BITSET_MATCH_ANY;
    if (!bits || (uintptr_t)word % sizeof *word)
        return -EINVAL;
    if (command == FUTEX_TRYLOCK_PI || command == FUTEX_UNLOCK_PI)
        return command == FUTEX_UNLOCK_PI ? unlock_inheriting(word)
                                          : lock_inheriting(word, false, NO_DEADLINE);
    bool locks = command == FUTEX_LOCK_PI || command == FUTEX_LOCK_PI2;
    if (locks || command == FUTEX_WAIT || command == FUTEX_WAIT_BITSET) {
        if (timeout && (!time_valid(timeout) || timeout->tv_sec < 0))
            return -EINVAL;
        int64_t deadline = !timeout                ? NO_DEADLINE
                           : command == FUTEX_WAIT ? time_after(time_from(timeout))
                                                   : time_from(timeout);
        return locks ? lock_inheriting(word, true, deadline) : wait_on(word, value, deadline, bits);
    }
    if (command != FUTEX_WAKE && command != FUTEX_WAKE_BITSET && command != FUTEX_REQUEUE &&
        command != FUTEX_CMP_REQUEUE && command != FUTEX_WAKE_OP)
        engine_unmodelled("uses futex operation %d", command);
    engine_point((void *)((uintptr_t)word | TRACE_ABSTRACT), kernel_caller());
    if (command == FUTEX_WAKE || command == FUTEX_WAKE_BITSET)
        return wake(word, mutation_wakes(MAX(value, 1), kernel_caller()), bits);
    if (command == FUTEX_WAKE_OP)
        return wake_with_operation(word, value, count, other, last);
    if (command == FUTEX_CMP_REQUEUE) {
        trace_access(EVENT_LOAD, EVENT_MACHINE | EVENT_LOCKED, word, sizeof *word, kernel_caller());
        if (*word != last)
            return -EAGAIN;
    }
    return requeue(word, value, count, other);
}

const struct system_binding futex_calls[] = {LOCAL_CALL(futex, model_futex), {0}};
