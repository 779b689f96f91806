/* Sources: pthread_key_create.c, pthread_key_delete.c and nptl_deallocate_tsd.c in nptl/ of glibc.
 */
#include "runner/threads/key.h"

#include "runner/loader/binary.h"
#include "runner/memory/journal.h"

#include <limits.h>

enum { MAX_KEYS = PTHREAD_KEYS_MAX };

static struct key {
    bool used;
    void (*destructor)(void *);
} keys[MAX_KEYS];
static unsigned key_limit; /* no key from here on has been used */
static void *values[MAX_THREADS][MAX_KEYS];

struct area key_values(unsigned thread)
{
    return (struct area){(uintptr_t)values[thread], (uintptr_t)(values[thread] + key_limit)};
}

static void store(unsigned thread, pthread_key_t key, const void *value)
{
    JOURNAL(values[thread][key]);
    values[thread][key] = (void *)value;
}

int key_create(pthread_key_t *key, void (*destructor)(void *), uintptr_t pc)
{
    model_update(KEY_KEYS, pc);
    unsigned index = 0;
    while (index < MAX_KEYS && keys[index].used)
        index++;
    if (index == MAX_KEYS)
        return EAGAIN;
    JOURNAL(keys[index]);
    JOURNAL(key_limit);
    keys[index] = (struct key){true, destructor};
    key_limit = MAX(key_limit, index + 1);
    *key = index;
    return 0;
}

static bool is_valid(pthread_key_t key)
{
    return key < MAX_KEYS && keys[key].used;
}

int key_delete(pthread_key_t key, uintptr_t pc)
{
    model_update(KEY_KEYS, pc);
    if (!is_valid(key))
        return EINVAL;
    JOURNAL(keys[key]);
    keys[key] = (struct key){0};
    for (unsigned thread = 0; thread < MAX_THREADS; thread++)
        if (values[thread][key])
            store(thread, key, NULL);
    return 0;
}

int key_set(pthread_key_t key, const void *value)
{
    if (!is_valid(key))
        return EINVAL;
    store(runtime.log.thread, key, value);
    return 0;
}

void *key_get(pthread_key_t key)
{
    return is_valid(key) ? values[runtime.log.thread][key] : NULL;
}

/* The last round only clears, so that the next thread in this place starts with no values. */
void key_run_destructors(void)
{
    for (unsigned round = 0; round <= PTHREAD_DESTRUCTOR_ITERATIONS; round++) {
        for (pthread_key_t key = 0; key < key_limit; key++) {
            void *value = key_get(key);
            bool last = round == PTHREAD_DESTRUCTOR_ITERATIONS;
            if (!value || (!keys[key].destructor && !last))
                continue;
            store(runtime.log.thread, key, NULL);
            if (!last)
                SUBJECTS(keys[key].destructor)(value);
        }
    }
}

static int model_create(pthread_key_t *key, void (*destructor)(void *))
{
    return key_create(key, destructor, CALLER_PC);
}

static int model_delete(pthread_key_t key)
{
    return key_delete(key, CALLER_PC);
}

const struct binding key_bindings[] = {
    BIND(pthread_key_create, model_create), BIND(__pthread_key_create, model_create),
    BIND(pthread_key_delete, model_delete), BIND(pthread_setspecific, key_set),
    BIND(pthread_getspecific, key_get),     {0},
};
