#include "runner/fiber/tls.h"

#include "base/fatal.h"
#include "base/memory.h"
#include "runner/fiber/engine.h"
#include "runner/memory/journal.h"
#include "runner/memory/snapshot.h"

#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <unistd.h>

enum { MAX_TLS_MODULES = MAX_MODULES, PARKED_STACK = 1 << 16 };

static struct tls_module {
    size_t id, image_size, size;
    const void *image;
    char *blocks[MAX_THREADS];
} modules[MAX_TLS_MODULES];
static unsigned module_count, covered_count;

uintptr_t tls_own(void)
{
    return (uintptr_t)pthread_self();
}

static void *park(void *started)
{
    sem_post(started);
    for (;;)
        pause();
    return NULL;
}

/* A thread sets up part of its storage itself, so this waits until each has started. */
void tls_borrow(void)
{
    static sem_t started;
    pthread_attr_t attributes;
    sigset_t all;
    sem_init(&started, 0, 0);
    sigfillset(&all);
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, PARKED_STACK);
    pthread_attr_setsigmask_np(&attributes, &all);
    for (unsigned id = 0; id < MAX_THREADS; id++) {
        pthread_t thread;
        errno = pthread_create(&thread, &attributes, park, &started);
        if (errno)
            fatal("cannot start a thread: %m");
        runtime.engine.threads[id].tls = (uintptr_t)thread;
    }
    pthread_attr_destroy(&attributes);
    for (unsigned id = 0; id < MAX_THREADS; id++)
        sem_wait(&started);
}

void tls_add_module(size_t module, const void *image, size_t image_size, size_t size)
{
    if (module_count == MAX_TLS_MODULES)
        fatal("more than %d libraries have thread-local storage", MAX_TLS_MODULES);
    modules[module_count++] = (struct tls_module){module, image_size, size, image, {0}};
}

void tls_renew_image(void)
{
    struct tls_module *module = &modules[module_count - 1];
    module->image = memcpy(memory_reserve(module->size), tls_block(module->id), module->size);
    module->image_size = module->size;
}

void tls_cover(void)
{
    uintptr_t own = tls_own();
    for (struct tls_module *module = modules; module < modules + module_count; module++) {
        for (unsigned thread = 0; thread < MAX_THREADS; thread++) {
            set_tls(&runtime.cpu, runtime.engine.threads[thread].tls);
            module->blocks[thread] = tls_block(module->id);
            set_tls(&runtime.cpu, own);
        }
    }
    covered_count = module_count;
    for (unsigned thread = 0; thread < FIRST_BACKGROUND; thread++)
        for (unsigned index = 0; index < covered_count; index++)
            snapshot_cover(tls_area(thread, index));
}

struct area tls_area(unsigned thread, unsigned index)
{
    if (index >= covered_count)
        return (struct area){0, 0};
    uintptr_t start = (uintptr_t)modules[index].blocks[thread];
    return (struct area){start, start + modules[index].size};
}

bool tls_holds(uintptr_t address)
{
    for (unsigned i = 0; i < covered_count; i++)
        for (unsigned thread = 0; thread < runtime.happens_before.width; thread++)
            if (address - (uintptr_t)modules[i].blocks[thread] < modules[i].size)
                return true;
    return false;
}

void tls_save(unsigned thread)
{
    for (unsigned i = 0; i < covered_count; i++)
        journal_save(modules[i].blocks[thread], modules[i].size);
}

void tls_reset(unsigned thread)
{
    for (unsigned i = 0; i < covered_count; i++) {
        memset(modules[i].blocks[thread], 0, modules[i].size);
        memcpy(modules[i].blocks[thread], modules[i].image, modules[i].image_size);
    }
}
