/* The engine benchmark's test as a plain stress loop: two threads that live on, and meet at a
 * barrier before and after each execution. Prints executions per CPU-second. */
#include "ringq.h"

#include <pthread.h>
#include <stdio.h>
#include <time.h>

enum { EXECUTIONS = 50000, FILLED = 4 };

static pthread_barrier_t barrier;
static ringq *queue;

static void *pop_each_time(void *unused)
{
    for (int i = 0, value; i < EXECUTIONS; i++) {
        pthread_barrier_wait(&barrier);
        ringq_pop(queue, &value);
        pthread_barrier_wait(&barrier);
    }
    return unused;
}

int main(void)
{
    pthread_t thread;
    pthread_barrier_init(&barrier, NULL, 2);
    pthread_create(&thread, NULL, pop_each_time, NULL);
    for (int i = 0; i < EXECUTIONS; i++) {
        queue = ringq_create();
        for (int value = 1; value <= FILLED; value++)
            ringq_push(queue, value);
        pthread_barrier_wait(&barrier);
        ringq_push(queue, FILLED + 1);
        pthread_barrier_wait(&barrier);
        if (ringq_size(queue) != FILLED)
            return 1;
        ringq_destroy(queue);
    }
    pthread_join(thread, NULL);
    printf("%.0f\n", (double)EXECUTIONS * CLOCKS_PER_SEC / (double)clock());
    return 0;
}
