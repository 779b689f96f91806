/* Signals that one of the subject's threads sends to another. They do not queue, and no fault or
 * timer raises one. Sources: signal(7), sigaction(2), sigprocmask(2), pthread_kill(3), sigwait(3),
 * sigsuspend(2). */
#include "runner/memory/journal.h"
#include "runner/os/kernel.h"
#include "runner/threads/interrupt.h"
#include "runner/threads/thread.h"

#include <signal.h>

#define ONLY(number) ((uint64_t)1 << ((number)-1))
#define UNBLOCKABLE (ONLY(SIGKILL) | ONLY(SIGSTOP))
#define HARMLESS (ONLY(SIGCHLD) | ONLY(SIGCONT) | ONLY(SIGURG) | ONLY(SIGWINCH))

static struct sigaction actions[NSIG];
static uint64_t awaited[MAX_THREADS]; /* by a thread in sigwait, which has them unblocked */

static uint64_t bits_of(const sigset_t *set)
{
    return set->__val[0] & ~UNBLOCKABLE;
}

static void set_blocked(uint64_t blocked)
{
    interrupts_edit(runtime.log.thread)->blocked = blocked;
}

/* Takes the lowest of these signals out of the pending ones. Returns it, or 0. */
static int take(uint64_t wanted)
{
    uint64_t ready = interrupts_of(runtime.log.thread)->pending & wanted;
    if (!ready)
        return 0;
    interrupts_edit(runtime.log.thread)->pending &= ~(ready & -ready);
    return __builtin_ctzll(ready) + 1;
}

/* The handler may make any call, in the middle of one that the thread is making. */
static void run_handler(int number, const struct sigaction *action)
{
    struct thread *self = runtime.engine.current, before = *self;
    thread_set timed = runtime.engine.sets.timed & thread_bit(self->id);
    uint64_t blocked = interrupts_of(self->id)->blocked;
    siginfo_t info = {.si_signo = number, .si_code = SI_TKILL};
    ucontext_t context = {.uc_sigmask = {{blocked}}};
    info.si_pid = PROCESS_ID;
    set_blocked(blocked | bits_of(&action->sa_mask) |
                (action->sa_flags & SA_NODEFER ? 0 : ONLY(number)));
    runtime.engine.sets.timed &= ~timed;
    self->accepts = 0;
    self->site = 0;
    action->sa_sigaction(number, &info, &context);
    set_blocked(blocked);
    runtime.engine.sets.timed |= timed;
    self->deadline = before.deadline;
    self->timed_out = before.timed_out;
    self->sleeping = before.sleeping;
    self->accepts = before.accepts;
    self->site = before.site;
    self->libc_caller = before.libc_caller;
    self->system = before.system;
}

static void log_actions(enum event_kind kind, int number, uintptr_t pc)
{
    trace_access(kind, kind == EVENT_LOAD ? EVENT_ACQUIRES : EVENT_ACQ_REL,
                 &actions[number].sa_handler, sizeof(sighandler_t), pc);
}

bool signal_deliver(uintptr_t pc)
{
    bool restarts = true;
    for (int number; (number = take(~interrupts_of(runtime.log.thread)->blocked));) {
        struct sigaction action = actions[number];
        bool resets = (unsigned)action.sa_flags & SA_RESETHAND;
        log_actions(resets ? EVENT_UPDATE : EVENT_LOAD, number, pc);
        if (action.sa_handler == SIG_DFL && !(ONLY(number) & HARMLESS))
            engine_fail(KIND_CRASH, "raises SIG%s",
                        sigabbrev_np(number) ? sigabbrev_np(number) : "RT");
        if (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN)
            continue;
        if (resets) {
            JOURNAL(actions[number]);
            actions[number].sa_handler = SIG_DFL;
        }
        restarts &= (action.sa_flags & SA_RESTART) != 0;
        run_handler(number, &action);
    }
    return restarts;
}

/* A signal that is ignored ends no wait, but it stays pending while it is blocked. */
static bool is_discarded(unsigned thread, int number, uintptr_t pc)
{
    sighandler_t handler = actions[number].sa_handler;
    if (handler != SIG_IGN && (handler != SIG_DFL || !(ONLY(number) & HARMLESS)))
        return false;
    log_actions(EVENT_LOAD, number, pc);
    return !((interrupts_of(thread)->blocked | awaited[thread]) & ONLY(number));
}

static int send_to(int thread, int number, uintptr_t pc)
{
    if (number < 0 || number >= NSIG)
        return EINVAL;
    if (thread < 0 || !number)
        return thread < 0 ? ESRCH : 0;
    unsigned id = (unsigned)thread;
    if (id != runtime.log.thread && (id < FIRST_BACKGROUND || !runtime.engine.has_interrupts))
        engine_unmodelled("signals a thread in a way that duet does not model");
    engine_point(interrupts_of(id), pc);
    if (!is_discarded(id, number, pc))
        interrupts_edit(id)->pending |= ONLY(number);
    interrupt_request(id, pc);
    if (id == runtime.log.thread)
        signal_deliver(pc);
    return 0;
}

static int model_kill(pthread_t thread, int number)
{
    return send_to(thread_find(thread), number, CALLER_PC);
}

static int model_raise(int number)
{
    return fail_with(send_to(runtime.log.thread, number, CALLER_PC));
}

