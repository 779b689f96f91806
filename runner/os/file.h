/* An open file or directory. */
#ifndef DUET_RUNNER_OS_FILE_H
#define DUET_RUNNER_OS_FILE_H

#include "runner/os/node.h"
#include "runner/os/pipe.h"

struct file {
    struct description description;
    struct node *node;
    off_t offset;
    struct byte_queue listing; /* of a directory, from its first read on */
};

extern const struct description_type file_type;

#endif
