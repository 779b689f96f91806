/* Opening files, and what can be done with an open one. Sources: open(2), lseek(2), stat(2),
 * statx(2), truncate(2), fallocate(2), fsync(2), posix_fadvise(2), memfd_create(2), access(2). */
#include "runner/os/file.h"

#include "runner/os/device.h"
#include "runner/os/file_lock.h"
#include "runner/os/path.h"

#include <linux/magic.h>
#include <sys/mman.h>
#include <sys/statfs.h>
#include <sys/sysmacros.h>
#include <unistd.h>

enum {
    CREATION_FLAGS = O_CREAT | O_EXCL | O_NOCTTY | O_TRUNC,
    LARGE_FILE = 0100000, /* the kernel's O_LARGEFILE, which it sets on every file */
    FREE_BLOCKS = 1 << 24,
};

static off_t position(struct file *file, const struct transfer *transfer)
{
    kernel_observe(file->node);
    if (transfer->offset)
        return *transfer->offset;
    kernel_observe(file);
    return file->offset;
}

static long advance(struct file *file, const struct transfer *transfer, size_t end)
{
    if (!transfer->offset && transfer->done) {
        kernel_change_unordered(file);
        file->offset = (off_t)end;
    }
    return (long)transfer->done;
}

static long read_file(struct description *description, struct transfer *transfer)
{
    struct file *file = (struct file *)description;
    const struct node *node = file->node;
    if (S_ISDIR(node->mode))
        return -EISDIR;
    size_t start = (size_t)position(file, transfer);
    if (start >= node->size)
        return 0;
    size_t size = MIN(transfer->size, node->size - start);
    if (node->is_mapped)
        kernel_reads(node->bytes + start, size);
    transfer_to_subject(transfer, node_content(node) + start, size);
    return advance(file, transfer, start + size);
}

static long write_file(struct description *description, struct transfer *transfer)
{
    struct file *file = (struct file *)description;
    struct node *node = file->node;
    size_t start = (size_t)position(file, transfer);
    if (description->flags & O_APPEND)
        start = node->size;
    if (!transfer->size)
        return 0;
    int error = node_resize(node, MAX(node->size, start + transfer->size));
    if (error)
        return error;
    if (node->is_mapped)
        kernel_writes(node->bytes + start, transfer->size);
    transfer_from_subject(transfer, node->bytes + start, transfer->size);
    return advance(file, transfer, start + transfer->size);
}

static long seek_file(struct description *description, off_t offset, int whence)
{
    struct file *file = (struct file *)description;
    off_t size = (off_t)file->node->size;
    kernel_observe(file->node);
    kernel_change_unordered(file);
    if (whence >= SEEK_DATA && (offset < 0 || offset >= size))
        return -ENXIO;
    off_t base = whence == SEEK_CUR ? file->offset : whence == SEEK_END ? size : 0;
    if (__builtin_add_overflow(base, whence == SEEK_HOLE ? size : offset, &offset) || offset < 0)
        return -EINVAL;
    if (!offset)
        byte_queue_drop(&file->listing, file->listing.size);
    return file->offset = offset;
}

static long unread(struct description *description)
{
    struct file *file = (struct file *)description;
    off_t start = position(file, &(struct transfer){0});
    return S_ISREG(file->node->mode) ? MAX(0, (off_t)file->node->size - start) : -ENOTTY;
}

static void status_of_file(struct description *description, struct stat *status)
{
    node_status(((struct file *)description)->node, status);
}

static void close_file(struct description *description)
{
    struct file *file = (struct file *)description;
    file_lock_close(file);
    kernel_free(file->listing.bytes);
    path_close_node(file->node);
}

const struct description_type file_type = {.read = read_file,
                                           .write = write_file,
                                           .seek = seek_file,
                                           .unread = unread,
                                           .status = status_of_file,
                                           .close = close_file};

static long open_node(struct node *node, int flags)
{
    struct file *file =
        description_new(&file_type, sizeof *file, (flags & ~CREATION_FLAGS) | LARGE_FILE);
    file->node = node;
    node->opened++;
    return descriptor_open(&file->description, flags);
}

static struct node *new_file(mode_t mode)
{
    return node_new(S_IFREG | (mode & ALLPERMS & ~kernel()->mask));
}

static long open_existing(struct place *place, int flags)
{
    bool writes = (flags & O_ACCMODE) != O_RDONLY || (flags & (O_TRUNC | O_CREAT));
    if (S_ISDIR(place->mode) ? writes : flags & O_DIRECTORY)
        return S_ISDIR(place->mode) ? -EISDIR : -ENOTDIR;
    if (S_ISLNK(place->mode) && !(flags & O_PATH))
        return -ELOOP;
    if (S_ISCHR(place->mode) && device_at(place->path))
        return descriptor_open(
            device_open(device_at(place->path), (flags & ~CREATION_FLAGS) | LARGE_FILE), flags);
    if (S_ISSOCK(place->mode))
        return -ENXIO;
    if (!S_ISREG(place->mode) && !S_ISDIR(place->mode) && !S_ISLNK(place->mode))
        return kernel_lacks(ENXIO, "opens the special file %s", place->path);
    int error = path_load(place);
    if (!error && (flags & O_TRUNC))
        error = node_resize(place->node, 0);
    return error ? error : open_node(place->node, flags);
}

