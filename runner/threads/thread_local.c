#include "runner/threads/thread_local.h"

#include "runner/fiber/model.h"
#include "runner/loader/binary.h"
#include "runner/memory/journal.h"

enum { MAX_DESTRUCTORS = 256 };

static struct destructor {
    void (*function)(void *);
    void *object;
} destructors[MAX_THREADS][MAX_DESTRUCTORS];
static unsigned counts[MAX_THREADS];

static int model_register(void (*function)(void *), void *object)
{
    unsigned thread = runtime.log.thread;
    if (counts[thread] == MAX_DESTRUCTORS)
        engine_unmodelled("has more than %d thread_local objects with destructors",
                          MAX_DESTRUCTORS);
    JOURNAL(destructors[thread][counts[thread]]);
    JOURNAL(counts[thread]);
    destructors[thread][counts[thread]++] = (struct destructor){function, object};
    return 0;
}

void thread_local_run_destructors(void)
{
    unsigned thread = runtime.log.thread;
    while (counts[thread]) {
        JOURNAL(counts[thread]);
        struct destructor last = destructors[thread][--counts[thread]];
        SUBJECTS(last.function)(last.object);
    }
}

const struct binding thread_local_bindings[] = {BIND(__cxa_thread_atexit_impl, model_register),
                                                {0}};
