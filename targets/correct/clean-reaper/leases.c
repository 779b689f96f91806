#include "leases.h"

#include <pthread.h>
#include <stdlib.h>
#include <time.h>

enum { RESOURCES = 4 };

struct leases {
    pthread_mutex_t lock;
    pthread_cond_t closing;
    pthread_t reaper;
    bool closed;
    time_t ends[RESOURCES];
};

static void *reap(void *data)
{
    leases *table = data;
    pthread_mutex_lock(&table->lock);
    while (!table->closed) {
        struct timespec next = {time(NULL) + 2, 0};
        pthread_cond_timedwait(&table->closing, &table->lock, &next);
        for (int i = 0; i < RESOURCES; i++)
            if (table->ends[i] <= time(NULL))
                table->ends[i] = 0;
    }
    pthread_mutex_unlock(&table->lock);
    return NULL;
}

leases *leases_open(void)
{
    leases *table = calloc(1, sizeof *table);
    if (!table)
        return NULL;
    pthread_mutex_init(&table->lock, NULL);
    pthread_cond_init(&table->closing, NULL);
    if (pthread_create(&table->reaper, NULL, reap, table) == 0)
        return table;
    free(table);
    return NULL;
}

void leases_close(leases *table)
{
    pthread_mutex_lock(&table->lock);
    table->closed = true;
    pthread_cond_signal(&table->closing);
    pthread_mutex_unlock(&table->lock);
    pthread_join(table->reaper, NULL);
    pthread_cond_destroy(&table->closing);
    pthread_mutex_destroy(&table->lock);
    free(table);
}

/* Returns the seconds that were left. A negative `seconds` changes nothing. */
static long update(leases *table, int resource, int seconds)
{
    pthread_mutex_lock(&table->lock);
    time_t now = time(NULL);
    long left = table->ends[resource] > now ? table->ends[resource] - now : 0;
    if (!seconds || (seconds > 0 && !left))
        table->ends[resource] = seconds ? now + seconds : 0;
    pthread_mutex_unlock(&table->lock);
    return left;
}

bool leases_grant(leases *table, int resource, unsigned char seconds)
{
    return (unsigned)resource < RESOURCES && seconds && !update(table, resource, seconds);
}

bool leases_revoke(leases *table, int resource)
{
    return (unsigned)resource < RESOURCES && update(table, resource, 0);
}

long leases_remaining(leases *table, int resource)
{
    return (unsigned)resource < RESOURCES ? update(table, resource, -1) : 0;
}

int leases_stored(leases *table)
{
    int count = 0;
    pthread_mutex_lock(&table->lock);
    for (int i = 0; i < RESOURCES; i++)
        count += table->ends[i] != 0;
    pthread_mutex_unlock(&table->lock);
    return count;
}
