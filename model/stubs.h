/* What the generated stubs and the worker know of each other. The driver pastes this file into
 * the stubs, so it includes nothing and is valid in every C dialect. */
#ifndef DUET_MODEL_STUBS_H
#define DUET_MODEL_STUBS_H

/* Any scalar. Floats travel as the bits of a double, and structs by address. */
typedef unsigned long duet_word;

typedef void (*duet_code)(void);

struct duet_function {
    /* A struct call_result is written to the address that follows the last argument. */
    duet_word (*call)(const duet_word *arguments);
    duet_code address; /* null when no source or library defines the function */
};

struct duet_stubs {
    const struct duet_function *functions;
    duet_word (*const *constants)(void); /* evaluate the expressions of duet.json */
    const duet_code *callbacks;          /* two for each: one answers 0, the other 1 */
    /* For each stretch of inline assembly, its start and its end as offsets from these ints. */
    const int *assembly, *assembly_end;
};

/* The subject defines this symbol if it updates memory with the __sync built-ins. */
#define DUET_SYNC_MARK "duet_has_sync_builtins"

/* Every callback stub calls this. */
duet_word duet_callback(unsigned callback, unsigned answer, const duet_word *arguments);

/* Calls `start` on a thread of its own, and returns when the program has exited. Reports give
 * `place` for what that thread does before and after. */
void duet_run_program(int (*start)(void), duet_code place);

/* Ends the execution as a failure. */
void duet_fail_assertion(const char *condition);

#endif
