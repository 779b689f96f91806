/* The process as the subject sees it: ending it, asking about it, and settings that do not matter.
 */
#include "runner/loader/bind.h"
#include "runner/os/descriptor.h"
#include "runner/os/system_call.h"
#include "runner/program/program.h"

#include <dlfcn.h>
#include <unistd.h>

static void leave(int status, bool runs_handlers, uintptr_t pc)
{
    if (program_is_running() && runtime.subject.stubs)
        program_exit(status, runs_handlers, pc);
    engine_fail(KIND_CRASH, "calls exit(%d)", status);
}

static void model_exit(int status)
{
    leave(status, true, CALLER_PC);
}

static void model_exit_at_once(int status)
{
    leave(status, false, CALLER_PC);
}

static void model_exit_group(int status)
{
    leave(status, false, kernel_caller());
}

static void model_abort(void)
{
    engine_fail(KIND_CRASH, "calls abort()");
}

static void model_assert_fail(const char *assertion)
{
    engine_fail(KIND_CRASH, "fails the assertion %s", assertion);
}

static int model_processors(void)
{
    return PROCESSORS;
}

static int model_getcpu(void)
{
    return runtime.log.thread % PROCESSORS;
}

static long model_sysconf(int name)
{
    if (name == _SC_NPROCESSORS_ONLN || name == _SC_NPROCESSORS_CONF)
        return PROCESSORS;
    if (name == _SC_PHYS_PAGES || name == _SC_AVPHYS_PAGES)
        return (long)((name == _SC_PHYS_PAGES ? MEMORY_BYTES : FREE_BYTES) / PAGE_BYTES);
    return name == _SC_OPEN_MAX ? MAX_DESCRIPTORS : sysconf(name);
}

static long model_getpid(void)
{
    return PROCESS_ID;
}

static long model_gettid(void)
{
    return PROCESS_ID + runtime.log.thread;
}

static long model_syscall(long number, long a, long b, long c, long d, long e, long f)
{
    return system_call_as_libc(number, (const long[]){a, b, c, d, e, f}, CALLER_PC);
}

static long model_getppid(void)
{
    return 1;
}

static long model_sched_yield(void)
{
    engine_yield(YIELD_WEIGHT, kernel_caller());
    return 0;
}

static long model_start_process(void)
{
    engine_unmodelled("starts a process, which the sandbox refuses");
}

static long model_signal_process(void)
{
    engine_unmodelled("signals a process, which the sandbox refuses");
}

static void *model_dlsym(void *handle, const char *name)
{
    return bind_late(name, dlsym(handle == RTLD_NEXT ? RTLD_DEFAULT : handle, name));
}

static long model_nothing(void)
{
    return 0;
}

const struct system_binding process_calls[] = {
    LOCAL_CALL(exit_group, model_exit_group),   LOCAL_CALL(getpid, model_getpid),
    LOCAL_CALL(getppid, model_getppid),         LOCAL_CALL(gettid, model_gettid),
    LOCAL_CALL(sched_yield, model_sched_yield), LOCAL_CALL(clone, model_start_process),
    LOCAL_CALL(clone3, model_start_process),    LOCAL_CALL(fork, model_start_process),
    LOCAL_CALL(vfork, model_start_process),     LOCAL_CALL(execve, model_start_process),
    LOCAL_CALL(kill, model_signal_process),     {0},
};

const struct binding process_bindings[] = {
    BIND(exit, model_exit),
    BIND(_exit, model_exit_at_once),
    BIND(_Exit, model_exit_at_once),
    BIND(quick_exit, model_exit_at_once),
    BIND(err, model_exit),
    BIND(errx, model_exit),
    BIND(abort, model_abort),
    BIND(__assert_fail, model_assert_fail),
    BIND(get_nprocs, model_processors),
    BIND(get_nprocs_conf, model_processors),
    BIND(sched_getcpu, model_getcpu),
    BIND(sysconf, model_sysconf),
    BIND(getpid, model_getpid),
    BIND(gettid, model_gettid),
    BIND(syscall, model_syscall),
    BIND(dlsym, model_dlsym),
    BIND(sigaltstack, model_nothing),
    BIND(__cxa_atexit, program_at_exit),
    BIND(__register_atfork, model_nothing),
    BIND(pthread_setaffinity_np, model_nothing),
    BIND(pthread_setconcurrency, model_nothing),
    BIND(malloc_trim, model_nothing),
    BIND(openlog, model_nothing),
    BIND(syslog, model_nothing),
    BIND(vsyslog, model_nothing),
    BIND(__syslog_chk, model_nothing),
    BIND(closelog, model_nothing),
    {0},
};
