/* The names of files: an overlay in memory on the real ones, which are never written. */
#ifndef DUET_RUNNER_OS_PATH_H
#define DUET_RUNNER_OS_PATH_H

#include "runner/os/node.h"

#include <limits.h>

struct name {
    struct name *next; /* in order of path */
    struct node *node; /* NULL hides a real file */
    char path[];       /* absolute, with no links and no dots */
};

/* Where a path leads. At most one of `node` and `real` is set. */
struct place {
    mode_t mode; /* 0 if there is no file yet */
    struct node *node;
    struct real_file *real;
    bool ends_in_slash;
    char path[PATH_MAX];
};

/* A flag for the calls that make or remove a name. They do not follow a link at the end, even if a
 * slash comes after it. */
enum { PATH_OWN_NAME = 1 };

/* Resolves the subject's path as the calls that end in "at" do. Of the flags it takes
 * PATH_OWN_NAME, AT_SYMLINK_NOFOLLOW and AT_EMPTY_PATH. Returns 0, even if the last part is
 * missing, or the negated error. */
int path_resolve(int directory, const char *path, int flags, struct place *place);

/* The same, but the last part must exist, and be a directory if a slash follows it. */
int path_find(int directory, const char *path, int flags, struct place *place);

/* Brings the file at the place into the overlay, and sets its node. Returns 0 or the negated error.
 */
int path_load(struct place *place);

/* Gives a path to a node, or with NULL removes what has it. */
void path_assign(const char *path, struct node *node);

/* Moves all that lies in one directory of the overlay into another. */
void path_move_contents(const char *from, const char *to);

/* Call it when a node is closed. One that is as the real file leaves the overlay. */
void path_close_node(struct node *node);

/* Returns a path of the node, or NULL if it has none. */
const char *path_of(const struct node *node);

/* Returns the rest of a path that lies inside the directory, or NULL. */
const char *path_inside(const char *path, const char *directory);

/* Calls `visit` on each entry of a directory but the dots. */
typedef void (*entry_visitor)(void *context, const char *name, ino_t inode, unsigned char type);
void path_list(const char *path, const struct node *directory, entry_visitor visit, void *context);

const char *path_working_directory(void);

#endif
