/* Generated calls pass made-up paths and descriptors to real code. The sandbox lets the process
 * write only below its working directory, and keeps it from the network and from other processes.
 */
#ifndef DUET_RUNNER_OS_SANDBOX_H
#define DUET_RUNNER_OS_SANDBOX_H

/* Confines the process for good. */
void sandbox_enter(void);

/* Returns the name of a system call, which is valid until the next call. */
const char *sandbox_call_name(int number);

#endif
