/* Source: path_resolution(7). Permissions are not checked, since nothing real can change. */
#include "runner/os/path.h"

#include "runner/os/file.h"

#include <dirent.h>

enum { MAX_LINKS = 40 };

const char *path_inside(const char *path, const char *directory)
{
    size_t length = directory[1] ? strlen(directory) : 0;
    return strncmp(path, directory, length) == 0 && path[length] == '/' && path[length + 1]
               ? path + length + 1
               : NULL;
}

const char *path_working_directory(void)
{
    return kernel()->directory ? kernel()->directory : real_directory();
}

const char *path_of(const struct node *node)
{
    const struct name *name = kernel()->names;
    while (name && name->node != node)
        name = name->next;
    return name ? name->path : NULL;
}

/* Returns the link to the name, or to where it belongs. */
static struct name **link_to(const char *path)
{
    struct name **link = &kernel()->names;
    while (*link && strcmp((*link)->path, path) < 0)
        link = &(*link)->next;
    return link;
}

static struct name *name_at(const char *path)
{
    struct name *name = *link_to(path);
    return name && strcmp(name->path, path) == 0 ? name : NULL;
}

/* No real file shows through a directory that the subject has made or removed. */
static struct real_file *real_under(const char *path)
{
    for (const struct name *name = kernel()->names; name; name = name->next)
        if ((!name->node || !name->node->real) && path_inside(path, name->path))
            return NULL;
    return real_file_at(path);
}

static void look_up(struct place *place)
{
    const struct name *name = name_at(place->path);
    place->node = name ? name->node : NULL;
    place->real = name ? NULL : real_under(place->path);
    place->mode = place->node ? place->node->mode : place->real ? place->real->status.st_mode : 0;
}

static int start_at(int directory, const char *path, struct place *place)
{
    const char *start = "/";
    if (*path != '/' && directory == AT_FDCWD) {
        start = path_working_directory();
    } else if (*path != '/') {
        const struct file *file = descriptor_as(directory, &file_type);
        if (!file || (*path && !S_ISDIR(file->node->mode)))
            return (int)descriptor_error(directory, ENOTDIR);
        start = path_of(file->node);
        if (!start)
            return -ENOENT;
    }
    memcpy(place->path, start, strlen(start) + 1);
    look_up(place);
    return 0;
}

static void go_up(struct place *place)
{
    char *slash = strrchr(place->path, '/');
    slash[slash == place->path] = '\0';
}

static int step(struct place *place, const char *part, size_t length)
{
    size_t end = place->path[1] ? strlen(place->path) : 0;
    if (!S_ISDIR(place->mode))
        return place->mode ? -ENOTDIR : -ENOENT;
    if (length > NAME_MAX || end + length + 2 > sizeof place->path)
        return -ENAMETOOLONG;
    if (length == 2 && memcmp(part, "..", 2) == 0) {
        go_up(place);
    } else if (length != 1 || *part != '.') {
        place->path[end] = '/';
        *(char *)mempcpy(place->path + end + 1, part, length) = '\0';
    }
    look_up(place);
    return 0;
}

/* Writes the link's target and then `rest` to `pending`, and goes to where that starts. */
static int follow(struct place *place, const char *rest, char pending[PATH_MAX])
{
    int error = place->real ? real_file_load(place->real, place->path) : 0;
    const char *target = place->real ? place->real->bytes : node_content(place->node);
    size_t size = place->real ? place->real->size : place->node->size, left = strlen(rest) + 1;
    if (error || size + left > PATH_MAX)
        return error ? error : -ENAMETOOLONG;
    memmove(pending + size, rest, left);
    memcpy(pending, target, size);
    go_up(place);
    if (*pending == '/')
        place->path[1] = '\0';
    look_up(place);
    return 0;
}

