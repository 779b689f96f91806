#include "gauges.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

enum { GAUGES = 64 };

static struct gauge {
    atomic_int used;
    pthread_spinlock_t lock;
    double value;
    char name[12];
} *gauges;
static atomic_uint rotor;

int gauges_init(void)
{
    gauges = calloc(GAUGES, sizeof *gauges);
    return gauges ? 0 : -1;
}

void gauges_shutdown(void)
{
    free(gauges);
    gauges = NULL;
}

/* The rotor is only a hint, so threads may lose each other's updates of it. */
int gauge_open(const char *name)
{
    unsigned start = atomic_load_explicit(&rotor, memory_order_relaxed);
    atomic_store_explicit(&rotor, start + 3, memory_order_relaxed);
    for (unsigned i = 0; i < GAUGES; i++) {
        struct gauge *gauge = &gauges[(start + i) % GAUGES];
        if (atomic_exchange(&gauge->used, 1))
            continue;
        pthread_spin_init(&gauge->lock, PTHREAD_PROCESS_PRIVATE);
        gauge->value = 0;
        snprintf(gauge->name, sizeof gauge->name, "%s", name);
        return (int)(gauge - gauges);
    }
    return -1;
}

void gauge_close(int handle)
{
    pthread_spin_destroy(&gauges[handle].lock);
    atomic_store(&gauges[handle].used, 0);
}

double gauge_add(int handle, float amount)
{
    pthread_spin_lock(&gauges[handle].lock);
    double value = gauges[handle].value += amount;
    pthread_spin_unlock(&gauges[handle].lock);
    return value;
}

int gauge_format(int handle, char *buffer, size_t size)
{
    return snprintf(buffer, size, "%s=%g", gauges[handle].name, gauge_add(handle, 0));
}
