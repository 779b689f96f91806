/* Crashes, refused system calls and stalls in the subject end the execution, not the worker. */
#ifndef DUET_RUNNER_SIGNALS_H
#define DUET_RUNNER_SIGNALS_H

void signals_start(void);

/* A forked child needs its own. */
void signals_start_watchdog(void);

#endif
