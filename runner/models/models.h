/* The functions of libc that duet does in its own way. Each file models one primitive, and lists
 * the names that it stands in for. */
#ifndef DUET_RUNNER_MODELS_H
#define DUET_RUNNER_MODELS_H

#include "model/stubs.h"
#include "runner/queue.h"
#include "runner/snapshot.h"

#include <errno.h>
#include <pthread.h>

struct binding {
    const char *name; /* NULL ends a list */
    duet_code model;
};

#define BIND(name, model)                                                                          \
    {                                                                                              \
#name, (duet_code)(model)                                                                  \
    }

extern const struct binding allocation_bindings[], barrier_bindings[], c11_bindings[],
    clock_bindings[], condition_bindings[], descriptor_bindings[], key_bindings[], mutex_bindings[],
    once_bindings[], process_bindings[], random_bindings[], rwlock_bindings[], semaphore_bindings[],
    spinlock_bindings[], stream_bindings[], string_bindings[], thread_bindings[];

/* Keys for events on state that lives in a model. */
enum { KEY_ALLOCATOR = 16, KEY_THREADS = 32, KEY_KEYS = 48, KEY_KERNEL = 64 };

/* A point at which the thread changes that state. */
static inline void models_update(uintptr_t key, uintptr_t pc)
{
    engine_point((void *)(key | TRACE_ABSTRACT), pc);
    trace_abstract(EVENT_UPDATE, EVENT_ACQ_REL, key, pc);
}

static inline int fail_with(int error)
{
    if (!error)
        return 0;
    errno = error;
    return -1;
}

/* How long an operation may wait. */
struct patience {
    enum { WAIT_FOREVER, WAIT_NEVER, WAIT_UNTIL } mode;
    const struct timespec *deadline;
};

#define FOREVER ((struct patience){WAIT_FOREVER, NULL})
#define NEVER ((struct patience){WAIT_NEVER, NULL})
#define UNTIL(deadline) ((struct patience){WAIT_UNTIL, deadline})

int gate_attempt(struct gate gate, struct patience patience, enum event_kind kind, unsigned flags,
                 uintptr_t pc);

/* Passes a gate and logs the event. Returns 0, EBUSY, ETIMEDOUT or EINVAL. */
static inline int gate_pass(struct gate gate, struct patience patience, enum event_kind kind,
                            unsigned flags, uintptr_t pc)
{
    if (patience.mode != WAIT_FOREVER)
        return gate_attempt(gate, patience, kind, flags, pc);
    engine_wait(gate, kind, pc);
    trace_access(kind, flags | EVENT_ACQUIRES, gate.word, sizeof *gate.word, pc);
    return 0;
}

/* The mutex that was last destroyed, if it still is. */
const void *mutex_last_destroyed(void);
void mutex_forget_destroyed(void);

int mutex_init(pthread_mutex_t *mutex, const pthread_mutexattr_t *attributes, uintptr_t pc);
int mutex_destroy(pthread_mutex_t *mutex, uintptr_t pc);
int mutex_lock(pthread_mutex_t *mutex, struct patience patience, uintptr_t pc);
int mutex_unlock(pthread_mutex_t *mutex, uintptr_t pc);

int condition_init(pthread_cond_t *condition, uintptr_t pc);
int condition_destroy(pthread_cond_t *condition, uintptr_t pc);
int condition_wait(pthread_cond_t *condition, pthread_mutex_t *mutex, struct patience patience,
                   uintptr_t pc);
int condition_wake(pthread_cond_t *condition, unsigned count, uintptr_t pc);

int once_call(pthread_once_t *once, void (*routine)(void), uintptr_t pc);

int key_create(pthread_key_t *key, void (*destructor)(void *), uintptr_t pc);
int key_delete(pthread_key_t key, uintptr_t pc);
int key_set(pthread_key_t key, const void *value);
void *key_get(pthread_key_t key);
void key_run_destructors(void);
/* The values of one thread. */
struct area key_values(unsigned thread);

int thread_create(pthread_t *thread, bool detached, void *(*routine)(void *), void *argument,
                  uintptr_t pc);
int thread_join(pthread_t thread, void **result, struct patience patience, uintptr_t pc);
int thread_detach(pthread_t thread, uintptr_t pc);
_Noreturn void thread_exit(void *result, uintptr_t pc);

/* malloc and free for the subject. */
void *allocation_make(size_t size, size_t alignment, uintptr_t pc);
void allocation_free(void *pointer, uintptr_t pc);

long futex_call(uint32_t *word, int operation, uint32_t value, const struct timespec *timeout,
                uintptr_t pc);
long random_fill(void *buffer, size_t size);

#endif
