/* The deadlines of the calls that wait for any of several descriptors. */
#ifndef DUET_RUNNER_OS_POLL_H
#define DUET_RUNNER_OS_POLL_H

#include "runner/os/descriptor.h"

int64_t poll_deadline_in(int milliseconds);

/* Takes the subject's span, which may be NULL. Returns -EINVAL if it is not valid. */
int64_t poll_deadline_after(const struct timespec *span);

/* Ends the execution if a wait has a signal mask that could matter. */
void poll_refuse_mask(const void *mask);

#endif
