/* A file, a directory or a link, as it is in memory. */
#ifndef DUET_RUNNER_OS_NODE_H
#define DUET_RUNNER_OS_NODE_H

#include "runner/os/descriptor.h"
#include "runner/os/real_file.h"

struct node {
    const struct real_file *real; /* that it started as, or NULL */
    char *bytes;                  /* NULL while it has the real content, or none */
    size_t size;
    struct file_lock *locks;
    int64_t modified;
    mode_t mode;
    unsigned links, opened;
    bool is_changed; /* it differs from the real file, or has none */
    bool is_mapped;  /* the subject has the address of the bytes, so they stay where they are */
};

struct node *node_new(mode_t mode);
struct node *node_from_real(const struct real_file *real);

/* Frees the node if it has no name and is not open. */
void node_collect(struct node *node);

const char *node_content(const struct node *node);

/* Logs a change of the content, and makes the bytes the node's own and so many. New bytes are zero.
 * Returns 0 or -EFBIG. */
int node_resize(struct node *node, size_t size);

/* Returns the content for a shared mapping that ends at `end`, or NULL if that is too far. */
char *node_map(struct node *node, size_t end);

ino_t node_inode(const struct node *node);
void node_status(const struct node *node, struct stat *status);

#endif
