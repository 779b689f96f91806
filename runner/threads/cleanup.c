/* Leaving a thread through its cleanup handlers. Code that is built with exceptions has them in its
 * unwind tables. Other code registers a buffer for each, to which the unwinding jumps when it
 * passes that frame. Sources: pthread_cleanup_push(3), and nptl/unwind.c in glibc. */
#include "runner/loader/exceptions.h"
#include "runner/memory/journal.h"
#include "runner/threads/interrupt.h"
#include "runner/threads/thread.h"

/* <pthread.h> leaves this out when exceptions are on. */
struct buffer {
    __jmp_buf registers;
    int saves_mask;
    struct buffer *outer;
};

static struct unwinding {
    struct _Unwind_Exception exception;
    struct buffer *innermost;
    void *result;
    uintptr_t pc;
} unwindings[MAX_THREADS];

static struct unwinding *edit(void)
{
    JOURNAL(unwindings[runtime.log.thread]);
    return &unwindings[runtime.log.thread];
}

/* libc's own name for it is the one that _FORTIFY_SOURCE leaves alone. */
_Noreturn void jump_to_buffer(struct buffer *buffer, int value) __asm__("_longjmp");

static _Unwind_Reason_Code stop(int version, _Unwind_Action actions, _Unwind_Exception_Class class,
                                struct _Unwind_Exception *exception,
                                struct _Unwind_Context *context, void *unused)
{
    (void)version, (void)class, (void)exception, (void)unused;
    struct buffer *buffer = unwindings[runtime.log.thread].innermost;
    bool at_end = actions & _UA_END_OF_STACK;
    if (buffer && (at_end || _Unwind_GetCFA(context) > (uintptr_t)buffer)) {
        edit()->innermost = buffer->outer;
        jump_to_buffer(buffer, 1);
    }
    if (at_end)
        thread_exit(unwindings[runtime.log.thread].result, unwindings[runtime.log.thread].pc);
    return _URC_NO_REASON;
}

static void on_swallowed(_Unwind_Reason_Code reason, struct _Unwind_Exception *exception)
{
    (void)reason, (void)exception;
    engine_fail(KIND_CRASH, "catches the unwinding of its thread, and does not throw it again");
}

_Noreturn static void model_unwind_next(void)
{
    struct unwinding *self = edit();
    self->exception = (struct _Unwind_Exception){.exception_cleanup = on_swallowed};
    exceptions_force_unwind(&self->exception, stop);
}

_Noreturn void thread_unwind(void *result, uintptr_t pc)
{
    if (runtime.log.thread < FIRST_BACKGROUND)
        engine_unmodelled("ends its caller's thread");
    interrupts_edit(runtime.log.thread)->defers_cancel = true;
    interrupt_came();
    runtime.engine.sets.timed &= ~thread_bit(runtime.log.thread);
    runtime.engine.current->site = 0;
    struct unwinding *self = edit();
    self->result = result;
    self->pc = pc;
    model_unwind_next();
}

static void model_exit(void *result)
{
    thread_unwind(result, CALLER_PC);
}

static void model_push(struct buffer *buffer)
{
    buffer->outer = unwindings[runtime.log.thread].innermost;
    edit()->innermost = buffer;
}

static void model_pop(const struct buffer *buffer)
{
    edit()->innermost = buffer->outer;
}

const struct binding cleanup_bindings[] = {
    BIND(pthread_exit, model_exit),
    BIND(__pthread_register_cancel, model_push),
    BIND(__pthread_unregister_cancel, model_pop),
    BIND(__pthread_unwind_next, model_unwind_next),
    {0},
};
