#include "meet.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>

struct guest {
    sem_t served;
    int value;
    bool met;
};

struct meet {
    pthread_mutex_t lock;
    struct guest *waiting;
};

meet_ref meet_create(void)
{
    meet_ref m = calloc(1, sizeof *m);
    if (m)
        pthread_mutex_init(&m->lock, NULL);
    return m;
}

void meet_dispose(meet_ref m)
{
    pthread_mutex_destroy(&m->lock);
    free(m);
}

/* Takes the waiting guest, or else leaves `self` to wait. */
static struct guest *arrive(meet_ref m, struct guest *self)
{
    pthread_mutex_lock(&m->lock);
    struct guest *partner = m->waiting;
    m->waiting = partner ? NULL : self;
    pthread_mutex_unlock(&m->lock);
    return partner;
}

static bool serve(struct guest *partner, int offer, int *received)
{
    if (!partner)
        return false;
    partner->met = received;
    if (received)
        *received = partner->value;
    partner->value = offer;
    sem_post(&partner->served);
    return true;
}

bool meet_swap(meet_ref m, int offer, int *received)
{
    struct guest self = {.value = offer};
    sem_init(&self.served, 0, 0);
    bool met = serve(arrive(m, &self), offer, received);
    if (!met) {
        while (sem_wait(&self.served) != 0)
            continue;
        if ((met = self.met))
            *received = self.value;
    }
    sem_destroy(&self.served);
    return met;
}

bool meet_swap_now(meet_ref m, int offer, int *received)
{
    return serve(arrive(m, NULL), offer, received);
}

bool meet_dismiss(meet_ref m)
{
    return serve(arrive(m, NULL), 0, NULL);
}

int meet_waiting(meet_ref m)
{
    pthread_mutex_lock(&m->lock);
    int count = m->waiting != NULL;
    pthread_mutex_unlock(&m->lock);
    return count;
}
