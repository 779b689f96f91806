#include "cell.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <threads.h>

struct version {
    atomic_int references;
    int number;
    void *payload;
    void (*destructor)(void *);
};

struct cell {
    mtx_t lock;
    version *current;
    void (*destructor)(void *);
};

cell *cell_new(void (*destructor)(void *))
{
    cell *c = calloc(1, sizeof *c);
    if (c) {
        mtx_init(&c->lock, mtx_plain);
        c->destructor = destructor;
    }
    return c;
}

void cell_delete(cell *c)
{
    if (c->current)
        version_release(c->current);
    mtx_destroy(&c->lock);
    free(c);
}

int cell_publish(cell *c, void *payload)
{
    version *v = malloc(sizeof *v);
    if (!v)
        return -1;
    mtx_lock(&c->lock);
    version *old = c->current;
    int number = old ? old->number + 1 : 1;
    *v = (version){1, number, payload, c->destructor};
    c->current = v;
    mtx_unlock(&c->lock);
    if (old)
        version_release(old);
    return number;
}

version *cell_current(cell *c)
{
    mtx_lock(&c->lock);
    version *v = c->current;
    if (v)
        version_retain(v);
    mtx_unlock(&c->lock);
    return v;
}

void version_retain(version *v)
{
    atomic_fetch_add_explicit(&v->references, 1, memory_order_relaxed);
}

void version_release(version *v)
{
    if (atomic_fetch_sub_explicit(&v->references, 1, memory_order_release) != 1)
        return;
    atomic_thread_fence(memory_order_acquire);
    if (v->destructor)
        v->destructor(v->payload);
    free(v);
}

void *version_payload(const version *v)
{
    return v->payload;
}

int version_number(const version *v)
{
    return v->number;
}
