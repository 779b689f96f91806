/* Source: inode(7). */
#include "runner/os/node.h"

#include "base/memory.h"
#include "runner/memory/sparse.h"

#include <unistd.h>

#define MAX_FILE_SIZE ((size_t)4 << 30)

enum {
    OVERLAY_DEVICE = 1,
    LEAST_ROOM = 64,
    MAPPING_ROOM = 1 << 30,
    LIMITED_MAPPING_ROOM = 16 << 20
};

struct node *node_new(mode_t mode)
{
    struct node *node = kernel_allocate(sizeof *node);
    node->mode = mode;
    node->modified = time_after(0);
    node->is_changed = true;
    return node;
}

struct node *node_from_real(const struct real_file *real)
{
    struct node *node = kernel_allocate(sizeof *node);
    node->real = real;
    node->size = real->size;
    node->mode = real->status.st_mode;
    node->modified = time_from(&real->status.st_mtim);
    return node;
}

void node_collect(struct node *node)
{
    if (node->links || node->opened)
        return;
    if (!node->is_mapped)
        kernel_free(node->bytes);
    kernel_free(node);
}

const char *node_content(const struct node *node)
{
    return node->bytes || !node->real ? node->bytes : node->real->bytes;
}

static size_t room_of(const struct node *node)
{
    return node->bytes ? heap_find((uintptr_t)node->bytes)->size : 0;
}

static void move_bytes(struct node *node, size_t room)
{
    bool was_real = node->real && !node->bytes;
    node->bytes = kernel_resize(node->bytes, room);
    if (was_real)
        memcpy(node->bytes, node->real->bytes, MIN(node->size, room));
    node->is_changed = true;
}

int node_resize(struct node *node, size_t size)
{
    size_t room = room_of(node);
    if (size > (node->is_mapped ? room : MAX_FILE_SIZE))
        return (int)kernel_lacks(EFBIG, "makes a file of %zu bytes", size);
    kernel_change(node);
    if (!node->bytes || size > room)
        move_bytes(node, MAX(size, 2 * room + LEAST_ROOM));
    if (size < node->size)
        sparse_clear(node->bytes + size, MIN(node->size, room_of(node)) - size);
    node->size = size;
    node->modified = time_after(0);
    return 0;
}

/* A file that is mapped cannot move, so it gets room to grow in. */
char *node_map(struct node *node, size_t end)
{
    size_t room = memory_is_limited() ? LIMITED_MAPPING_ROOM : MAPPING_ROOM;
    kernel_change(node);
    if (!node->is_mapped && end <= MAX_LARGE_BLOCK)
        move_bytes(node, MAX(MAX(end, node->size), room));
    if (end > room_of(node))
        return NULL;
    node->is_mapped = heap_find((uintptr_t)node->bytes)->is_file = true;
    return node->bytes;
}

ino_t node_inode(const struct node *node)
{
    return node->real ? node->real->status.st_ino : ((uintptr_t)node - HEAP_BASE) / HEAP_ALIGNMENT;
}

void node_status(const struct node *node, struct stat *status)
{
    static struct stat usual;
    if (!usual.st_dev)
        usual = (struct stat){.st_dev = OVERLAY_DEVICE,
                              .st_uid = geteuid(),
                              .st_gid = getegid(),
                              .st_blksize = PAGE_BYTES};
    kernel_observe(node);
    *status = node->real ? node->real->status : usual;
    if (!node->is_changed)
        return;
    status->st_ino = node_inode(node);
    status->st_mode = node->mode;
    status->st_nlink = node->links + (node->links && S_ISDIR(node->mode));
    status->st_size = (off_t)node->size;
    status->st_blocks = (blkcnt_t)(align_up(node->size, PAGE_BYTES) / S_BLKSIZE);
    status->st_atim = status->st_mtim = status->st_ctim = timespec_of(node->modified);
}
