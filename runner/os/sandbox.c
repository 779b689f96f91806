#include "runner/os/sandbox.h"

#include "base/fatal.h"
#include "base/memory.h"
#include "runner/fiber/engine.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/landlock.h>
#include <sched.h>
#include <seccomp.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#define MAX_FILE_SIZE ((rlim_t)64 << 20)
#define MAX_OTHER_MEMORY ((rlim_t)1 << 30) /* statics, and the pages of large blocks */

/* clang-format off */
static const int always[] = {
    SYS_brk, SYS_chdir, SYS_clock_getres, SYS_clock_gettime, SYS_close, SYS_close_range, SYS_dup,
    SYS_dup3, SYS_epoll_create1, SYS_epoll_ctl, SYS_epoll_pwait, SYS_eventfd2, SYS_exit_group,
    SYS_faccessat, SYS_faccessat2, SYS_fadvise64, SYS_fallocate, SYS_fchdir, SYS_fstat, SYS_fstatfs,
    SYS_ftruncate, SYS_futex, SYS_getcwd, SYS_getdents64, SYS_getegid, SYS_geteuid, SYS_getgid,
    SYS_getpid, SYS_getpeername, SYS_getppid, SYS_getrandom, SYS_getresgid, SYS_getresuid,
    SYS_getrusage, SYS_getsockname, SYS_getsockopt, SYS_gettid, SYS_gettimeofday, SYS_getuid,
    SYS_lseek, SYS_madvise, SYS_memfd_create, SYS_mincore, SYS_mmap, SYS_mprotect, SYS_mremap,
    SYS_msync, SYS_munmap, SYS_newfstatat, SYS_pipe2, SYS_ppoll, SYS_pread64, SYS_preadv,
    SYS_pselect6, SYS_pwrite64, SYS_pwritev, SYS_read, SYS_readlinkat, SYS_readv, SYS_recvfrom,
    SYS_recvmsg, SYS_restart_syscall, SYS_rt_sigaction, SYS_rt_sigprocmask, SYS_rt_sigreturn,
    SYS_sched_get_priority_max, SYS_sched_get_priority_min, SYS_sched_getaffinity,
    SYS_sched_getparam, SYS_sched_getscheduler, SYS_sendfile, SYS_set_robust_list, SYS_setitimer,
    SYS_setsockopt, SYS_shutdown, SYS_socketpair, SYS_statfs, SYS_statx, SYS_sysinfo, SYS_times,
    SYS_umask, SYS_uname, SYS_wait4, SYS_write, SYS_writev, SYS_flock, ARCH_CALLS_ALWAYS,
};

/* These change the file system by path, which only Landlock can confine. */
static const int confined[] = {
    SYS_linkat, SYS_mkdirat, SYS_renameat, SYS_renameat2, SYS_symlinkat, SYS_unlinkat,
    ARCH_CALLS_CONFINED,
};

/* Landlock does not cover these, and they are too common to end a test. */
static const int denied[] = {
    SYS_fchmod, SYS_fchmodat, SYS_fchown, SYS_fchownat, SYS_utimensat, SYS_truncate,
    ARCH_CALLS_DENIED,
};

static const int fcntl_commands[] = {
    F_DUPFD, F_DUPFD_CLOEXEC, F_GETFD, F_SETFD, F_GETFL, F_SETFL, F_GETLK, F_SETLK, F_SETLKW,
};
/* clang-format on */

static bool allow_path(int ruleset, const char *path, uint64_t access)
{
    struct landlock_path_beneath_attr rule = {access, open(path, O_PATH | O_CLOEXEC)};
    bool added = syscall(SYS_landlock_add_rule, ruleset, LANDLOCK_RULE_PATH_BENEATH, &rule, 0) == 0;
    close(rule.parent_fd);
    return added;
}