static long call_tgkill(pid_t process, pid_t thread, int number)
{
    if (process != PROCESS_ID || thread < PROCESS_ID || thread >= PROCESS_ID + MAX_THREADS)
        engine_unmodelled("signals a process, which the sandbox refuses");
    return -send_to(thread - PROCESS_ID, number, kernel_caller());
}

static int set_action(int number, const struct sigaction *action, struct sigaction *old,
                      uintptr_t pc)
{
    if (number <= 0 || number >= NSIG || (action && (ONLY(number) & UNBLOCKABLE)))
        return fail_with(EINVAL);
    engine_point(&actions[number].sa_handler, pc);
    log_actions(action ? EVENT_UPDATE : EVENT_LOAD, number, pc);
    struct sigaction before = actions[number];
    JOURNAL(actions[number]);
    if (action)
        actions[number] = *action;
    if (old)
        *old = before;
    return 0;
}

static int model_sigaction(int number, const struct sigaction *action, struct sigaction *old)
{
    return set_action(number, action, old, CALLER_PC);
}

static sighandler_t set_handler(int number, sighandler_t handler, unsigned flags, uintptr_t pc)
{
    struct sigaction action = {.sa_handler = handler, .sa_flags = (int)flags}, old;
    return set_action(number, &action, &old, pc) ? SIG_ERR : old.sa_handler;
}

static sighandler_t model_signal(int number, sighandler_t handler)
{
    return set_handler(number, handler, SA_RESTART, CALLER_PC);
}

static sighandler_t model_sysv_signal(int number, sighandler_t handler)
{
    return set_handler(number, handler, SA_RESETHAND | SA_NODEFER, CALLER_PC);
}

/* Only the first word of a set is used, as in the kernel. */
static int set_mask(int how, const sigset_t *set, sigset_t *old, uintptr_t pc)
{
    uint64_t before = interrupts_of(runtime.log.thread)->blocked, given = set ? bits_of(set) : 0;
    if (set && how != SIG_BLOCK && how != SIG_UNBLOCK && how != SIG_SETMASK)
        return EINVAL;
    if (old)
        old->__val[0] = before;
    if (set)
        set_blocked(how == SIG_BLOCK     ? before | given
                    : how == SIG_SETMASK ? given
                                         : before & ~given);
    if (runtime.engine.has_interrupts)
        interrupt_look(pc);
    signal_deliver(pc);
    return 0;
}

static int model_thread_mask(int how, const sigset_t *set, sigset_t *old)
{
    return set_mask(how, set, old, CALLER_PC);
}

static int model_process_mask(int how, const sigset_t *set, sigset_t *old)
{
    return fail_with(set_mask(how, set, old, CALLER_PC));
}

static long call_mask(int how, const sigset_t *set, sigset_t *old)
{
    return -set_mask(how, set, old, kernel_caller());
}

static int model_pending(sigset_t *set)
{
    engine_yield(0, CALLER_PC);
    interrupt_look(CALLER_PC);
    sigemptyset(set);
    set->__val[0] = interrupts_of(runtime.log.thread)->pending;
    return 0;
}

static void set_awaited(uint64_t wanted)
{
    JOURNAL(awaited[runtime.log.thread]);
    awaited[runtime.log.thread] = wanted;
}

/* Waits under another mask until a signal is due. Returns one of `wanted`, or 0 once it has run the
 * handlers of others. */
static int await_signal(uint64_t blocked, uint64_t wanted, uintptr_t pc)
{
    uint64_t before = interrupts_of(runtime.log.thread)->blocked;
    engine_yield(0, pc);
    set_blocked(blocked);
    set_awaited(wanted);
    interrupt_look(pc);
    if (!(interrupts_of(runtime.log.thread)->pending & ~blocked) &&
        interrupt_accept(INTERRUPT_ANY, pc)) {
        trace_abstract(EVENT_WAIT, 0, 0, pc);
        queue_join((uintptr_t)interrupts_of(runtime.log.thread), NO_DEADLINE, false);
        queue_block(pc);
    }
    interrupt_came();
    set_awaited(0);
    int number = take(wanted);
    set_blocked(wanted ? before : blocked);
    cancel_point(pc);
    signal_deliver(pc);
    set_blocked(before);
    return number;
}

static int model_suspend(const sigset_t *set)
{
    await_signal(bits_of(set), 0, CALLER_PC);
    return fail_with(EINTR);
}

static int model_pause(void)
{
    await_signal(interrupts_of(runtime.log.thread)->blocked, 0, CALLER_PC);
    return fail_with(EINTR);
}

static int model_wait(const sigset_t *set, int *number)
{
    uint64_t wanted = bits_of(set), blocked = interrupts_of(runtime.log.thread)->blocked & ~wanted;
    while (!(*number = await_signal(blocked, wanted, CALLER_PC)))
        continue;
    return 0;
}

const struct system_binding signal_calls[] = {
    LOCAL_CALL(tgkill, call_tgkill),
    LOCAL_CALL(rt_sigprocmask, call_mask),
    {0},
};

const struct binding signal_bindings[] = {
    BIND(pthread_kill, model_kill),
    BIND(raise, model_raise),
    BIND(sigaction, model_sigaction),
    BIND(signal, model_signal),
    BIND(__sysv_signal, model_sysv_signal),
    BIND(sigprocmask, model_process_mask),
    BIND(pthread_sigmask, model_thread_mask),
    BIND(sigpending, model_pending),
    BIND(sigsuspend, model_suspend),
    BIND(pause, model_pause),
    BIND(sigwait, model_wait),
    {0},
};