int path_resolve(int directory, const char *path, int flags, struct place *place)
{
    char pending[PATH_MAX];
    if (!path)
        return -EFAULT;
    size_t size = strnlen(path, sizeof pending - 1) + 1;
    kernel_get(pending, path, size);
    if (pending[size - 1])
        return -ENAMETOOLONG;
    if (!*path && !(flags & AT_EMPTY_PATH))
        return -ENOENT;
    kernel_observe(OBJECT_NAMES);
    runtime.named_file = true;
    place->ends_in_slash = false;
    int error = start_at(directory, pending, place), links = 0;
    for (const char *rest = pending; !error && *(rest += strspn(rest, "/"));) {
        size_t length = strcspn(rest, "/");
        error = step(place, rest, length);
        rest += length;
        place->ends_in_slash = *rest;
        bool follows = flags & PATH_OWN_NAME ? rest[strspn(rest, "/")] != '\0'
                                             : *rest || !(flags & AT_SYMLINK_NOFOLLOW);
        if (!error && S_ISLNK(place->mode) && follows) {
            error = ++links > MAX_LINKS ? -ELOOP : follow(place, rest, pending);
            rest = pending;
        }
    }
    return error;
}

int path_find(int directory, const char *path, int flags, struct place *place)
{
    int error = path_resolve(directory, path, flags, place);
    if (error || !place->mode)
        return error ? error : -ENOENT;
    return place->ends_in_slash && !S_ISDIR(place->mode) ? -ENOTDIR : 0;
}

static void unlist(struct name **link)
{
    struct name *name = *link;
    *link = name->next;
    if (name->node) {
        name->node->links--;
        node_collect(name->node);
    }
    kernel_free(name);
}

static void list(const char *path, struct node *node)
{
    struct name **link = link_to(path);
    size_t size = strlen(path) + 1;
    struct name *name = kernel_allocate(sizeof *name + size);
    memcpy(name->path, path, size);
    name->node = node;
    name->next = *link;
    *link = name;
    if (node)
        node->links++;
    if (name->next && strcmp(name->next->path, path) == 0)
        unlist(&name->next);
}

int path_load(struct place *place)
{
    if (place->node)
        return 0;
    bool has_content = S_ISREG(place->mode) || S_ISDIR(place->mode) || S_ISLNK(place->mode);
    int error = has_content ? real_file_load(place->real, place->path) : 0;
    if (error)
        return error;
    kernel_change_unordered(OBJECT_NAMES);
    place->node = node_from_real(place->real);
    place->real = NULL;
    list(place->path, place->node);
    return 0;
}

void path_assign(const char *path, struct node *node)
{
    const struct name *old = name_at(path);
    kernel_change(OBJECT_NAMES);
    if (old && old->node) {
        kernel_change(old->node);
        old->node->is_changed = true;
    }
    if (node)
        node->is_changed = true;
    if (node || real_under(path))
        list(path, node);
    else if (old)
        unlist(link_to(path));
}

void path_move_contents(const char *from, const char *to)
{
    for (struct name *name = kernel()->names; name;) {
        char path[PATH_MAX];
        const char *rest = path_inside(name->path, from);
        if (!rest) {
            name = name->next;
            continue;
        }
        if (snprintf(path, sizeof path, "%s/%s", to, rest) >= (int)sizeof path)
            engine_unmodelled("makes a path of more than %d bytes", PATH_MAX);
        if (name->node)
            list(path, name->node);
        unlist(link_to(name->path));
        name = kernel()->names;
    }
}

void path_close_node(struct node *node)
{
    if (--node->opened || node->is_changed)
        node_collect(node);
    else
        unlist(link_to(path_of(node)));
}

static void list_real(const char *path, const struct real_file *real, entry_visitor visit,
                      void *context)
{
    for (size_t at = 0; at < real->size;) {
        const struct dirent64 *entry = (const struct dirent64 *)(real->bytes + at);
        char whole[PATH_MAX + sizeof entry->d_name];
        snprintf(whole, sizeof whole, "%s/%s", path[1] ? path : "", entry->d_name);
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0 && !name_at(whole))
            visit(context, entry->d_name, entry->d_ino, entry->d_type);
        at += entry->d_reclen;
    }
}

void path_list(const char *path, const struct node *directory, entry_visitor visit, void *context)
{
    kernel_observe(OBJECT_NAMES);
    if (directory->real)
        list_real(path, directory->real, visit, context);
    for (const struct name *name = kernel()->names; name; name = name->next) {
        const char *rest = path_inside(name->path, path);
        if (name->node && rest && !strchr(rest, '/'))
            visit(context, rest, node_inode(name->node), (unsigned char)IFTODT(name->node->mode));
    }
}
