/* One macro chooses how a flag is raised and read, and another the fence between. */
#include "claim.h"

#include <stdlib.h>

#ifndef FENCE
#define FENCE ""
#endif

static union {
    int word;
    short halves[2];
} flags[2];

static int winners;

static int other_is_raised(int side)
{
    int *own = &flags[side].word, *other = &flags[!side].word;
#if defined VOLATILE
    *(volatile int *)own = 1;
    __asm__ volatile(FENCE : : : "memory", "cc");
    return *(volatile int *)other;
#elif defined ASSEMBLY
    int raised;
    __asm__ volatile("movl $1, %0;" FENCE "; movl %2, %1" : "=m"(*own), "=r"(raised) : "m"(*other));
    return raised;
#elif defined SYNC
    __sync_fetch_and_add(own, 1);
    return __atomic_load_n(other, __ATOMIC_RELAXED);
#elif defined UPDATE
    __atomic_fetch_add(own, 1, __ATOMIC_SEQ_CST);
    return __atomic_load_n(other, __ATOMIC_RELAXED);
#elif defined MIXED
    __atomic_store_n(own, 1, __ATOMIC_RELAXED);
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
    return __atomic_load_n((short *)other, __ATOMIC_RELAXED);
#else
    __atomic_store_n(own, 1, __ATOMIC_SEQ_CST);
    return __atomic_load_n(other, __ATOMIC_SEQ_CST);
#endif
}

static void claim(int side)
{
    if (!other_is_raised(side) && __atomic_fetch_add(&winners, 1, __ATOMIC_RELAXED))
        abort();
}

void claim_left(void)
{
    claim(0);
}

void claim_right(void)
{
    claim(1);
}
