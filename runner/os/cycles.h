/* The model of the cycle counter, which shows the virtual time at one cycle a nanosecond. */
#ifndef DUET_RUNNER_OS_CYCLES_H
#define DUET_RUNNER_OS_CYCLES_H

#include <stdbool.h>

/* Makes each read of the counter raise SIGSEGV. */
void cycles_start(void);

/* The handler of SIGSEGV calls this. If the signal is for such a read, it answers the read and
 * returns true. */
bool cycles_handle_read(void *context);

#endif
