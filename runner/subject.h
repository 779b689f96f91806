/* Prepares the process, loads the subject and answers questions about it. */
#ifndef DUET_RUNNER_SUBJECT_H
#define DUET_RUNNER_SUBJECT_H

#include "model/facts.h"
#include "model/schedule.h"

/* Prepares the process, and calls `work` with `arguments`; its value is the exit status. Call it
 * first in main. */
_Noreturn void runner_main(int (*work)(char **arguments), char **arguments);

/* Returns the start of a free range of addresses, for the worker's large mappings. */
char *runner_spare_addresses(void);

/* Loads the subject and runs its setup function. It borrows `api` and `facts` for good, and adds
 * to `facts` what sequential calls show. On failure it returns false and writes `error`. */
bool runner_open(const struct api *api, struct facts *facts, const char *path,
                 char error[MESSAGE_SIZE]);

/* Whether the subject or one of its libraries defines the function. */
bool runner_defines(uint32_t function);

/* Returns the path of a module, or NULL past the last one. */
const char *runner_module_path(unsigned module);

/* Turns the pc of an event or a block into an address that is the same in every process. */
code_address runner_locate(uintptr_t pc);

/* Evaluates one of the API's constant expressions. */
uint64_t runner_constant(uint32_t index);

/* Returns the CPU time of the process. */
double runner_cpu_seconds(void);

/* Returns the cost of all runs so far. One unit is about one event, on every machine. */
uint64_t runner_cost(void);

#endif
