/* What descriptions tell the instances of epoll that watch them. */
#ifndef DUET_RUNNER_OS_EPOLL_H
#define DUET_RUNNER_OS_EPOLL_H

#include "runner/os/descriptor.h"

/* Gives an edge for these events of poll. The description may be NULL. */
void epoll_signal(const struct description *description, unsigned events);

/* Call it when a description is closed. */
void epoll_forget(const struct description *description);

#endif
