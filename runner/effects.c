#include "runner/effects.h"

#include "base/memory.h"
#include "runner/models/models.h"
#include "runner/signals.h"
#include "runner/tls.h"

#include <err.h>
#include <ftw.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { FORK_EFFORT = 10000, HOST_STACK = 16 << 20, EXIT_STACK = 1 << 16, EXIT_UNDONE = 99, MAX_KEPT = 256, OPEN_DIRECTORIES = 8 };

extern char __data_start[], __bss_start[], _end[];

bool effects_forked;
static bool armed;
static const char *latest;
static struct context undoer; /* where the parent takes over */
static uintptr_t own_tls;
static double parent_seconds;
static int (*hosted)(char **arguments);
static char **hosted_arguments;
static uint64_t kept[MAX_KEPT]; /* hashes of paths */
static size_t kept_count;

static void host(void)
{
    int status = hosted(hosted_arguments);
    if (effects_forked)
        effects_undo();
    _exit(status);
}

/* So early, .bss is zero but for the variables of libc that the linker puts at its start. */
_Noreturn void effects_host(int (*work)(char **arguments), char **arguments)
{
    char *start = (char *)((uintptr_t)__data_start & -(size_t)MEMORY_PAGE);
    size_t size = align_up((size_t)(_end - start), MEMORY_PAGE);
    char *shared = memory_map_shared(size);
    memcpy(shared, start, MIN(size, (size_t)(__bss_start - start) + MEMORY_PAGE));
    if (mremap(shared, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, start) == MAP_FAILED)
        err(EXIT_FAILURE, "mremap");
    struct context main_context, host_context;
    hosted = work;
    hosted_arguments = arguments;
    own_tls = tls_own();
    context_start(&host_context, (char *)memory_reserve(HOST_STACK) + HOST_STACK, host);
    context_switch(&main_context, &host_context);
    __builtin_unreachable();
}

static int visit_file(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    uint64_t hash = hash_bytes(0, path, strlen(path));
    for (size_t i = 0; i < kept_count; i++)
        if (kept[i] == hash)
            return 0;
    if (armed)
        remove(path);
    else if (kept_count < MAX_KEPT)
        kept[kept_count++] = hash;
    return 0;
}

static void sweep_directory(void)
{
    nftw(".", visit_file, OPEN_DIRECTORIES, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

void effects_arm(void)
{
    sweep_directory();
    armed = true;
}

static double seconds_of(struct timeval time)
{
    return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

double effects_cpu_seconds(void)
{
    struct timespec own;
    struct rusage children;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &own);
    getrusage(RUSAGE_CHILDREN, &children);
    return (effects_forked ? parent_seconds : 0) + (double)own.tv_sec + (double)own.tv_nsec / 1e9 +
           seconds_of(children.ru_utime) + seconds_of(children.ru_stime);
}

/* Runs on a fiber's stack, which is private. Returns only in the child. */
static void split(void)
{
    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, &before);
    parent_seconds = effects_cpu_seconds();
    effects_forked = true;
    engine.effort += FORK_EFFORT;
    pid_t child = _Fork();
    if (child < 0)
        err(EXIT_FAILURE, "fork");
    if (!child) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        signals_start_watchdog();
        snapshot_unprotect();
        sigprocmask(SIG_SETMASK, &before, NULL);
        return;
    }
    int status;
    if (waitpid(child, &status, 0) < 0 || !WIFEXITED(status) || WEXITSTATUS(status) != EXIT_UNDONE)
        _exit(WIFSIGNALED(status) ? 128 + WTERMSIG(status) : EXIT_FAILURE);
    struct context abandoned;
    set_tls(own_tls);
    sigprocmask(SIG_SETMASK, &before, NULL);
    context_switch(&abandoned, &undoer);
}

static void leave(void)
{
    _exit(EXIT_UNDONE);
}

void effects_undo(void)
{
    static _Alignas(16) char stack[EXIT_STACK];
    struct context exit_context;
    context_start(&exit_context, stack + sizeof stack, leave);
    context_switch(&undoer, &exit_context);
    effects_forked = false;
    sweep_directory();
}

void effects_begin_quietly(const char *name, uintptr_t pc)
{
    int saved = errno;
    models_update(KEY_KERNEL, pc);
    latest = name;
    if (armed && !effects_forked)
        split();
    errno = saved;
}

void effects_announce(uintptr_t pc)
{
    queue_wake(KEY_KERNEL, UINT_MAX, pc);
}

void effects_begin(const char *name, uintptr_t pc)
{
    effects_begin_quietly(name, pc);
    effects_announce(pc);
}

const char *effects_take_name(void)
{
    const char *name = latest;
    latest = NULL;
    return name;
}
