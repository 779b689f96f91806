/* Thread-local storage. Each fiber borrows the storage of a real thread that does nothing else,
 * so errno, __thread and pthread_self differ by fiber without a model. */
#ifndef DUET_RUNNER_TLS_H
#define DUET_RUNNER_TLS_H

#include "runner/snapshot.h"

uintptr_t tls_own(void);

/* Gives each of the engine's threads its storage. */
void tls_borrow(void);

/* Takes in the thread-local variables of one of the subject's modules. */
void tls_add_module(size_t module, const void *image, size_t image_size, size_t size);

/* Allocates every fiber's blocks, and has snapshots cover those of the foreground threads. */
void tls_cover(void);

/* The blocks of a thread, for `index` from 0; an empty area after the last. */
struct area tls_area(unsigned thread, unsigned index);

/* For background threads: journal the variables; give them their first values. */
void tls_save(unsigned thread);
void tls_reset(unsigned thread);

#endif
