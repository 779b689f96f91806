/* A locked type whose settings may only be changed before it is shared. */
#include <pthread.h>
#include <stdlib.h>

typedef struct pump {
    pthread_mutex_t mutex;
    unsigned rate, limit, pumped;
} pump;

static inline pump *pump_new(void) { return calloc(1, sizeof(pump)); }
static inline void pump_set_rate(pump *p, unsigned char rate) { p->rate = rate; }
static inline void pump_set_limit(pump *p, unsigned char limit) { p->limit = limit; }

static inline unsigned pump_stroke(pump *p)
{
    pthread_mutex_lock(&p->mutex);
    if (p->pumped < p->limit)
        p->pumped += p->rate;
    unsigned pumped = p->pumped;
    pthread_mutex_unlock(&p->mutex);
    return pumped;
}
