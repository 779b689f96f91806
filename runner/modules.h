/* The subject's shared objects: the compiled one, and the prebuilt libraries that it brings in. */
#ifndef DUET_RUNNER_MODULES_H
#define DUET_RUNNER_MODULES_H

#include "model/narrative.h"
#include "runner/snapshot.h"

#include <link.h>

struct module {
    const char *path;
    uintptr_t bias;
    struct area extent, code, relro, data;
    const ElfW(Dyn) * dynamic;
};

/* The compiled module is the first. */
extern struct module modules[MAX_MODULES];
extern unsigned module_count;

/* Call before loading the subject, and then once it is mapped. */
void modules_note_own(void);
void modules_note_subject(void);

const struct module *modules_find(uintptr_t address);

static inline bool modules_hold(uintptr_t address)
{
    return modules_find(address) != NULL;
}

static inline bool modules_compiled(uintptr_t address)
{
    return address >= modules[0].extent.start && address < modules[0].extent.end;
}

/* Whether the address is that of a function in libc. */
bool modules_in_libc(uintptr_t address);

/* An address outside the modules is encoded as 0. */
code_address modules_encode(uintptr_t address);
uintptr_t modules_decode(code_address code);

#endif
