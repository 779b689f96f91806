/* Sources: nptl/pthread_join_common.c and nptl/pthread_detach.c in glibc. */
#include "runner/threads/thread.h"

#include "runner/loader/binary.h"
#include "runner/memory/journal.h"
#include "runner/program/program.h"
#include "runner/threads/attributes.h"
#include "runner/threads/interrupt.h"
#include "runner/threads/key.h"
#include "runner/threads/mutex.h"
#include "runner/threads/thread_local.h"

static struct record {
    void *(*routine)(void *);
    void *argument, *result;
    uint32_t started; /* events use its address; nothing reads it */
    uint32_t finished;
    bool used, detached;
} records[MAX_THREADS];

static struct record *edit(unsigned id)
{
    JOURNAL(records[id]);
    return &records[id];
}

/* Which id a new thread gets depends on this, but two threads may free theirs in either order. */
static void free_id(unsigned id, uintptr_t pc)
{
    trace_abstract(EVENT_LOAD, 0, KEY_THREADS, pc);
    edit(id)->used = false;
}

_Noreturn void thread_exit(void *result, uintptr_t pc)
{
    interrupts_edit(runtime.log.thread)->defers_cancel = true;
    thread_local_run_destructors();
    key_run_destructors();
    mutex_abandon_robust(pc);
    engine_point(&records[runtime.log.thread].finished, pc);
    struct record *self = edit(runtime.log.thread);
    trace_access(EVENT_POST, EVENT_RELEASES, &self->finished, sizeof self->finished, pc);
    self->result = result;
    self->finished = 1;
    if (self->detached)
        free_id(runtime.log.thread, pc);
    if (program_is_running())
        program_end_thread(pc);
    engine_exit_thread();
}

static void run(void)
{
    const struct record *self = &records[runtime.log.thread];
    uintptr_t pc = (uintptr_t)self->routine + 1;
    trace_access(EVENT_TAKE, EVENT_ACQUIRES, &self->started, sizeof self->started, pc);
    errno = 0;
    if (program_is_running())
        program_begin_thread();
    thread_exit(SUBJECTS(self->routine)(self->argument), pc);
}

int thread_create(pthread_t *thread, bool detached, void *(*routine)(void *), void *argument,
                  uintptr_t pc)
{
    engine_point((void *)(KEY_THREADS | TRACE_ABSTRACT), pc);
    trace_abstract(EVENT_SIGNAL, 0, KEY_THREADS, pc);
    unsigned id = FIRST_BACKGROUND;
    while (id < MAX_THREADS && records[id].used)
        id++;
    if (id == MAX_THREADS)
        engine_unmodelled("starts more than %d threads", MAX_THREADS - FIRST_BACKGROUND);
    runtime.execution.history.has_threads = true;
    struct record *record = edit(id);
    *record = (struct record){
        .routine = routine, .argument = argument, .used = true, .detached = detached};
    interrupts_start(id);
    attributes_start(id, NULL);
    *thread = engine_spawn(id, run)->tls;
    trace_access(EVENT_POST, EVENT_RELEASES, &record->started, sizeof record->started, pc);
    return 0;
}

/* Returns the thread's id, or 0 when there is no such thread. */
static unsigned find(pthread_t thread)
{
    for (unsigned id = FIRST_BACKGROUND; id < MAX_THREADS; id++)
        if (records[id].used && runtime.engine.threads[id].tls == thread)
            return id;
    return 0;
}

int thread_find(pthread_t thread)
{
    for (int id = 0; id < FIRST_BACKGROUND; id++)
        if (runtime.engine.threads[id].tls == thread)
            return id;
    return find(thread) ? (int)find(thread) : -1;
}

int thread_join(pthread_t thread, void **result, struct wait_limit limit, uintptr_t pc)
{
    unsigned id = find(thread);
    if (thread == runtime.engine.current->tls)
        return EDEADLK;
    if (!id)
        engine_fail(KIND_CRASH, "joins a thread that does not exist, or has been joined");
    if (records[id].detached)
        return EINVAL;
    int error = wait_take(&records[id].finished, limit, pc);
    if (error)
        return error;
    if (!records[id].used)
        engine_fail(KIND_CRASH, "joins a thread that another thread has joined");
    if (result)
        *result = records[id].result;
    free_id(id, pc);
    return 0;
}

bool thread_is_detached(unsigned id)
{
    return records[id].detached;
}

int thread_awaited(uintptr_t address)
{
    for (int id = FIRST_BACKGROUND; id < MAX_THREADS; id++)
        if (address == (uintptr_t)&records[id].finished)
            return id;
    return -1;
}

int thread_detach(pthread_t thread, uintptr_t pc)
{
    model_update(KEY_THREADS, pc);
    unsigned id = find(thread);
    if (!id || records[id].detached)
        return id ? EINVAL : ESRCH;
    struct record *record = edit(id);
    trace_access(EVENT_SIGNAL, 0, &record->finished, sizeof record->finished, pc);
    record->detached = true;
    if (record->finished)
        free_id(id, pc);
    return 0;
}

static int model_create(pthread_t *thread, const pthread_attr_t *attributes,
                        void *(*routine)(void *), void *argument)
{
    int state = PTHREAD_CREATE_JOINABLE;
    if (attributes)
        pthread_attr_getdetachstate(attributes, &state);
    thread_create(thread, state == PTHREAD_CREATE_DETACHED, routine, argument, CALLER_PC);
    attributes_start(find(*thread), attributes);
    return 0;
}

static int model_join(pthread_t thread, void **result)
{
    return thread_join(thread, result, FOREVER, CALLER_PC);
}

static int model_tryjoin(pthread_t thread, void **result)
{
    return thread_join(thread, result, NEVER, CALLER_PC);
}

static int model_timedjoin(pthread_t thread, void **result, const struct timespec *deadline)
{
    return thread_join(thread, result, UNTIL(deadline), CALLER_PC);
}

static int model_detach(pthread_t thread)
{
    return thread_detach(thread, CALLER_PC);
}

static pthread_t model_self(void)
{
    return runtime.engine.current->tls;
}

static int model_yield(void)
{
    engine_yield(YIELD_WEIGHT, CALLER_PC);
    return 0;
}

const struct binding thread_bindings[] = {
    BIND(pthread_create, model_create),
    BIND(pthread_join, model_join),
    BIND(pthread_tryjoin_np, model_tryjoin),
    BIND(pthread_timedjoin_np, model_timedjoin),
    BIND(pthread_detach, model_detach),
    BIND(pthread_self, model_self),
    BIND(thrd_current, model_self),
    BIND(sched_yield, model_yield),
    BIND(pthread_yield, model_yield),
    BIND(thrd_yield, model_yield),
    {0},
};
