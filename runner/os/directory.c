/* The calls that list and change names, and the attributes of what they name. Sources: mkdir(2),
 * rmdir(2), unlink(2), rename(2), link(2), symlink(2), readlink(2), getdents(2), chdir(2),
 * utimensat(2). */
#include "runner/os/file.h"
#include "runner/os/path.h"

#include <dirent.h>
#include <sys/time.h>

/* Resolves a path that is to get a new file. */
static int resolve_new(int directory, const char *path, bool for_directory, struct place *place)
{
    int error = path_resolve(directory, path, PATH_OWN_NAME, place);
    if (error || place->mode)
        return error ? error : -EEXIST;
    return place->ends_in_slash && !for_directory ? -ENOENT : 0;
}

static long model_mkdirat(int directory, const char *path, mode_t mode)
{
    struct place place;
    int error = resolve_new(directory, path, true, &place);
    if (!error)
        path_assign(place.path,
                    node_new(S_IFDIR | (mode & (ACCESSPERMS | S_ISVTX) & ~kernel()->mask)));
    return error;
}

static void note_entry(void *found, const char *name, ino_t inode, unsigned char type)
{
    (void)name, (void)inode, (void)type;
    *(bool *)found = true;
}

static int require_empty(struct place *place)
{
    bool found = false;
    int error = path_load(place);
    if (!error)
        path_list(place->path, place->node, note_entry, &found);
    return found ? -ENOTEMPTY : error;
}

/* Returns 0 if the place may be removed as a directory, or else as a file. */
static int check_removal(struct place *place, bool as_directory)
{
    if (S_ISDIR(place->mode) != as_directory)
        return as_directory ? -ENOTDIR : -EISDIR;
    return as_directory ? require_empty(place) : 0;
}

static long model_unlinkat(int directory, const char *path, int flags)
{
    struct place place;
    int error = flags & ~AT_REMOVEDIR ? -EINVAL : path_find(directory, path, PATH_OWN_NAME, &place);
    if (!error && flags && strcmp(basename(path), ".") == 0)
        return -EINVAL;
    if (!error)
        error = check_removal(&place, flags);
    if (!error)
        path_assign(place.path, NULL);
    return error;
}

static int check_renaming(const struct place *from, struct place *to, unsigned flags)
{
    if (!from->mode)
        return -ENOENT;
    if (to->mode && (flags & RENAME_NOREPLACE))
        return -EEXIST;
    if (!S_ISDIR(from->mode) && (from->ends_in_slash || to->ends_in_slash))
        return -ENOTDIR;
    if (path_inside(to->path, from->path))
        return -EINVAL;
    return path_inside(from->path, to->path) ? -ENOTEMPTY : 0;
}

static long model_renameat2(int old_directory, const char *old, int directory, const char *path,
                            unsigned flags)
{
    struct place from, to;
    if (flags & ~(unsigned)RENAME_NOREPLACE)
        return kernel_lacks(EINVAL, "renames with the flags %#x", flags);
    int error = path_resolve(old_directory, old, PATH_OWN_NAME, &from);
    error = error ? error : path_resolve(directory, path, PATH_OWN_NAME, &to);
    error = error ? error : check_renaming(&from, &to, flags);
    if (error || strcmp(from.path, to.path) == 0 || (from.node && from.node == to.node))
        return error;
    error = to.mode ? check_removal(&to, S_ISDIR(from.mode)) : 0;
    error = error ? error : path_load(&from);
    if (error)
        return error;
    if (S_ISDIR(from.mode) && from.node->real)
        return kernel_lacks(EXDEV, "renames a real directory");
    path_assign(to.path, from.node);
    path_move_contents(from.path, to.path);
    path_assign(from.path, NULL);
    return 0;
}

static long model_linkat(int old_directory, const char *old, int directory, const char *path,
                         int flags)
{
    struct place from, to;
    int lookup = (flags & AT_EMPTY_PATH) | (flags & AT_SYMLINK_FOLLOW ? 0 : AT_SYMLINK_NOFOLLOW);
    int error = path_find(old_directory, old, lookup, &from);
    error = error ? error : resolve_new(directory, path, false, &to);
    error = error ? error : S_ISDIR(from.mode) ? -EPERM : path_load(&from);
    if (error)
        return error;
    kernel_change(from.node);
    path_assign(to.path, from.node);
    return 0;
}

