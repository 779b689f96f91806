/* A thread that takes chores from an inbox, and keeps those that are not due. The destructor
 * cancels what it keeps. Without FIXED it forgets the inbox. With DROPS it cancels nothing,
 * though with SAYS_WHY the type of the callback promises that. */
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>

#ifdef SAYS_WHY
typedef enum { CHORE_DUE, CHORE_CANCELLED } chore_status;
#else
typedef int chore_status;
#endif

struct chore {
    void (*done)(chore_status);
    uint64_t time;
};

struct chores {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    pthread_t thread;
    int stop;
    struct chore inbox, kept;
};

static void *take_chores(void *argument)
{
    struct chores *c = argument;
    pthread_mutex_lock(&c->lock);
    while (!c->stop) {
        if (c->inbox.done && !c->kept.done) {
            c->kept = c->inbox;
            c->inbox.done = NULL;
        }
        if (c->kept.done && c->kept.time < 1000000) {
            c->kept.done(0);
            c->kept.done = NULL;
        } else {
            pthread_cond_wait(&c->changed, &c->lock);
        }
    }
    pthread_mutex_unlock(&c->lock);
    return NULL;
}

static inline struct chores *chores_new(void)
{
    struct chores *c = calloc(1, sizeof *c);
    if (c)
        pthread_create(&c->thread, NULL, take_chores, c);
    return c;
}

static inline void chores_post(struct chores *c, void (*done)(chore_status), uint64_t time)
{
    pthread_mutex_lock(&c->lock);
    if (c->inbox.done)
        c->inbox.done(1);
    c->inbox = (struct chore){done, time};
    pthread_cond_signal(&c->changed);
    pthread_mutex_unlock(&c->lock);
}

static inline void chores_free(struct chores *c)
{
    pthread_mutex_lock(&c->lock);
    c->stop = 1;
    pthread_cond_signal(&c->changed);
    pthread_mutex_unlock(&c->lock);
    pthread_join(c->thread, NULL);
#ifndef DROPS
    if (c->kept.done)
        c->kept.done(1);
#endif
#ifdef FIXED
    if (c->inbox.done)
        c->inbox.done(1);
#endif
    free(c);
}
