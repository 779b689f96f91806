#include "runner/threads/wait.h"

#include "runner/threads/interrupt.h"

static int try_now(struct wait_condition awaited, enum event_kind kind, uintptr_t pc)
{
    engine_point(awaited.word, pc);
    bool is_lock = kind != EVENT_TAKE;
    if (wait_satisfied(awaited) && !(is_lock && engine_fault(FAULT_CONTENTION)))
        return 0;
    trace_access(EVENT_TRY_FAILED, 0, awaited.word, sizeof *awaited.word, pc);
    if (is_lock)
        engine_meet(FAULT_CONTENTION);
    return EBUSY;
}

/* POSIX lets a bad deadline pass unnoticed when there is no need to wait. */
int wait_attempt(struct wait_condition awaited, struct wait_limit limit, enum event_kind kind,
                 unsigned flags, uintptr_t pc)
{
    int error;
    if (limit.mode == WAIT_NEVER)
        error = try_now(awaited, kind, pc);
    else if (!time_valid(limit.deadline))
        error = try_now(awaited, kind, pc) ? EINVAL : 0;
    else
        error = queue_wait_until(awaited, kind, time_from(limit.deadline), pc) ? 0 : ETIMEDOUT;
    if (!error)
        trace_access(kind, flags | EVENT_ACQUIRES | EVENT_TRIED, awaited.word, sizeof *awaited.word,
                     pc);
    return error;
}

int wait_take(const uint32_t *word, struct wait_limit limit, uintptr_t pc)
{
    interrupt_accept(limit.mode == WAIT_NEVER ? 0 : INTERRUPT_CANCEL, pc);
    int error =
        wait_acquire((struct wait_condition){word, UINT32_MAX, true}, limit, EVENT_TAKE, 0, pc);
    interrupt_came();
    return error;
}
