/* The system calls that the sandbox names and that not every architecture has. Each list adds
 * to the one of that name in os/sandbox.c. */
#ifndef DUET_RUNNER_X86_64_SYSCALLS_H
#define DUET_RUNNER_X86_64_SYSCALLS_H

#include <sys/syscall.h>

#define ARCH_CALLS_ALWAYS                                                                          \
    SYS_access, SYS_arch_prctl, SYS_dup2, SYS_epoll_create, SYS_epoll_wait, SYS_lstat, SYS_pipe,   \
        SYS_poll, SYS_readlink, SYS_select, SYS_stat
#define ARCH_CALLS_CONFINED                                                                        \
    SYS_creat, SYS_link, SYS_mkdir, SYS_rename, SYS_rmdir, SYS_symlink, SYS_unlink
#define ARCH_CALLS_DENIED SYS_chmod, SYS_chown, SYS_lchown

/* This one takes its flags as the second argument, where openat takes them as the third. */
#define ARCH_CALL_OPEN SYS_open

#endif
