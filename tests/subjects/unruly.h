/* Functions that do what a subject should not, and one with an ordinary bug. */
#include <assert.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int total;
static __thread char scratch[8];

static inline int racy_add(void)
{
    return ++total;
}

static inline void loop_forever(void)
{
    for (;;)
        continue;
}

static inline void count_forever(void)
{
    for (;;)
        total++;
}

static inline int overflow_stack(int depth)
{
    volatile char frame[4096] = {1};
    return overflow_stack(depth + 1) + frame[0];
}

static inline void call_exit(void)
{
    exit(0);
}

static inline void fail_assertion(void)
{
    assert(total < 0);
}

static inline void scribble_on_heap(void)
{
    memset(malloc(8), 0xff, 1 << 20);
}

static inline void scribble_on_statics(void)
{
    for (volatile int *at = &total;; at++)
        *at = -1;
}

static inline void scribble_on_libc(void)
{
    memset(scratch, 0xff, 1 << 16);
}

static inline void cancel_self(void)
{
    pthread_cancel(pthread_self());
}

static inline void *eat_memory(void)
{
    for (;;)
        if (!calloc(1, 1 << 24))
            return NULL;
}
