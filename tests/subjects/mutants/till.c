#include "till.h"

#include <pthread.h>
#include <stdlib.h>

struct till {
    pthread_mutex_t mutex;
    int coins, limit, broken;
};

#ifndef WRAPPER
#define WRAPPER __attribute__((noinline))
#endif

WRAPPER static void enter(till *t)
{
    if (pthread_mutex_lock(&t->mutex))
        abort();
}

WRAPPER static void leave(till *t)
{
    pthread_mutex_unlock(&t->mutex);
}

till *till_new(void)
{
    return calloc(1, sizeof(till));
}

int till_add(till *t)
{
    enter(t);
    int coins = ++t->coins;
    leave(t);
    return coins;
}

int till_take(till *t)
{
    while (pthread_mutex_trylock(&t->mutex))
        continue;
    int coins = t->coins;
    t->coins = 0;
    leave(t);
    return coins;
}

/* Nothing writes the limit, so the lock is not needed. */
int till_limit(till *t)
{
    enter(t);
    int limit = t->limit;
    leave(t);
    return limit;
}

/* This fails with or without its lock. */
int till_broken(till *t)
{
    enter(t);
    leave(t);
    return ++t->broken;
}

int till_unused(till *t)
{
    enter(t);
    int coins = t->coins;
    leave(t);
    return coins;
}
