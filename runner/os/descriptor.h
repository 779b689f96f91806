/* Descriptors, and the open file descriptions to which they refer. */
#ifndef DUET_RUNNER_OS_DESCRIPTOR_H
#define DUET_RUNNER_OS_DESCRIPTOR_H

#include "runner/os/kernel.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>

enum { MAX_DESCRIPTORS = 1024 };

struct transfer;

/* Each type of description starts with this. */
struct description {
    const struct description_type *type;
    int flags; /* as F_GETFL gives them */
    unsigned references;
};

/* None of these waits: one that would returns -EAGAIN. Any may be NULL. */
struct description_type {
    long (*read)(struct description *description, struct transfer *transfer);
    long (*write)(struct description *description, struct transfer *transfer);
    long (*seek)(struct description *description, off_t offset, int whence);
    unsigned (*ready)(struct description *description); /* the events of poll */
    long (*unread)(struct description *description);    /* for FIONREAD */
    void (*status)(struct description *description, struct stat *status);
    int64_t (*timeout)(struct description *description, bool writes); /* 0 is none */
    void (*close)(struct description *description);
    mode_t mode; /* for a type with no `status` */
};

/* Opens the standard streams on the null device. */
void descriptors_start(void);

/* Returns a zeroed description of `size` bytes, with one reference. */
void *description_new(const struct description_type *type, size_t size, int flags);
void description_release(struct description *description);

/* Returns the events of poll that hold now. */
unsigned description_ready(struct description *description);

/* Gives the caller's reference to the lowest free descriptor, and returns that or -EMFILE. Of the
 * flags it takes O_CLOEXEC. */
long descriptor_open(struct description *description, int flags);

/* Opens two, writes them to the subject's array, and returns 0 or -EMFILE. */
long descriptor_open_pair(struct description *first, struct description *second, int flags,
                          int numbers[2]);

/* Returns NULL if the descriptor is not open. */
struct description *descriptor_find(int number);

/* Whether the descriptor is a standard stream that still leads nowhere. It logs nothing. */
bool descriptor_discards(int number);

/* Returns what a call that needs another type of descriptor gets. */
static inline long descriptor_error(int number, int if_open)
{
    return descriptor_find(number) ? -if_open : -EBADF;
}

/* Returns NULL unless the descriptor is open and of this type. */
static inline void *descriptor_as(int number, const struct description_type *type)
{
    struct description *description = descriptor_find(number);
    return description && description->type == type ? description : NULL;
}

#endif
