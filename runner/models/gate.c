/* The try and timed forms of locks, semaphores and joins. */
#include "runner/models/models.h"

static int try_gate(struct gate gate, enum event_kind kind, uintptr_t pc)
{
    engine_point(gate.word, pc);
    bool is_lock = kind != EVENT_TAKE;
    if (gate_open(gate) && !(is_lock && engine_fault(FAULT_CONTENTION)))
        return 0;
    trace_access(EVENT_TRY_FAILED, 0, gate.word, sizeof *gate.word, pc);
    if (is_lock)
        engine_meet(FAULT_CONTENTION);
    return EBUSY;
}

/* POSIX lets a bad deadline pass unnoticed when there is no need to wait. */
int gate_attempt(struct gate gate, struct patience patience, enum event_kind kind, unsigned flags,
                 uintptr_t pc)
{
    int error;
    if (patience.mode == WAIT_NEVER)
        error = try_gate(gate, kind, pc);
    else if (!time_valid(patience.deadline))
        error = try_gate(gate, kind, pc) ? EINVAL : 0;
    else
        error = queue_wait_until(gate, kind, time_from(patience.deadline), pc) ? 0 : ETIMEDOUT;
    if (!error)
        trace_access(kind, flags | EVENT_ACQUIRES | EVENT_TRIED, gate.word, sizeof *gate.word, pc);
    return error;
}
