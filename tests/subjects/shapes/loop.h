/* A loop belongs to one thread. Its only lock is for a helper thread's results. */
#include <pthread.h>
#include <stdlib.h>

struct loop {
    pthread_mutex_t lock;
    int results, timers, idlers, polls, turns;
};

static inline struct loop *loop_new(void) { return calloc(1, sizeof(struct loop)); }
static inline int loop_timer(struct loop *loop) { return ++loop->timers; }
static inline int loop_idler(struct loop *loop) { return ++loop->idlers; }
static inline int loop_poll(struct loop *loop) { return ++loop->polls; }
#ifndef SMALL
static inline int loop_turn(struct loop *loop) { return ++loop->turns; }
#endif

static inline int loop_collect(struct loop *loop)
{
    pthread_mutex_lock(&loop->lock);
    int results = loop->results++;
    pthread_mutex_unlock(&loop->lock);
    return results;
}