static bool confine_writes(void)
{
    uint64_t files = LANDLOCK_ACCESS_FS_WRITE_FILE | LANDLOCK_ACCESS_FS_REMOVE_DIR |
                     LANDLOCK_ACCESS_FS_REMOVE_FILE | LANDLOCK_ACCESS_FS_MAKE_DIR |
                     LANDLOCK_ACCESS_FS_MAKE_REG | LANDLOCK_ACCESS_FS_MAKE_SYM;
    struct landlock_ruleset_attr handled = {.handled_access_fs = files};
    int ruleset = (int)syscall(SYS_landlock_create_ruleset, &handled, sizeof handled, 0);
    if (ruleset < 0)
        return false;
    bool restricted = allow_path(ruleset, ".", files) &&
                      allow_path(ruleset, "/dev/null", LANDLOCK_ACCESS_FS_WRITE_FILE) &&
                      syscall(SYS_landlock_restrict_self, ruleset, 0) == 0;
    close(ruleset);
    return restricted;
}

static void allow_if(scmp_filter_ctx filter, int call, unsigned argument, uint64_t mask,
                     uint64_t value)
{
    seccomp_rule_add(filter, SCMP_ACT_ALLOW, call, 1,
                     SCMP_CMP(argument, SCMP_CMP_MASKED_EQ, mask, value));
}

/* Opening read-only with O_TRUNC empties a file, and Landlock's write right does not cover it. */
static void allow_open(scmp_filter_ctx filter, int call, unsigned flags, bool writes)
{
    allow_if(filter, call, flags, O_ACCMODE | O_TRUNC | (writes ? 0 : O_CREAT), O_RDONLY);
    if (writes) {
        allow_if(filter, call, flags, O_ACCMODE, O_WRONLY);
        allow_if(filter, call, flags, O_ACCMODE, O_RDWR);
    }
}

/* Without Landlock, nothing at all may be written. */
static void filter_calls(bool writes)
{
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_TRAP);
    for (size_t i = 0; i < LENGTH(always); i++)
        seccomp_rule_add(filter, SCMP_ACT_ALLOW, always[i], 0);
    for (size_t i = 0; i < LENGTH(confined); i++)
        seccomp_rule_add(filter, writes ? SCMP_ACT_ALLOW : SCMP_ACT_ERRNO(EACCES), confined[i], 0);
    for (size_t i = 0; i < LENGTH(denied); i++)
        seccomp_rule_add(filter, SCMP_ACT_ERRNO(EACCES), denied[i], 0);
    for (size_t i = 0; i < LENGTH(fcntl_commands); i++)
        allow_if(filter, SYS_fcntl, 1, UINT32_MAX, (uint64_t)fcntl_commands[i]);
    allow_open(filter, ARCH_CALL_OPEN, 1, writes);
    allow_open(filter, SYS_openat, 2, writes);
    allow_if(filter, SYS_ioctl, 1, UINT32_MAX, TCGETS);
    allow_if(filter, SYS_ioctl, 1, UINT32_MAX, FIONREAD);
    allow_if(filter, SYS_ioctl, 1, UINT32_MAX, FIONBIO);
    allow_if(filter, SYS_sendto, 4, UINT64_MAX, 0);
    allow_if(filter, SYS_prlimit64, 2, UINT64_MAX, 0);
    allow_if(filter, SYS_prctl, 0, UINT64_MAX, PR_SET_TSC);
    /* Before Linux 5.16 a filter would also turn off speculative loads, which slows all code. */
    seccomp_attr_set(filter, SCMP_FLTATR_CTL_SSB, 1);
    errno = -seccomp_load(filter);
    if (errno)
        fatal("cannot enter the sandbox: seccomp: %m");
    seccomp_release(filter);
}

static void limit(int resource, rlim_t value)
{
    setrlimit((__rlimit_resource_t)resource, &(struct rlimit){value, value});
}

void sandbox_enter(void)
{
    limit(RLIMIT_CORE, 0);
    limit(RLIMIT_FSIZE, MAX_FILE_SIZE);
    limit(RLIMIT_DATA, HEAP_SIZE + HEAP_SIZE / HEAP_GRANULE + MAX_THREADS * (rlim_t)STACK_SIZE +
                           ARENA_SIZE + MAX_OTHER_MEMORY);
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    filter_calls(confine_writes());
}

const char *sandbox_call_name(int number)
{
    static char text[NAME_SIZE];
    char *name = seccomp_syscall_resolve_num_arch(SCMP_ARCH_NATIVE, number);
    snprintf(text, sizeof text, "%s", name ? name : "of an unknown number");
    free(name);
    return text;
}
