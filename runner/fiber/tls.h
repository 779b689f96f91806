/* Thread-local storage. Each fiber borrows the storage of a real thread that does nothing else,
 * so errno, __thread and pthread_self differ by fiber without a model. */
#ifndef DUET_RUNNER_FIBER_TLS_H
#define DUET_RUNNER_FIBER_TLS_H

#include "runner/memory/area.h"

#include <stdbool.h>
#include <stddef.h>

/* Returns the storage that is in use, in the form that set_tls takes. */
uintptr_t tls_own(void);

/* Gives each of the engine's threads its storage. */
void tls_borrow(void);

/* Registers the thread-local variables of one of the subject's modules. It borrows `image`, which
 * has their first values. */
void tls_add_module(size_t module, const void *image, size_t image_size, size_t size);

/* Makes new threads start with what the current one has now, in the module that was added last. */
void tls_renew_image(void);

/* Allocates every fiber's blocks, and has snapshots cover those of the foreground threads. */
void tls_cover(void);

/* Returns a thread's block number `index`, or an empty area past the last one. */
struct area tls_area(unsigned thread, unsigned index);

/* Whether the address is in a block of any thread. */
bool tls_holds(uintptr_t address);

/* These save a background thread's variables in the journal, and give them their first values. */
void tls_save(unsigned thread);
void tls_reset(unsigned thread);

#endif
