#include "runner/os/effects.h"

#include "base/fatal.h"
#include "base/memory.h"
#include "base/table.h"
#include "runner/fiber/model.h"
#include "runner/fiber/tls.h"
#include "runner/memory/snapshot.h"
#include "runner/os/sandbox.h"
#include "runner/os/signals.h"

#include <ftw.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    FORK_COST = 50000,
    HOST_STACK = 16 << 20,
    EXIT_STACK = 1 << 16,
    EXIT_UNDONE = 99,
    OPEN_DIRECTORIES = 8
};

extern char __data_start[], __bss_start[], _end[];

/* A process that waits for its child. There is one for each level of snapshot at most. */
static struct parent {
    double seconds;
    struct context resume_point; /* where it takes over */
} parents[LEVEL_COUNT];
static unsigned parent_count;

static bool enabled, after_prefix;
static uintptr_t own_tls;
static uint64_t kept_descriptors;
static int (*hosted)(char **arguments);
static char **hosted_arguments;
static struct table kept = {.limit = 1 << 22}; /* by the hash of a path */

static void host(void)
{
    int status = hosted(hosted_arguments);
    effects_undo_all();
    _exit(status);
}

/* It copies only the first page of .bss, where the linker puts libc's variables. The rest is still
 * zero. */
void effects_share_statics(void)
{
    char *start = (char *)((uintptr_t)__data_start & -(size_t)PAGE_BYTES);
    size_t size = align_up((size_t)(_end - start), PAGE_BYTES);
    char *shared = memory_map_shared(size);
    memcpy(shared, start, MIN(size, (size_t)(__bss_start - start) + PAGE_BYTES));
    if (mremap(shared, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, start) == MAP_FAILED)
        fatal("mremap: %m");
}

_Noreturn void effects_host(int (*work)(char **arguments), char **arguments)
{
    struct context main_context, host_context;
    hosted = work;
    hosted_arguments = arguments;
    own_tls = tls_own();
    context_start(&host_context, (char *)memory_reserve(HOST_STACK) + HOST_STACK, host);
    context_switch(&main_context, &host_context);
    __builtin_unreachable();
}

static bool is_kept(const char *path)
{
    uint64_t hash = hash_bytes(0, path, strlen(path));
    if (!enabled && kept.count + 1 == kept.limit / 2)
        fatal("the subject makes more than %u files as it starts", kept.count);
    if (!enabled)
        *table_at(&kept, hash) = true;
    return table_get(&kept, hash);
}

static int find_file(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    return !is_kept(path);
}

static int remove_file(const char *path, const struct stat *status, int type, struct FTW *place)
{
    if (find_file(path, status, type, place))
        remove(path);
    return 0;
}

static int visit_files(int (*visit)(const char *, const struct stat *, int, struct FTW *))
{
    return nftw(".", visit, OPEN_DIRECTORIES, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

/* Returns a hash of the set of open descriptors. The sandbox allows no others than these. */
static uint64_t open_descriptors(void)
{
    struct pollfd descriptors[MAX_DESCRIPTORS];
    int count = MIN(getdtablesize(), MAX_DESCRIPTORS);
    uint64_t open = 0;
    for (int i = 0; i < count; i++)
        descriptors[i] = (struct pollfd){.fd = i};
    while (poll(descriptors, (nfds_t)count, 0) < 0 && errno == EINTR)
        continue;
    for (int i = 0; i < count; i++)
        if (!(descriptors[i].revents & POLLNVAL))
            open = hash_mix(open, (uint64_t)i + 1);
    return open;
}

void effects_enable(void)
{
    visit_files(find_file);
    kept_descriptors = open_descriptors();
    enabled = true;
}

void effects_commit(void)
{
    if (runtime.has_effects && open_descriptors() == kept_descriptors && !visit_files(find_file)) {
        runtime.has_effects = false;
        snapshot_protect_again();
    }
    after_prefix = !runtime.has_effects;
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
    return (parent_count ? parents[parent_count - 1].seconds : 0) + (double)own.tv_sec +
           (double)own.tv_nsec / 1e9 + seconds_of(children.ru_utime) +
           seconds_of(children.ru_stime);
}

/* It runs on a fiber's stack, which is private to the process. It returns only in the child. */
static void fork_for_effects(void)
{
    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, &before);
    struct parent *self = &parents[parent_count];
    self->seconds = effects_cpu_seconds();
    parent_count++;
    runtime.has_effects = true;
    runtime.engine.cost += FORK_COST;
    pid_t child = _Fork();
    if (child < 0)
        fatal("fork: %m");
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
    set_tls(&runtime.cpu, own_tls);
    sigprocmask(SIG_SETMASK, &before, NULL);
    context_switch(&abandoned, &self->resume_point);
}

static void leave(void)
{
    _exit(EXIT_UNDONE);
}

bool effects_undo(void)
{
    static _Alignas(16) char stack[EXIT_STACK];
    struct context exit_context;
    context_start(&exit_context, stack + sizeof stack, leave);
    context_switch(&parents[--parent_count].resume_point, &exit_context);
    runtime.has_effects = false;
    snapshot_resume_parent(parent_count > 0);
    visit_files(remove_file);
    return after_prefix;
}

void effects_undo_all(void)
{
    while (parent_count)
        effects_undo();
    after_prefix = false;
}

void effects_begin_quietly(uintptr_t pc)
{
    int saved = errno;
    model_update(KEY_KERNEL, pc);
    if (enabled && !runtime.has_effects)
        fork_for_effects();
    errno = saved;
}

void effects_announce(uintptr_t pc)
{
    queue_wake(KEY_KERNEL, UINT_MAX, pc);
}

void effects_begin(uintptr_t pc)
{
    effects_begin_quietly(pc);
    effects_announce(pc);
}
