/* An event loop that lets go of its lock to poll. Without FIXED, taking the last watch away does
 * not wake it. */
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/eventfd.h>

struct reactor {
    pthread_mutex_t lock;
    int wakeup, running, watches, posted;
};

static inline struct reactor *reactor_new(void)
{
    struct reactor *r = calloc(1, sizeof *r);
    if (r)
        r->wakeup = eventfd(0, EFD_NONBLOCK);
    return r;
}

/* Runs until nothing is watched or posted. A post uses up every watch. */
static inline int reactor_run(struct reactor *r)
{
    eventfd_t count;
    pthread_mutex_lock(&r->lock);
    int busy = r->running++;
    while (!busy && (r->watches || r->posted)) {
        int posted = r->posted;
        r->watches = posted ? 0 : r->watches;
        r->posted = 0;
        pthread_mutex_unlock(&r->lock);
        poll(&(struct pollfd){r->wakeup, POLLIN, 0}, 1, posted ? 0 : -1);
        pthread_mutex_lock(&r->lock);
        eventfd_read(r->wakeup, &count);
    }
    r->running--;
    pthread_mutex_unlock(&r->lock);
    return busy ? -1 : 0;
}

static inline int reactor_is_running(struct reactor *r)
{
    pthread_mutex_lock(&r->lock);
    int running = r->running > 0;
    pthread_mutex_unlock(&r->lock);
    return running;
}

static inline void reactor_post(struct reactor *r)
{
    pthread_mutex_lock(&r->lock);
    r->posted = 1;
    eventfd_write(r->wakeup, 1);
    pthread_mutex_unlock(&r->lock);
}

static inline void reactor_watch(struct reactor *r)
{
    pthread_mutex_lock(&r->lock);
    r->watches = 1;
    pthread_mutex_unlock(&r->lock);
}

static inline void reactor_forget(struct reactor *r)
{
    pthread_mutex_lock(&r->lock);
    r->watches = 0;
#ifdef FIXED
    eventfd_write(r->wakeup, 1);
#endif
    pthread_mutex_unlock(&r->lock);
}
