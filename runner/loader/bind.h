/* Points the imports of the subject's modules at duet's models. The worker and libc keep the real
 * functions. An import that is neither modelled nor harmless gets a guard. */
#ifndef DUET_RUNNER_LOADER_BIND_H
#define DUET_RUNNER_LOADER_BIND_H

#include "model/stubs.h"

#include <stdbool.h>

/* Returns the model of a function of libc, or NULL when it has none. */
duet_code bind_model(const char *name);

/* duet-first.so calls this when all modules are relocated and no constructor has yet run. */
void duet_bind_subject(void);

/* Whether any module can tell one thread's storage from another's. */
bool bind_needs_tls(void);

/* Returns what the subject is to use in place of an address that dlsym has given it. */
void *bind_late(const char *name, void *address);

#endif
