/* A queue of bytes between two descriptions, for pipes and sockets. */
#ifndef DUET_RUNNER_OS_PIPE_H
#define DUET_RUNNER_OS_PIPE_H

#include "runner/os/transfer.h"

enum { PIPE_CAPACITY = 1 << 16, PIPE_MODE = S_IFIFO | S_IRUSR | S_IWUSR };

struct byte_queue {
    char *bytes; /* NULL when it is empty */
    size_t size;
};

/* Makes the queue longer, and returns the new bytes. */
char *byte_queue_extend(struct byte_queue *queue, size_t size);

/* Removes bytes from the front. */
void byte_queue_drop(struct byte_queue *queue, size_t size);

#endif
