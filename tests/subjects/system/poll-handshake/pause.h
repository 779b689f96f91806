#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct worker {
    pthread_t thread;
    atomic_int asked, held, resumed;
} worker;

static void wait_until_let_go(worker *w)
{
    while (w->held)
        usleep(100);
}

/* If this thread comes late, it undoes the release and waits for ever. */
static void *work(void *argument)
{
    worker *w = argument;
    while (!w->asked)
        usleep(100);
#ifndef FIXED
    w->held = 1;
#endif
    wait_until_let_go(w);
    w->resumed = 1;
    return NULL;
}

static inline int pause_once(void)
{
    worker w = {.held = 1};
    pthread_create(&w.thread, NULL, work, &w);
    w.asked = 1;
    w.held = 0;
    while (!w.resumed)
        usleep(100);
    return pthread_join(w.thread, NULL);
}
