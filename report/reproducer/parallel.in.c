/* The rest is the same for every finding. Each thread goes to a core of its own. When all of them
 * are seen to run, they start within a few microseconds, at other moments in each round. */
#undef _GNU_SOURCE
#define _GNU_SOURCE
#include <dlfcn.h>
#include <pthread.h>
#include <sched.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { RECENT = 4000, NOTICE = 2000, LEAST_SPREAD = 32 }; /* in nanoseconds */
enum { SPREADS = 8 };                                     /* each twice as wide as the last */

extern pthread_barrier_t starting_line;
static cpu_set_t cores;
static _Atomic int arrivals;
static _Atomic int64_t last_seen[THREADS], start;

static int64_t now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (int64_t)time.tv_sec * 1000000000 + time.tv_nsec;
}

/* The program starts again with its symbols bound, since binding one takes microseconds. */
__attribute__((constructor)) static void install(int count, char **words)
{
    if (count && !getenv("LD_BIND_NOW") && setenv("LD_BIND_NOW", "1", 0) == 0)
        execv("/proc/self/exe", words);
    if (sched_getaffinity(0, sizeof cores, &cores) != 0 || CPU_COUNT(&cores) < 2)
        fprintf(stderr, "this bug cannot show on one core\n");
}

static void go_to_core(int rank)
{
    cpu_set_t own;
    CPU_ZERO(&own);
    for (size_t core = 0; core < CPU_SETSIZE; core++)
        if (CPU_ISSET(core, &cores) && rank-- == 0)
            CPU_SET(core, &own);
    sched_setaffinity(0, sizeof own, &own);
}

static int all_are_running(int threads)
{
    for (int i = 0; i < threads; i++)
        if (now() - last_seen[i] > RECENT)
            return 0;
    return 1;
}

/* All threads write the same cache lines, which is slow. The stores that follow must wait for
 * these, so they stay hidden from other cores for longer. */
static void fill_store_buffer(void)
{
    static volatile char lines[16][256];
    for (size_t i = 0; i < sizeof lines / sizeof *lines; i++)
        lines[i][0] = 1;
}

/* A thread for which there is no core starts at once. */
static int start_in_parallel(void)
{
    int self = arrivals++, threads = CPU_COUNT(&cores) < THREADS ? CPU_COUNT(&cores) : THREADS;
    unsigned seed = (unsigned)now();
    int spread = LEAST_SPREAD << rand_r(&seed) % SPREADS, delay = rand_r(&seed) % spread;
    if (self >= threads)
        return 0;
    go_to_core(self);
    fill_store_buffer(); /* takes the page faults now */
    while (!start) {
        last_seen[self] = now();
        if (self == 0 && all_are_running(threads))
            start = now() + NOTICE;
    }
    for (int64_t moment = start + delay; now() < moment;)
        continue;
    fill_store_buffer();
    return 0;
}

int pthread_barrier_wait(pthread_barrier_t *barrier)
{
    if (barrier == &starting_line)
        return start_in_parallel();
    return ((int (*)(pthread_barrier_t *))dlsym(RTLD_NEXT, "pthread_barrier_wait"))(barrier);
}
