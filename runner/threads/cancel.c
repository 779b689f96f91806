/* Cancellation. Sources: pthread_cancel(3), pthread_setcancelstate(3), and the list of
 * cancellation points in pthreads(7). */
#include "runner/threads/interrupt.h"
#include "runner/threads/thread.h"

void cancel_if_due(uintptr_t pc)
{
    if (runtime.log.thread >= FIRST_BACKGROUND && (interrupt_look(pc) & INTERRUPT_CANCEL))
        thread_unwind(PTHREAD_CANCELED, pc);
}

/* Asynchronous cancellation of another thread acts before one of its next scheduling points. */
static void cancel_if_at_once(uintptr_t pc)
{
    if (interrupts_of(runtime.log.thread)->cancels_at_once)
        cancel_point(pc);
}

static int model_cancel(pthread_t thread)
{
    int id = thread_find(thread);
    if (id >= 0 && id < FIRST_BACKGROUND)
        engine_unmodelled("cancels its caller's thread, which duet does not model");
    if (id < 0)
        return ESRCH;
    engine_point(interrupts_of((unsigned)id), CALLER_PC);
    interrupts_edit((unsigned)id)->is_cancelled = true;
    interrupt_request((unsigned)id, CALLER_PC);
    cancel_if_at_once(CALLER_PC);
    return 0;
}

/* In both settings, the usual value is 0 and the other is 1. */
static int set(bool *setting, int value, int *old, uintptr_t pc)
{
    if (value != 0 && value != 1)
        return EINVAL;
    if (old)
        *old = *setting;
    *setting = value;
    if (runtime.engine.has_interrupts)
        interrupt_look(pc);
    cancel_if_at_once(pc);
    return 0;
}

static int model_set_state(int state, int *old)
{
    return set(&interrupts_edit(runtime.log.thread)->defers_cancel, state, old, CALLER_PC);
}

static int model_set_type(int type, int *old)
{
    return set(&interrupts_edit(runtime.log.thread)->cancels_at_once, type, old, CALLER_PC);
}

static void model_test(void)
{
    if (runtime.engine.has_interrupts)
        engine_yield(0, CALLER_PC);
    cancel_point(CALLER_PC);
}

const struct binding cancel_bindings[] = {
    BIND(pthread_cancel, model_cancel),
    BIND(pthread_setcancelstate, model_set_state),
    BIND(pthread_setcanceltype, model_set_type),
    BIND(pthread_testcancel, model_test),
    {0},
};