static long model_openat(int directory, const char *path, int flags, mode_t mode)
{
    struct place place;
    if (flags & O_PATH)
        flags &= O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC;
    if ((flags & O_TMPFILE) == O_TMPFILE && (flags & O_ACCMODE) == O_RDONLY)
        return -EINVAL;
    bool is_exclusive = (flags & O_CREAT) && (flags & O_EXCL);
    int error = path_resolve(directory, path,
                             is_exclusive         ? PATH_OWN_NAME
                             : flags & O_NOFOLLOW ? AT_SYMLINK_NOFOLLOW
                                                  : 0,
                             &place);
    if (error)
        return error;
    if (place.ends_in_slash && (flags & O_CREAT))
        return -EISDIR;
    if (place.ends_in_slash && place.mode && !S_ISDIR(place.mode))
        return -ENOTDIR;
    if (place.mode && (flags & O_TMPFILE) == O_TMPFILE)
        return S_ISDIR(place.mode) ? open_node(new_file(mode), flags) : -ENOTDIR;
    if (place.mode)
        return is_exclusive ? -EEXIST : open_existing(&place, flags);
    if (!(flags & O_CREAT))
        return -ENOENT;
    struct node *node = new_file(mode);
    path_assign(place.path, node);
    return open_node(node, flags);
}

static long model_open(const char *path, int flags, mode_t mode)
{
    return model_openat(AT_FDCWD, path, flags, mode);
}

static long model_creat(const char *path, mode_t mode)
{
    return model_open(path, O_CREAT | O_WRONLY | O_TRUNC, mode);
}

static long model_memfd_create(const char *name, unsigned flags)
{
    (void)name;
    return open_node(node_new(S_IFREG | ACCESSPERMS),
                     O_RDWR | (flags & MFD_CLOEXEC ? O_CLOEXEC : 0));
}

static int status_of_descriptor(int number, struct stat *status)
{
    struct description *description = descriptor_find(number);
    if (!description)
        return -EBADF;
    *status = (struct stat){.st_ino = ((uintptr_t)description - HEAP_BASE) / HEAP_ALIGNMENT,
                            .st_mode = description->type->mode,
                            .st_nlink = 1,
                            .st_blksize = PAGE_BYTES};
    if (description->type->status)
        description->type->status(description, status);
    return 0;
}

static int status_at(int directory, const char *path, int flags, struct stat *status)
{
    struct place place;
    if ((flags & AT_EMPTY_PATH) && directory != AT_FDCWD && (!path || !*path))
        return status_of_descriptor(directory, status);
    int error = path_find(directory, path, flags, &place);
    if (!error && place.node)
        node_status(place.node, status);
    else if (!error)
        *status = place.real->status;
    return error;
}

static long model_fstatat(int directory, const char *path, struct stat *result, int flags)
{
    struct stat status;
    int error = status_at(directory, path, flags, &status);
    if (!error)
        kernel_put(result, &status, sizeof status);
    return error;
}

static long model_fstat(int number, struct stat *result)
{
    return number < 0 ? -EBADF : model_fstatat(number, "", result, AT_EMPTY_PATH);
}

static long model_stat(const char *path, struct stat *result)
{
    return model_fstatat(AT_FDCWD, path, result, 0);
}

static long model_lstat(const char *path, struct stat *result)
{
    return model_fstatat(AT_FDCWD, path, result, AT_SYMLINK_NOFOLLOW);
}

static struct statx_timestamp timestamp_of(struct timespec time)
{
    return (struct statx_timestamp){.tv_sec = time.tv_sec, .tv_nsec = (uint32_t)time.tv_nsec};
}

static long model_statx(int directory, const char *path, int flags, unsigned mask,
                        struct statx *result)
{
    (void)mask;
    struct stat status;
    int error = status_at(directory, path, flags, &status);
    if (error)
        return error;
    struct statx extended = {.stx_mask = STATX_BASIC_STATS,
                             .stx_blksize = (uint32_t)status.st_blksize,
                             .stx_nlink = (uint32_t)status.st_nlink,
                             .stx_uid = status.st_uid,
                             .stx_gid = status.st_gid,
                             .stx_mode = (uint16_t)status.st_mode,
                             .stx_ino = status.st_ino,
                             .stx_size = (uint64_t)status.st_size,
                             .stx_blocks = (uint64_t)status.st_blocks,
                             .stx_atime = timestamp_of(status.st_atim),
                             .stx_ctime = timestamp_of(status.st_ctim),
                             .stx_mtime = timestamp_of(status.st_mtim),
                             .stx_dev_major = major(status.st_dev),
                             .stx_dev_minor = minor(status.st_dev)};
    kernel_put(result, &extended, sizeof extended);
    return 0;
}

