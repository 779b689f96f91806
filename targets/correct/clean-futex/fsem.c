#include "fsem.h"

#include <errno.h>
#include <linux/futex.h>
#include <stddef.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { SPINS = 100 };

void fsem_init(struct fsem *sem, unsigned char count)
{
    atomic_init(&sem->count, count);
    atomic_init(&sem->sleepers, 0);
}

void fsem_post(struct fsem *sem)
{
    atomic_fetch_add(&sem->count, 1);
    if (atomic_load(&sem->sleepers))
        syscall(SYS_futex, &sem->count, FUTEX_WAKE_PRIVATE, 1, NULL, NULL, 0);
}

bool fsem_trywait(struct fsem *sem)
{
    unsigned count = atomic_load(&sem->count);
    while (count && !atomic_compare_exchange_weak(&sem->count, &count, count - 1))
        continue;
    return count;
}

static bool take(struct fsem *sem, const struct timespec *timeout)
{
    for (int spin = 0; spin < SPINS; spin++)
        if (fsem_trywait(sem))
            return true;
    bool taken, expired = false;
    atomic_fetch_add(&sem->sleepers, 1);
    while (!(taken = fsem_trywait(sem)) && !expired)
        expired = syscall(SYS_futex, &sem->count, FUTEX_WAIT_PRIVATE, 0, timeout, NULL, 0) && errno == ETIMEDOUT;
    atomic_fetch_sub(&sem->sleepers, 1);
    return taken;
}

void fsem_wait(struct fsem *sem)
{
    take(sem, NULL);
}

bool fsem_timedwait(struct fsem *sem, unsigned char milliseconds)
{
    return take(sem, &(struct timespec){0, milliseconds * 1000000L});
}

unsigned fsem_value(struct fsem *sem)
{
    return atomic_load(&sem->count);
}
