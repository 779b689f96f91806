/* The subject's own copy of libc. It is translated and restored as a prebuilt library is, and it is
 * loaded only for a subject that calls something which has no model. */
#ifndef DUET_RUNNER_LOADER_LIBC_H
#define DUET_RUNNER_LOADER_LIBC_H

#include "base/bits.h"
#include "runner/runtime.h"

/* Whether the subject may share this function of the worker's libc. */
bool libc_is_shared(const char *name);

/* Returns why an execution must end if it calls this function, or NULL. */
const char *libc_refusal(const char *name);

/* Call it for each function of libc that the subject imports. */
void libc_note_import(const char *name);

/* Makes the copy ready to run, while its code is still executable. `handle` is from dlmopen. */
void libc_adopt(void *handle);

/* Sets up the environment and the standard streams. Call it once the copy is translated. */
void libc_start(void);

/* Gives a thread whose thread-local storage is new what libc would give it. */
void libc_start_thread(unsigned id);

/* Returns the model that stands in for a function which libc calls itself, or 0. */
uintptr_t libc_replacement(uintptr_t function);

/* Returns a function or a variable of the copy, or NULL if there is no copy. */
void *libc_symbol(const char *name);

/* Whether the address is in the FILE of stdout or stderr, and those have no buffer and no lock. */
bool libc_is_idle_output(const void *pointer);

/* The slow path of libc_place. */
uintptr_t libc_place_inside(uintptr_t pc, uintptr_t address);

static inline bool libc_has_code_at(uintptr_t pc)
{
    return pc - runtime.libc.code.start < runtime.libc.code.end - runtime.libc.code.start;
}

/* Returns the place under which an access by the code at `pc` is logged, or 0 if it is not logged.
 * What libc does to the subject's memory is the doing of its caller. */
static inline uintptr_t libc_place(uintptr_t pc, uintptr_t address)
{
    return UNLIKELY(libc_has_code_at(pc)) ? libc_place_inside(pc, address) : pc;
}

/* Returns the place in the subject that has led to the code at `pc`. */
static inline uintptr_t libc_caller(uintptr_t pc)
{
    return libc_has_code_at(pc) ? runtime.engine.current->libc_caller : pc;
}

#endif