static long model_faccessat2(int directory, const char *path, int wanted, int flags)
{
    struct stat status;
    int error = wanted & ~S_IRWXO ? -EINVAL : status_at(directory, path, flags, &status);
    if (error)
        return error;
    return (wanted & X_OK) && !(status.st_mode & (S_IXUSR | S_IXGRP | S_IXOTH)) ? -EACCES : 0;
}

static long model_faccessat(int directory, const char *path, int wanted)
{
    return model_faccessat2(directory, path, wanted, 0);
}

static long model_access(const char *path, int wanted)
{
    return model_faccessat2(AT_FDCWD, path, wanted, 0);
}

static long describe_file_system(int error, struct statfs *result)
{
    static const struct statfs status = {.f_type = TMPFS_MAGIC,
                                         .f_bsize = PAGE_BYTES,
                                         .f_blocks = FREE_BLOCKS,
                                         .f_bfree = FREE_BLOCKS,
                                         .f_bavail = FREE_BLOCKS,
                                         .f_files = FREE_BLOCKS,
                                         .f_ffree = FREE_BLOCKS,
                                         .f_namelen = NAME_MAX,
                                         .f_frsize = PAGE_BYTES};
    if (!error)
        kernel_put(result, &status, sizeof status);
    return error;
}

static long model_statfs(const char *path, struct statfs *result)
{
    return describe_file_system((int)model_access(path, F_OK), result);
}

static long model_fstatfs(int number, struct statfs *result)
{
    return describe_file_system((int)descriptor_error(number, 0), result);
}

static long model_ftruncate(int number, off_t size)
{
    const struct file *file = descriptor_as(number, &file_type);
    if (size < 0)
        return -EINVAL;
    if (!file || (file->description.flags & O_ACCMODE) == O_RDONLY)
        return descriptor_error(number, EINVAL);
    return node_resize(file->node, (size_t)size);
}

static long model_truncate(const char *path, off_t size)
{
    struct place place;
    int error = size < 0 ? -EINVAL : path_find(AT_FDCWD, path, 0, &place);
    if (error)
        return error;
    if (!S_ISREG(place.mode))
        return S_ISDIR(place.mode) ? -EISDIR : -EINVAL;
    error = path_load(&place);
    return error ? error : node_resize(place.node, (size_t)size);
}

static long model_fallocate(int number, int mode, off_t offset, off_t size)
{
    const struct file *file = descriptor_as(number, &file_type);
    if (!file)
        return descriptor_error(number, ESPIPE);
    if (offset < 0 || size <= 0)
        return -EINVAL;
    if ((file->description.flags & O_ACCMODE) == O_RDONLY)
        return -EBADF;
    if (mode)
        return mode == FALLOC_FL_KEEP_SIZE
                   ? 0
                   : kernel_lacks(EOPNOTSUPP, "uses the mode %#x of fallocate", mode);
    return node_resize(file->node, MAX(file->node->size, (size_t)offset + (size_t)size));
}

/* Memory needs no flushing and no advice. */
static long model_fsync(int number)
{
    return descriptor_as(number, &file_type) ? 0 : descriptor_error(number, EINVAL);
}

static long model_fadvise(int number)
{
    const struct description *description = descriptor_find(number);
    return !description ? -EBADF : S_ISFIFO(description->type->mode) ? -ESPIPE : 0;
}

const struct system_binding file_calls[] = {
    SHARED_CALL(open, model_open),           SHARED_CALL(openat, model_openat),
    SHARED_CALL(creat, model_creat),         SHARED_CALL(memfd_create, model_memfd_create),
    SHARED_CALL(stat, model_stat),           SHARED_CALL(lstat, model_lstat),
    SHARED_CALL(fstat, model_fstat),         SHARED_CALL(newfstatat, model_fstatat),
    SHARED_CALL(statx, model_statx),         SHARED_CALL(access, model_access),
    SHARED_CALL(faccessat, model_faccessat), SHARED_CALL(faccessat2, model_faccessat2),
    SHARED_CALL(statfs, model_statfs),       SHARED_CALL(fstatfs, model_fstatfs),
    SHARED_CALL(truncate, model_truncate),   SHARED_CALL(ftruncate, model_ftruncate),
    SHARED_CALL(fallocate, model_fallocate), SHARED_CALL(fsync, model_fsync),
    SHARED_CALL(fdatasync, model_fsync),     SHARED_CALL(sync_file_range, model_fsync),
    SHARED_CALL(fadvise64, model_fadvise),   {0},
};
