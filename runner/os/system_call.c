#include "runner/os/system_call.h"

#include "runner/os/descriptor.h"
#include "runner/os/sandbox.h"
#include "runner/threads/interrupt.h"

enum { NUMBERS = 512, MAX_ERROR = 4095 };

typedef long (*system_model)(long, long, long, long, long, long);

static const struct system_binding *binding_of(long number)
{
    static const struct system_binding *const tables[] = {
        clock_calls,           descriptor_calls, directory_calls, epoll_calls,
        eventfd_calls,         file_calls,       file_lock_calls, futex_calls,
        machine_calls,         mapping_calls,    pipe_calls,      poll_calls,
        process_calls,         random_calls,     signal_calls,    socket_calls,
        socket_transfer_calls, timerfd_calls,    transfer_calls,
    };
    static const struct system_binding *by_number[NUMBERS];
    if (!by_number[SYS_read])
        for (size_t i = 0; i < LENGTH(tables); i++)
            for (const struct system_binding *binding = tables[i]; binding->model; binding++)
                by_number[binding->number] = binding;
    return number >= 0 && number < NUMBERS ? by_number[number] : NULL;
}

/* From pthreads(7). Opening and closing are left out: libc also does them in functions that cannot
 * be cancelled, and the system call does not tell which. */
static bool is_cancellation_point(long number)
{
    static const long numbers[] = {
        SYS_read,     SYS_readv,     SYS_write,      SYS_writev,      SYS_poll,    SYS_ppoll,
        SYS_select,   SYS_pselect6,  SYS_epoll_wait, SYS_epoll_pwait, SYS_accept,  SYS_accept4,
        SYS_recvfrom, SYS_recvmsg,   SYS_sendto,     SYS_sendmsg,     SYS_pread64, SYS_pwrite64,
        SYS_fsync,    SYS_fdatasync, SYS_msync,      SYS_connect};
    for (size_t i = 0; runtime.engine.has_interrupts && i < LENGTH(numbers); i++)
        if (numbers[i] == number)
            return true;
    return false;
}

/* The kernel takes locks for a call on a shared object, so such a call is a barrier. */
static long dispatch(long number, const long *arguments, uintptr_t pc)
{
    const struct system_binding *binding = binding_of(number);
    if (!binding)
        return kernel_lacks(ENOSYS, "makes the system call %s", sandbox_call_name((int)number));
    bool discarded = binding->class == SYSTEM_OUTPUT && descriptor_discards((int)arguments[0]);
    bool is_shared = !discarded && binding->class != SYSTEM_LOCAL;
    if (is_shared) {
        engine_point((void *)TRACE_ABSTRACT, pc);
        trace_abstract(EVENT_FENCE, EVENT_FULL_FENCE, 0, pc);
    } else if (discarded && sites_contain(&runtime.sites, pc)) {
        engine_point((void *)TRACE_ABSTRACT, pc);
        trace_abstract(EVENT_YIELD, EVENT_POINT, 0, pc);
    } else if (runtime.log.next >= runtime.log.checkpoint) {
        engine_yield(0, pc);
    }
    if (!discarded && is_cancellation_point(number))
        cancel_point(pc);
    runtime.engine.current->system = (struct system_state){.caller = pc, .expected = NO_DEADLINE};
    long result = ((system_model)binding->model)(arguments[0], arguments[1], arguments[2],
                                                 arguments[3], arguments[4], arguments[5]);
    if (is_shared)
        trace_abstract(EVENT_FENCE, EVENT_FULL_FENCE, 0, pc);
    return result;
}

long system_call(long number, const long arguments[SYSTEM_CALL_ARGUMENTS], uintptr_t pc)
{
    int saved = errno;
    long result;
    while ((result = dispatch(number, arguments, pc)) == -EINTR || result == -ERESTART) {
        if (number != SYS_futex)
            cancel_point(pc);
        if (!signal_deliver(pc) || result == -EINTR) {
            result = -EINTR;
            break;
        }
    }
    errno = saved;
    return result;
}

long system_call_as_libc(long number, const long arguments[SYSTEM_CALL_ARGUMENTS], uintptr_t pc)
{
    long result = system_call(number, arguments, pc);
    return result < 0 && result >= -MAX_ERROR ? fail_with((int)-result) : result;
}
