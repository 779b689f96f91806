/* The real files under the overlay. Each is read once, so that all executions see the same. */
#ifndef DUET_RUNNER_OS_REAL_FILE_H
#define DUET_RUNNER_OS_REAL_FILE_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/stat.h>

struct real_file {
    struct stat status;
    const char *bytes; /* the content, a link's target, or a directory's records from getdents64 */
    size_t size;
    bool is_loaded;
    int error; /* that loading gave */
};

/* Takes an absolute path with no links before its last part. Returns NULL if there is no file. */
struct real_file *real_file_at(const char *path);

/* Sets the bytes and the size. Returns 0 or the negated error. */
int real_file_load(struct real_file *file, const char *path);

/* Returns the worker's working directory. */
const char *real_directory(void);

#endif
