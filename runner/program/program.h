/* Runs the program of `duet test`. Its `main` is a background thread like those that it starts, and
 * the test's one call waits for the process to end.
 *
 * In a prefix, that call returns as soon as the program calls duet_start_exploring, and the next
 * one resumes it.
 *
 * A real process may be slow between its last action and its end. So `exit` stops only the thread
 * that calls it, and the others go on for as long as they can. */
#ifndef DUET_RUNNER_PROGRAM_PROGRAM_H
#define DUET_RUNNER_PROGRAM_PROGRAM_H

#include "model/failure.h"
#include "runner/fiber/engine.h"

static inline bool program_is_running(void)
{
    return runtime.subject.api->is_program;
}

/* The models of `exit`, and of `_exit` without `runs_handlers`. */
_Noreturn void program_exit(int status, bool runs_handlers, uintptr_t pc);

/* The model of `__cxa_atexit`. It does nothing for a library, which never exits. */
int program_at_exit(void (*handler)(void *), void *argument);

/* Each thread calls these as it starts, and just before it ends. */
void program_begin_thread(void);
void program_end_thread(uintptr_t pc);

/* These keep the end of what the execution prints, and return it. */
void program_note_output(const char *text, size_t size);
const char *program_output(void);

/* Leaves in the execution only the faults that the program allows, and checks its trace. */
void program_conclude(struct execution *execution);

#endif