static long model_symlinkat(const char *target, int directory, const char *path)
{
    struct place place;
    if (!target || !*target)
        return target ? -ENOENT : -EFAULT;
    int error = resolve_new(directory, path, false, &place);
    if (error)
        return error;
    struct node *node = node_new(S_IFLNK | ACCESSPERMS);
    node_resize(node, strlen(target));
    kernel_get(node->bytes, target, node->size);
    path_assign(place.path, node);
    return 0;
}

static long model_readlinkat(int directory, const char *path, char *buffer, int room)
{
    struct place place;
    int error = room <= 0 ? -EINVAL : path_find(directory, path, AT_SYMLINK_NOFOLLOW, &place);
    if (error || !S_ISLNK(place.mode))
        return error ? error : -EINVAL;
    error = place.real ? real_file_load(place.real, place.path) : 0;
    if (error)
        return error;
    size_t size = MIN((size_t)room, place.real ? place.real->size : place.node->size);
    kernel_put(buffer, place.real ? place.real->bytes : node_content(place.node), size);
    return (long)size;
}

static void add_record(void *context, const char *name, ino_t inode, unsigned char type)
{
    struct byte_queue *listing = context;
    size_t length = strlen(name), header = offsetof(struct dirent64, d_name);
    size_t size = align_up(header + length + 1, sizeof(uint64_t));
    char *bytes = byte_queue_extend(listing, size);
    struct dirent64 record = {inode, (off_t)listing->size, (unsigned short)size, type, ""};
    memcpy(mempcpy(bytes, &record, header), name, length + 1);
}

static long model_getdents(int number, char *buffer, unsigned room)
{
    struct file *file = descriptor_as(number, &file_type);
    if (!file || !S_ISDIR(file->node->mode))
        return descriptor_error(number, ENOTDIR);
    const char *path = path_of(file->node);
    if (!path)
        return -ENOENT;
    kernel_change_unordered(file);
    if (!file->listing.size) {
        add_record(&file->listing, ".", node_inode(file->node), DT_DIR);
        add_record(&file->listing, "..", node_inode(file->node), DT_DIR);
        path_list(path, file->node, add_record, &file->listing);
    }
    size_t start = (size_t)file->offset, end = 0;
    while (end < file->listing.size) {
        size_t next = end + ((const struct dirent64 *)(file->listing.bytes + end))->d_reclen;
        if (next > start + room)
            break;
        end = next;
    }
    if (end <= start)
        return start < file->listing.size ? -EINVAL : 0;
    kernel_put(buffer, file->listing.bytes + start, end - start);
    file->offset = (off_t)end;
    return (long)(end - start);
}

static long change_directory(int directory, const char *path)
{
    struct place place;
    int error = path_find(directory, path, 0, &place);
    if (error || !S_ISDIR(place.mode))
        return error ? error : -ENOTDIR;
    kernel_change(OBJECT_NAMES);
    kernel_free(kernel()->directory);
    kernel()->directory = kernel_copy_text(place.path);
    return 0;
}

static long model_chdir(const char *path)
{
    return change_directory(AT_FDCWD, path);
}

static long model_fchdir(int number)
{
    return number < 0 ? -EBADF : change_directory(number, ".");
}

static long model_getcwd(char *buffer, size_t room)
{
    kernel_observe(OBJECT_NAMES);
    size_t size = strlen(path_working_directory()) + 1;
    if (size > room)
        return -ERANGE;
    kernel_put(buffer, path_working_directory(), size);
    return (long)size;
}

static long model_umask(mode_t mask)
{
    mode_t old = kernel()->mask;
    kernel_change_unordered(OBJECT_NAMES);
    kernel()->mask = mask & ACCESSPERMS;
    return old;
}

/* Finds the node whose attributes are to change. With no path it is that of the descriptor, and
 * NULL if that is no file. */
static int edit(int number, const char *path, int flags, struct node **node)
{
    struct place place;
    const struct file *file = path ? NULL : descriptor_as(number, &file_type);
    int error = path ? path_find(number, path, flags, &place) : (int)descriptor_error(number, 0);
    error = error || !path ? error : path_load(&place);
    *node = error ? NULL : path ? place.node : file ? file->node : NULL;
    if (*node) {
        kernel_change(*node);
        (*node)->is_changed = true;
    }
    return error;
}

static long model_fchmodat(int directory, const char *path, mode_t mode)
{
    struct node *node;
    int error = edit(directory, path, 0, &node);
    if (node)
        node->mode = (node->mode & S_IFMT) | (mode & ALLPERMS);
    return error;
}

