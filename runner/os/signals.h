/* Crashes, refused system calls and stalls in the subject end the execution, not the worker. */
#ifndef DUET_RUNNER_OS_SIGNALS_H
#define DUET_RUNNER_OS_SIGNALS_H

/* Installs the handlers, and starts the watchdog. */
void signals_start(void);

#endif
