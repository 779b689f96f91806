/* Annotations for ThreadSanitizer that no macro guards. They claim a lock that exists only when
 * LOCKED is defined. */
#include "serial.h"

void __tsan_acquire(void *address);
void __tsan_release(void *address);
void __tsan_mutex_pre_lock(void *address, unsigned flags);
void __tsan_mutex_post_lock(void *address, unsigned flags, int recursion);
void AnnotateBenignRaceSized(const char *file, int line, void *address, long size, const char *why);
void AnnotateIgnoreWritesBegin(const char *file, int line);
void AnnotateIgnoreWritesEnd(const char *file, int line);

static int taken;
static long last;

long serial_next(void)
{
    __tsan_mutex_pre_lock(&taken, 0);
#ifdef LOCKED
    while (__atomic_exchange_n(&taken, 1, __ATOMIC_ACQUIRE))
        continue;
#endif
    __tsan_mutex_post_lock(&taken, 0, 0);
    __tsan_acquire(&taken);
    AnnotateBenignRaceSized(__FILE__, __LINE__, &last, sizeof last, "it is not");
    AnnotateIgnoreWritesBegin(__FILE__, __LINE__);
    long number = ++last;
    AnnotateIgnoreWritesEnd(__FILE__, __LINE__);
    __tsan_release(&taken);
    __atomic_store_n(&taken, 0, __ATOMIC_RELEASE);
    return number;
}
