#include "bus.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

struct subscription {
    struct subscription *next;
    bus_t *bus;
    bus_handler handler;
    void *user;
};

struct bus {
    pthread_mutex_t lock;
    subscription_t *first;
    _Atomic(char *) label;
};

bus_t *bus_create(void)
{
    bus_t *bus = calloc(1, sizeof *bus);
    if (bus)
        pthread_mutex_init(&bus->lock, NULL);
    return bus;
}

void bus_destroy(bus_t *bus)
{
    pthread_mutex_destroy(&bus->lock);
    free(bus->label);
    free(bus);
}

static void relink(bus_t *bus, subscription_t *old, subscription_t *replacement)
{
    pthread_mutex_lock(&bus->lock);
    subscription_t **link = &bus->first;
    while (*link != old)
        link = &(*link)->next;
    *link = old ? old->next : replacement;
    pthread_mutex_unlock(&bus->lock);
}

subscription_t *bus_subscribe(bus_t *bus, bus_handler handler, void *user)
{
    subscription_t *subscription = malloc(sizeof *subscription);
    if (subscription) {
        *subscription = (subscription_t){NULL, bus, handler, user};
        relink(bus, NULL, subscription);
    }
    return subscription;
}

void bus_unsubscribe(subscription_t *subscription)
{
    relink(subscription->bus, subscription, NULL);
    free(subscription);
}

static int deliver_and_unlock(bus_t *bus, int event)
{
    int count = 0;
    for (subscription_t *s = bus->first; s; s = s->next, count++)
        s->handler(event, s->user);
    pthread_mutex_unlock(&bus->lock);
    return count;
}

int bus_publish(bus_t *bus, int event)
{
    pthread_mutex_lock(&bus->lock);
    return deliver_and_unlock(bus, event);
}

int bus_try_publish(bus_t *bus, int event)
{
    for (int attempt = 0; attempt < 10; attempt++, usleep(100))
        if (pthread_mutex_trylock(&bus->lock) == 0)
            return deliver_and_unlock(bus, event);
    return BUS_BUSY;
}

int bus_publish_within(bus_t *bus, int event, unsigned char seconds)
{
    struct timespec deadline = {time(NULL) + seconds, 0};
    return pthread_mutex_timedlock(&bus->lock, &deadline) ? BUS_BUSY : deliver_and_unlock(bus, event);
}

const char *bus_label(bus_t *bus)
{
    char *label = atomic_load(&bus->label);
    if (label)
        return label;
    char *made = strdup("bus");
    if (made && !atomic_compare_exchange_strong(&bus->label, &label, made)) {
        free(made);
        return label;
    }
    return made;
}
