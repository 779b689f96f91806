/* Advisory locks on files. */
#ifndef DUET_RUNNER_OS_FILE_LOCK_H
#define DUET_RUNNER_OS_FILE_LOCK_H

#include "runner/os/file.h"

/* Does one of the commands of fcntl on locks. */
long file_lock_control(struct description *description, int command, struct flock *request);

/* Closing any descriptor of a file ends the locks of the process on it. */
void file_lock_close_descriptor(struct description *description);

/* Closing the last descriptor of a description ends that description's locks. */
void file_lock_close(struct file *file);

#endif
