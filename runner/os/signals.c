#include "runner/os/signals.h"

#include "base/memory.h"
#include "runner/fiber/engine.h"
#include "runner/loader/binary.h"
#include "runner/memory/snapshot.h"
#include "runner/os/cycles.h"
#include "runner/os/sandbox.h"

#include <signal.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <unistd.h>

enum { SIGNAL_STACK_SIZE = 1 << 20, TICK_MICROSECONDS = 250000, STALLED_TICKS = 4 };

/* A crash outside an execution is duet's own, or shows that the subject has corrupted the worker.
 */
static void require_execution(int signal)
{
    if (runtime.engine.current)
        return;
    _exit(128 + signal);
}

static void on_crash(int signal, siginfo_t *info, void *context)
{
    uintptr_t address = (uintptr_t)info->si_addr;
    if (signal == SIGSEGV && info->si_code == SEGV_ACCERR &&
        (binary_handle_entry(address, context) || snapshot_handle_write(address)))
        return;
    if (signal == SIGSEGV && info->si_code == SEGV_MAPERR && memory_map_chunks(address, 1))
        return;
    if (signal == SIGSEGV && info->si_code == SI_KERNEL && cycles_handle_read(context))
        return;
    require_execution(signal);
    if (signal == SIGILL)
        engine_fail(KIND_CRASH, "indexes an array out of its bounds, or traps (SIGILL)");
    if (signal != SIGSEGV && signal != SIGBUS)
        engine_fail(KIND_CRASH, "gets SIG%s", sigabbrev_np(signal));
    if (engine_stacks_hold(address))
        engine_fail(KIND_CRASH, "overflows its stack");
    if (address < PAGE_BYTES && info->si_code != SI_KERNEL)
        engine_fail(KIND_CRASH, "uses a null pointer");
    engine_fail(KIND_CRASH, "uses a bad pointer (SIG%s)", sigabbrev_np(signal));
}

/* libc aborts by sending a signal to its own thread. */
static void on_refusal(int signal, siginfo_t *info, void *context)
{
    (void)context;
    require_execution(signal);
    if (info->si_syscall == SYS_tgkill)
        engine_fail(KIND_CRASH, "aborts inside libc");
    engine_unmodelled("makes the system call %s, which the sandbox refuses",
                      sandbox_call_name(info->si_syscall));
}

/* Code with no hooks in it can loop, or wait in the kernel, and use none of its budget. */
static void on_tick(int signal, siginfo_t *info, void *context)
{
    (void)signal, (void)info, (void)context;
    static uint64_t last_progress;
    static unsigned ticks;
    uint64_t progress = hash_mix(runtime.engine.cost, engine_work());
    ticks = runtime.engine.current && progress == last_progress ? ticks + 1 : 0;
    last_progress = progress;
    if (ticks < STALLED_TICKS)
        return;
    ticks = 0;
    engine_unmodelled("runs or waits for over a second where duet cannot see");
}

static void start_watchdog(void)
{
    struct timeval tick = {0, TICK_MICROSECONDS};
    setitimer(ITIMER_REAL, &(struct itimerval){tick, tick}, NULL);
}

/* Handlers leave by a context switch, so they must not change the signal mask. */
static void handle(int signal, void (*handler)(int, siginfo_t *, void *))
{
    struct sigaction action = {.sa_sigaction = handler,
                               .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER | SA_RESTART};
    sigaction(signal, &action, NULL);
}

void signals_start(void)
{
    static const int crashes[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP};
    static const int ignored[] = {SIGPIPE, SIGXFSZ};
    sigaltstack(&(stack_t){.ss_sp = memory_reserve_at(SIGNAL_STACK_BASE, SIGNAL_STACK_SIZE),
                           .ss_size = SIGNAL_STACK_SIZE},
                NULL);
    for (size_t i = 0; i < LENGTH(crashes); i++)
        handle(crashes[i], on_crash);
    for (size_t i = 0; i < LENGTH(ignored); i++)
        signal(ignored[i], SIG_IGN);
    handle(SIGSYS, on_refusal);
    handle(SIGALRM, on_tick);
    start_watchdog();
}
