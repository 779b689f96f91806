/* A correct API in which each macro adds a function that duet cannot check in full. */
#include <pthread.h>
#include <sys/syscall.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

/* A real system call: duet cannot see its instruction, which lies inside the constant of another. */
#define END_WORKER() __asm__ volatile("lea 1f+1(%%rip), %%rcx; jmp *%%rcx; 1: mov $0x050f, %%eax" : : "a"((long)SYS_exit_group), "D"(0L) : "rcx")

static atomic_int count;

static inline int good(void)
{
    return ++count;
}

#ifdef UNCALLABLE
static inline int odd(int a, int b, int c, int d, int e, int f, int g, int h, int i, int j, int k,
                      int l, int m)
{
    return a + b + c + d + e + f + g + h + i + j + k + l + m;
}
#endif

#ifdef UNDEFINED
int odd(void);
#endif

#ifdef STARTUP_FAILS
static inline int lib_init(int key)
{
    return (unsigned)key * 2654435761u == 1000003 * 2654435761u ? 0 : -1;
}
#endif

#ifdef MAKER_FAILS
typedef struct shelf { int unused; } shelf;
typedef struct box { atomic_int count; } box;

static inline shelf *shelf_new(int key)
{
    return (unsigned)key * 2654435761u == 1000003 * 2654435761u ? calloc(1, sizeof(shelf)) : NULL;
}

static inline box *box_new(shelf *on)
{
    return on ? calloc(1, sizeof(box)) : NULL;
}

static inline int odd(box *b)
{
    return ++b->count;
}
#endif

#ifdef MAKER_UNCALLABLE
typedef struct box box;
box *box_new(int a, int b, int c, int d, int e, int f, int g, int h, int i, int j, int k, int l,
             int m);

static inline int odd(box *b)
{
    return b != NULL;
}
#endif

#ifdef FAILS_ALONE
static inline int odd(int key)
{
    if ((unsigned)key * 2654435761u != 1000003 * 2654435761u)
        abort();
    return ++count;
}
#endif

#ifdef FILLS_HEAP
#ifndef ROUNDS
#define ROUNDS 1000
#endif
static inline int odd(void)
{
    void *volatile blocks[ROUNDS];
    int made = 0;
    while (made < ROUNDS && posix_memalign((void **)&blocks[made], 1 << 18, 1) == 0)
        made++;
    for (int i = 0; i < made; i++)
        free(blocks[i]);
    return made < ROUNDS ? -1 : ++count;
}
#endif

#ifdef SPINS
#ifndef ROUNDS
#define ROUNDS 5000000
#endif
static inline int odd(void)
{
    static atomic_int stop;
    for (long i = 0; i < ROUNDS && !stop; i++)
        continue;
    return ++count;
}
#endif

#ifdef OVERRUNS
#ifndef ROUNDS
#define ROUNDS 4000000000u
#endif
static inline unsigned odd(void)
{
    static _Thread_local volatile unsigned sum;
    for (unsigned i = 0; i < ROUNDS; i++)
        sum += i;
    return 0;
}
#endif

#ifdef UNMODELLED
static inline int odd(void)
{
    return fork() < 0;
}
#endif

#ifdef UNMODELLED_PATH
static inline int odd(_Bool detached)
{
    if (detached)
        return fork() < 0;
    return ++count;
}
#endif

#ifdef KEEPS_LOCK
static inline void odd_enter(void)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
}
#endif

#ifdef KILLS_WORKER
static inline void odd(void)
{
    END_WORKER();
}
#endif

#ifdef KILLS_IN_A_RACE
static inline void odd(void)
{
    static atomic_int inside;
    if (inside++)
        END_WORKER();
    inside--;
}
#endif

#ifdef MANY
static inline int odd(void)
{
    return --count;
}

static inline int odder(void)
{
    return count -= 2;
}
#endif
