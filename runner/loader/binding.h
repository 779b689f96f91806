/* The tables that map names in libc to their models. */
#ifndef DUET_RUNNER_LOADER_BINDING_H
#define DUET_RUNNER_LOADER_BINDING_H

#include "model/stubs.h"

struct binding {
    const char *name; /* NULL ends a table */
    duet_code model;
};

/* clang-format off */
#define BIND(name, model) {#name, (duet_code)(model)}
/* clang-format on */

extern const struct binding allocation_bindings[], barrier_bindings[], c11_bindings[],
    cancel_bindings[], cleanup_bindings[], signal_bindings[], clock_bindings[],
    condition_bindings[], key_bindings[], mutex_bindings[], once_bindings[], process_bindings[],
    random_bindings[], rwlock_bindings[], semaphore_bindings[], spinlock_bindings[],
    stream_bindings[], string_bindings[], wide_string_bindings[], thread_bindings[],
    exception_bindings[], thread_local_bindings[], attribute_bindings[], timer_bindings[];

/* These take the place of some of those in a subject that may be mutated. */
extern const struct binding mutable_lock_bindings[];

/* These stand in for LLVM's OpenMP runtime alone. */
extern const struct binding openmp_bindings[];

#endif
