/* What the models of libc functions share. Each file of models ends with a table of the
 * functions that it stands in for. */
#ifndef DUET_RUNNER_FIBER_MODEL_H
#define DUET_RUNNER_FIBER_MODEL_H

#include "runner/fiber/queue.h"
#include "runner/loader/binding.h"

#include <errno.h>
#include <pthread.h>

/* These keys name the state that lives in a model, for events on it. */
enum { KEY_ALLOCATOR = 16, KEY_THREADS = 32, KEY_KEYS = 48 };

/* Makes a scheduling point, and logs that the thread changes the state named by `key`. */
static inline void model_update(uintptr_t key, uintptr_t pc)
{
    engine_point((void *)(key | TRACE_ABSTRACT), pc);
    trace_abstract(EVENT_UPDATE, EVENT_ACQ_REL, key, pc);
}

/* Returns 0 for the error 0. Otherwise it sets errno and returns -1. */
static inline int fail_with(int error)
{
    if (!error)
        return 0;
    errno = error;
    return -1;
}

#endif
