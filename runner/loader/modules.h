/* The subject's shared objects: the compiled one, and the prebuilt libraries that it brings in. */
#ifndef DUET_RUNNER_LOADER_MODULES_H
#define DUET_RUNNER_LOADER_MODULES_H

#include "model/schedule.h"
#include "runner/memory/area.h"

#include <link.h>
#include <stdbool.h>

struct module {
    const char *path;
    uintptr_t bias;
    struct area extent, code, relro, data;
    const ElfW(Dyn) * dynamic;
};

/* Notes the worker's own libraries. Call it before the subject is loaded. */
void modules_note_own(void);

/* Lists in the runtime the modules that have been mapped since, and has snapshots cover them. */
void modules_note_subject(void);

/* Returns the module that holds the address, or NULL. */
const struct module *modules_find(uintptr_t address);

static inline bool modules_hold(uintptr_t address)
{
    return modules_find(address) != NULL;
}

/* Whether the address is in one of the worker's own libraries, such as the dynamic linker. */
bool modules_are_workers(uintptr_t address);

/* Takes what a symbol has resolved to. If that is in a library of the worker's, it loads a copy of
 * the library as one more module, and returns the address in that. Otherwise it returns `address`.
 */
uintptr_t modules_separate(const char *name, uintptr_t address, bool is_variable);

/* These convert to and from the form that is the same in every process. They return 0 for an
 * address outside the modules. */
code_address modules_encode(uintptr_t address);
uintptr_t modules_decode(code_address code);

#endif