static long model_utimensat(int directory, const char *path, const struct timespec *times,
                            int flags)
{
    struct timespec modified = {.tv_nsec = UTIME_NOW};
    struct node *node;
    if (times)
        kernel_get(&modified, &times[1], sizeof modified);
    if (!time_valid(&modified) && modified.tv_nsec != UTIME_NOW && modified.tv_nsec != UTIME_OMIT)
        return -EINVAL;
    int error = edit(directory, path, flags, &node);
    if (node && modified.tv_nsec != UTIME_OMIT)
        node->modified = modified.tv_nsec == UTIME_NOW ? time_after(0) : time_from(&modified);
    return error;
}

/* Files keep their owners. */
static long model_fchownat(int directory, const char *path, uid_t user, gid_t group, int flags)
{
    (void)user, (void)group;
    struct place place;
    return path_find(directory, path, flags, &place);
}

static long model_fchown(int number)
{
    return descriptor_error(number, 0);
}

/* An older call is a newer one with some arguments fixed. */
#define OLDER_CALL(name, parameters, newer)                                                        \
    static long model_##name parameters                                                            \
    {                                                                                              \
        return newer;                                                                              \
    }

/* clang-format off */
OLDER_CALL(mkdir, (const char *path, mode_t mode), model_mkdirat(AT_FDCWD, path, mode))
OLDER_CALL(rmdir, (const char *path), model_unlinkat(AT_FDCWD, path, AT_REMOVEDIR))
OLDER_CALL(unlink, (const char *path), model_unlinkat(AT_FDCWD, path, 0))
OLDER_CALL(rename, (const char *old, const char *path),
           model_renameat2(AT_FDCWD, old, AT_FDCWD, path, 0))
OLDER_CALL(renameat, (int old_directory, const char *old, int directory, const char *path),
           model_renameat2(old_directory, old, directory, path, 0))
OLDER_CALL(link, (const char *old, const char *path),
           model_linkat(AT_FDCWD, old, AT_FDCWD, path, 0))
OLDER_CALL(symlink, (const char *target, const char *path), model_symlinkat(target, AT_FDCWD, path))
OLDER_CALL(readlink, (const char *path, char *buffer, int room),
           model_readlinkat(AT_FDCWD, path, buffer, room))
OLDER_CALL(chmod, (const char *path, mode_t mode), model_fchmodat(AT_FDCWD, path, mode))
OLDER_CALL(fchmod, (int number, mode_t mode), model_fchmodat(number, NULL, mode))
OLDER_CALL(chown, (const char *path), model_fchownat(AT_FDCWD, path, 0, 0, 0))
OLDER_CALL(lchown, (const char *path), model_fchownat(AT_FDCWD, path, 0, 0, AT_SYMLINK_NOFOLLOW))
/* clang-format on */

const struct system_binding directory_calls[] = {
    SHARED_CALL(mkdir, model_mkdir),         SHARED_CALL(mkdirat, model_mkdirat),
    SHARED_CALL(rmdir, model_rmdir),         SHARED_CALL(unlink, model_unlink),
    SHARED_CALL(unlinkat, model_unlinkat),   SHARED_CALL(rename, model_rename),
    SHARED_CALL(renameat, model_renameat),   SHARED_CALL(renameat2, model_renameat2),
    SHARED_CALL(link, model_link),           SHARED_CALL(linkat, model_linkat),
    SHARED_CALL(symlink, model_symlink),     SHARED_CALL(symlinkat, model_symlinkat),
    SHARED_CALL(readlink, model_readlink),   SHARED_CALL(readlinkat, model_readlinkat),
    SHARED_CALL(getdents64, model_getdents), SHARED_CALL(chdir, model_chdir),
    SHARED_CALL(fchdir, model_fchdir),       SHARED_CALL(getcwd, model_getcwd),
    SHARED_CALL(umask, model_umask),         SHARED_CALL(chmod, model_chmod),
    SHARED_CALL(fchmod, model_fchmod),       SHARED_CALL(fchmodat, model_fchmodat),
    SHARED_CALL(utimensat, model_utimensat), SHARED_CALL(chown, model_chown),
    SHARED_CALL(lchown, model_lchown),       SHARED_CALL(fchown, model_fchown),
    SHARED_CALL(fchownat, model_fchownat),   {0},
};
