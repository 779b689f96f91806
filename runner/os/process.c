/* The process as the subject sees it: ending it, asking about it, and settings that do not matter.
 */
#include "runner/fiber/model.h"
#include "runner/loader/bind.h"
#include "runner/os/effects.h"
#include "runner/os/random.h"
#include "runner/threads/futex.h"

#include <dlfcn.h>
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The same on every machine, so that a schedule replays on all. */
enum { PROCESSORS = 2, PROCESS_ID = 4000000 };

static void model_exit(int status)
{
    engine_fail(KIND_CRASH, "calls exit(%d)", status);
}

static void model_abort(void)
{
    engine_fail(KIND_CRASH, "calls abort()");
}

static void model_assert_fail(const char *assertion)
{
    engine_fail(KIND_CRASH, "fails the assertion %s", assertion);
}

static int model_raise(int signal)
{
    if (signal == SIGABRT || signal == SIGTRAP || signal == SIGSEGV)
        engine_fail(KIND_CRASH, "raises SIG%s", sigabbrev_np(signal));
    engine_unmodelled("raises a signal");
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
    return name == _SC_NPROCESSORS_ONLN || name == _SC_NPROCESSORS_CONF ? PROCESSORS
                                                                        : sysconf(name);
}

static pid_t model_getpid(void)
{
    return PROCESS_ID;
}

static pid_t model_gettid(void)
{
    return PROCESS_ID + runtime.log.thread;
}

static long model_syscall(long number, long a, long b, long c, long d, long e, long f)
{
    switch (number) {
    case SYS_futex:
        return futex_call((uint32_t *)a, (int)b, (uint32_t)c, (const struct timespec *)d,
                          CALLER_PC);
    case SYS_gettid:
        return model_gettid();
    case SYS_getrandom:
        return random_fill((void *)a, (size_t)b);
    case SYS_sched_yield:
        engine_yield(YIELD_WEIGHT, CALLER_PC);
        return 0;
    case SYS_membarrier:
    case SYS_rseq:
    case SYS_sched_getattr:
    case SYS_sched_setattr:
        return fail_with(ENOSYS);
    case SYS_clone:
        engine_unmodelled("starts a process, which the sandbox refuses");
    default:
        effects_begin(CALLER_PC);
        return syscall(number, a, b, c, d, e, f);
    }
}

static void *model_dlsym(void *handle, const char *name)
{
    duet_code model = bind_model(name);
    return model ? (void *)(uintptr_t)model
                 : dlsym(handle == RTLD_NEXT ? RTLD_DEFAULT : handle, name);
}

/* No signal is ever delivered to the subject, so every signal has its default action. */
static int model_sigaction(int signal, const struct sigaction *action, struct sigaction *old)
{
    (void)signal, (void)action;
    if (old)
        memset(old, 0, sizeof *old);
    return 0;
}

static int model_sigmask(int how, const sigset_t *set, sigset_t *old)
{
    (void)how, (void)set;
    return old ? sigemptyset(old) : 0;
}

static long model_nothing(void)
{
    return 0;
}

const struct binding process_bindings[] = {
    BIND(exit, model_exit),
    BIND(_exit, model_exit),
    BIND(_Exit, model_exit),
    BIND(quick_exit, model_exit),
    BIND(err, model_exit),
    BIND(errx, model_exit),
    BIND(abort, model_abort),
    BIND(__assert_fail, model_assert_fail),
    BIND(raise, model_raise),
    BIND(get_nprocs, model_processors),
    BIND(get_nprocs_conf, model_processors),
    BIND(sched_getcpu, model_getcpu),
    BIND(sysconf, model_sysconf),
    BIND(getpid, model_getpid),
    BIND(gettid, model_gettid),
    BIND(syscall, model_syscall),
    BIND(dlsym, model_dlsym),
    BIND(sigaction, model_sigaction),
    BIND(sigprocmask, model_sigmask),
    BIND(pthread_sigmask, model_sigmask),
    BIND(signal, model_nothing),
    BIND(__sysv_signal, model_nothing),
    BIND(sigaltstack, model_nothing),
    BIND(__cxa_atexit, model_nothing),
    BIND(__register_atfork, model_nothing),
    BIND(prctl, model_nothing),
    BIND(pthread_setname_np, model_nothing),
    BIND(pthread_setaffinity_np, model_nothing),
    BIND(pthread_setschedparam, model_nothing),
    BIND(pthread_setschedprio, model_nothing),
    BIND(pthread_setconcurrency, model_nothing),
    BIND(sched_setaffinity, model_nothing),
    BIND(pthread_setcancelstate, model_nothing),
    BIND(pthread_setcanceltype, model_nothing),
    BIND(pthread_testcancel, model_nothing),
    BIND(mprotect, model_nothing),
    BIND(mlock, model_nothing),
    BIND(munlock, model_nothing),
    BIND(malloc_trim, model_nothing),
    BIND(openlog, model_nothing),
    BIND(syslog, model_nothing),
    BIND(vsyslog, model_nothing),
    BIND(__syslog_chk, model_nothing),
    BIND(closelog, model_nothing),
    BIND(fsync, model_nothing),
    BIND(fdatasync, model_nothing),
    {0},
};
