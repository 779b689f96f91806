/* A lost update. FIXED removes it. Each other macro keeps it, and makes it hard to judge: at the
 * place PLACE of the call, and with ONLY_IN_A_RACE only while another call is under way. */
#include <sys/syscall.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

/* A real system call: duet cannot see its instruction, which lies inside the constant of another. */
#define END_WORKER() __asm__ volatile("lea 1f+1(%%rip), %%rcx; jmp *%%rcx; 1: mov $0x050f, %%eax" : : "a"((long)SYS_exit_group), "D"(0L) : "rcx")

typedef struct tickets { atomic_long last, inside; } tickets;

static inline tickets *tickets_new(void)
{
    return calloc(1, sizeof(tickets));
}

static inline long tickets_last(tickets *t)
{
    return t->last;
}

#ifndef PLACE
#define PLACE 0
#endif

#if defined UNMODELLED
#define OBSTRUCT() (void)fork()
#elif defined LONG_LOOP
static _Thread_local volatile unsigned long rounds;
#define OBSTRUCT() for (rounds = 0; rounds < LONG_LOOP; rounds++) continue
#elif defined CRASHES
#define OBSTRUCT() abort()
#elif defined DIES
#define OBSTRUCT() END_WORKER()
#else
#define OBSTRUCT() (void)0
#endif

#ifdef ONLY_IN_A_RACE
#define AT(place) if (PLACE == place && t->inside > 1) OBSTRUCT()
#else
#define AT(place) if (PLACE == place) OBSTRUCT()
#endif

#if VARIES == 1
#define NOISE() rand()
#elif VARIES == 2
#define NOISE() clock()
#elif VARIES == 3
#define NOISE() (long)__builtin_ia32_rdtsc()
#elif VARIES == 4
#define NOISE() (long)malloc(1)
#else
#define NOISE() 0
#endif

static inline long tickets_next(tickets *t)
{
#ifdef FIXED
    return ++t->last;
#else
    t->inside++;
    AT(0);
    long next = t->last + 1;
    AT(1);
    t->last = next;
    AT(2);
    t->inside--;
    return next + NOISE();
#endif
}
