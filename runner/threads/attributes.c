/* Sources: pthread_setname_np(3), pthread_setschedparam(3), pthread_setschedprio(3),
 * pthread_attr_setinheritsched(3), pthread_getattr_np(3), pthread_getcpuclockid(3). */
#include "runner/threads/attributes.h"

#include "runner/memory/journal.h"
#include "runner/threads/thread.h"

enum { HIGHEST_PRIORITY = 99 };

static struct attributes {
    char name[THREAD_NAME_SIZE];
    int policy, priority;
} attributes[MAX_THREADS];

static struct attributes *edit(int thread)
{
    JOURNAL(attributes[thread]);
    return &attributes[thread];
}

void attributes_start(unsigned thread, const pthread_attr_t *given)
{
    struct attributes *own = edit((int)thread);
    struct sched_param parameters;
    int inherits = PTHREAD_INHERIT_SCHED;
    *own = attributes[runtime.log.thread];
    if (given)
        pthread_attr_getinheritsched(given, &inherits);
    if (inherits == PTHREAD_INHERIT_SCHED)
        return;
    pthread_attr_getschedpolicy(given, &own->policy);
    pthread_attr_getschedparam(given, &parameters);
    own->priority = parameters.sched_priority;
}

char *attributes_own_name(void)
{
    return edit(runtime.log.thread)->name;
}

static int model_set_name(pthread_t thread, const char *name)
{
    int id = thread_find(thread);
    size_t size = strlen(name) + 1;
    if (id < 0 || size > THREAD_NAME_SIZE)
        return id < 0 ? ESRCH : ERANGE;
    memcpy(edit(id)->name, name, size);
    return 0;
}

static int model_get_name(pthread_t thread, char *name, size_t size)
{
    int id = thread_find(thread);
    if (id < 0 || size < THREAD_NAME_SIZE)
        return id < 0 ? ESRCH : ERANGE;
    memcpy(name, attributes[id].name, strlen(attributes[id].name) + 1);
    return 0;
}

static bool is_allowed(int policy, int priority)
{
    if (policy == SCHED_FIFO || policy == SCHED_RR)
        return priority >= 1 && priority <= HIGHEST_PRIORITY;
    return !priority && (policy == SCHED_OTHER || policy == SCHED_BATCH || policy == SCHED_IDLE);
}

static int model_set_scheduling(pthread_t thread, int policy, const struct sched_param *parameters)
{
    int id = thread_find(thread);
    if (id < 0 || !is_allowed(policy & ~SCHED_RESET_ON_FORK, parameters->sched_priority))
        return id < 0 ? ESRCH : EINVAL;
    struct attributes *own = edit(id);
    own->policy = policy;
    own->priority = parameters->sched_priority;
    return 0;
}

static int model_set_priority(pthread_t thread, int priority)
{
    int id = thread_find(thread);
    return id < 0 ? ESRCH
                  : model_set_scheduling(thread, attributes[id].policy,
                                         &(struct sched_param){priority});
}

static int model_get_scheduling(pthread_t thread, int *policy, struct sched_param *parameters)
{
    int id = thread_find(thread);
    if (id < 0)
        return ESRCH;
    *policy = attributes[id].policy;
    parameters->sched_priority = attributes[id].priority;
    return 0;
}

/* The stack is the one that the thread runs on, whichever it asked for. */
static int model_get_all(pthread_t thread, pthread_attr_t *all)
{
    int id = thread_find(thread);
    if (id < 0)
        return ESRCH;
    uintptr_t top = align_up((uintptr_t)runtime.engine.threads[id].stack_top, STACK_GUARD);
    pthread_attr_init(all);
    pthread_attr_setstack(all, (void *)(top - STACK_SIZE), STACK_SIZE);
    pthread_attr_setdetachstate(all, thread_is_detached((unsigned)id) ? PTHREAD_CREATE_DETACHED
                                                                      : PTHREAD_CREATE_JOINABLE);
    pthread_attr_setschedpolicy(all, attributes[id].policy);
    pthread_attr_setschedparam(all, &(struct sched_param){attributes[id].priority});
    return 0;
}

/* All clocks show the same time, so one will do for every thread. */
static int model_get_clock(pthread_t thread, clockid_t *clock)
{
    if (thread_find(thread) < 0)
        return ESRCH;
    *clock = CLOCK_THREAD_CPUTIME_ID;
    return 0;
}

const struct binding attribute_bindings[] = {
    BIND(pthread_setname_np, model_set_name),
    BIND(pthread_getname_np, model_get_name),
    BIND(pthread_setschedparam, model_set_scheduling),
    BIND(pthread_setschedprio, model_set_priority),
    BIND(pthread_getschedparam, model_get_scheduling),
    BIND(pthread_getattr_np, model_get_all),
    BIND(pthread_getcpuclockid, model_get_clock),
    {0},
};
