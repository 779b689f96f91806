/* Calls that run or wait for long. All but the `racy_` and `hang_` ones are correct. */
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <time.h>
#include <unistd.h>

#ifndef ROWS
#define ROWS 2000
#endif
#ifndef ROW
#define ROW long
#endif

static ROW rows[ROWS];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_int busy, ready;
static atomic_long tries;
static long count;

static inline long racy_rows(void)
{
    long sum = 0;
    for (int i = 0; i < ROWS; i++)
        sum += ++rows[i];
    return sum;
}

static inline long locked_rows(void)
{
    pthread_mutex_lock(&lock);
    long sum = racy_rows();
    pthread_mutex_unlock(&lock);
    return sum;
}

/* Only its last two steps can be told apart. */
static inline void racy_ending(void)
{
    for (int i = 0; i < ROWS; i++)
        tries++;
    ready = 1;
    ready = 0;
}

static inline int peek(void)
{
    return ready;
}

static inline long bump(void)
{
    pthread_mutex_lock(&lock);
    long value = ++count;
    pthread_mutex_unlock(&lock);
    return value;
}

static inline long bump_after_spinning(int rounds)
{
    for (int i = 0; i < rounds && !ready; i++)
        continue;
    return bump();
}

/* The long way is taken only when the two calls overlap. */
static inline long bump_with_backoff(void)
{
    if (atomic_exchange(&busy, 1))
        for (int i = 0; i < 1500000; i++)
            __builtin_ia32_pause();
    busy = 0;
    return bump();
}

/* When the two calls overlap, one of them waits for a flag that nothing sets. */
static inline void wait_if_overlapped(long rounds)
{
    if (atomic_exchange(&busy, 1))
        for (long i = 0; i != rounds && !ready; i++)
            sched_yield();
    busy = 0;
}

static inline void hang_making_progress(void)
{
    if (atomic_exchange(&busy, 1))
        while (!ready)
            tries++;
    busy = 0;
}

static void *doze(void *times)
{
    for (long i = 0; i < (long)times; i++)
        usleep(10);
    return NULL;
}

static inline long racy_after_sleeps(long times)
{
    pthread_t thread;
    pthread_create(&thread, NULL, doze, (void *)times);
    pthread_join(thread, NULL);
    return ++count;
}

static void *tick(void *unused)
{
    while (!ready)
        usleep(10);
    return unused;
}

static inline void await_ready(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, tick, NULL);
    pthread_join(thread, NULL);
}

static inline void await_ready_by_the_clock(void)
{
    static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
    pthread_mutex_lock(&lock);
    while (!ready)
        pthread_cond_timedwait(&changed, &lock, &(struct timespec){time(NULL) + 1, 0});
    pthread_mutex_unlock(&lock);
}

static inline long bump_after_cycles(void)
{
    unsigned processor;
    for (unsigned long long end = __builtin_ia32_rdtsc() + 3000000000;
         __builtin_ia32_rdtscp(&processor) < end;)
        continue;
    return bump();
}

static inline long cycles(void)
{
    unsigned low, high;
    __asm__ volatile("rdtsc" : "=a"(low), "=d"(high));
    return (long)high << 32 | low;
}

/* The loop of `is_lit` reads the same word each time, but it waits for nothing. */
static int lamp;

static inline void flash(void)
{
    lamp = 1;
    lamp = 0;
}

static inline int is_lit(void)
{
    int seen = 0;
    for (int i = 0; i < 8; i++)
        seen += lamp;
    return seen == 8;
}
