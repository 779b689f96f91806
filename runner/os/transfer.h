/* A read or a write, as it passes between the subject's buffers and a description. */
#ifndef DUET_RUNNER_OS_TRANSFER_H
#define DUET_RUNNER_OS_TRANSFER_H

#include "runner/os/descriptor.h"

#include <sys/socket.h>

struct transfer {
    const struct iovec *parts;
    size_t size, done;
    const off_t *offset;   /* for pread and pwrite */
    int flags;             /* those of send and recv */
    struct msghdr *header; /* for a socket, or NULL; a copy of the subject's */
};

static inline size_t transfer_left(const struct transfer *transfer)
{
    return transfer->size - transfer->done;
}

/* These copy the next bytes, of which so many must be left, and return the count. The second
 * discards them if `bytes` is NULL. */
long transfer_to_subject(struct transfer *transfer, const void *bytes, size_t size);
long transfer_from_subject(struct transfer *transfer, void *bytes, size_t size);

/* Does the whole transfer on `count` parts, and waits as the description's flags say. */
long transfer_run(struct description *description, bool writes, struct transfer transfer,
                  size_t count);

/* Waits for a description that would block. Returns 0 to try again, or the call's result.
 * `deadline` starts as 0. */
long transfer_await(struct description *description, bool writes, int64_t *deadline);

#endif
