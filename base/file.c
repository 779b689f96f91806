#include "base/file.h"

#include <glib/gstdio.h>
#include <string.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

enum { MAX_LINKS = 40 };

static bool fits(const char *path, size_t limit, GError **error)
{
    GStatBuf status;
    return g_stat(path, &status) != 0 || (size_t)status.st_size <= limit ||
           refuse(error, "%s is larger than the limit of %zu MiB", path, limit >> 20);
}

bool file_fits(const char *path, GError **error)
{
    return fits(path, MAX_FILE_SIZE, error);
}

char *file_read(const char *path, GError **error)
{
    return file_read_up_to(path, MAX_FILE_SIZE, error);
}

char *file_read_up_to(const char *path, size_t limit, GError **error)
{
    g_autofree char *text = NULL;
    size_t size;
    if (!fits(path, limit, error) || !g_file_get_contents(path, &text, &size, error))
        return NULL;
    if (strlen(text) != size) {
        refuse(error, NOT_UTF8, path);
        return NULL;
    }
    char *to = text;
    const char *from =
        text + (g_str_has_prefix(text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0);
    for (; *from; from++)
        if (*from != '\r' || from[1] != '\n')
            *to++ = (char)(*from == '\r' ? '\n' : *from);
    *to = '\0';
    return g_steal_pointer(&text);
}

GStrv file_read_lines(const char *path, GError **error)
{
    g_autofree char *text = file_read(path, error);
    return text ? g_strsplit(text, "\n", 0) : NULL;
}

char *file_follow_links(const char *path)
{
    char *followed = g_strdup(path);
    for (unsigned i = 0; i < MAX_LINKS; i++) {
        g_autofree char *target = g_file_read_link(followed, NULL);
        if (!target)
            break;
        g_autofree char *directory = g_path_get_dirname(followed);
        g_free(followed);
        followed = g_path_is_absolute(target) ? g_strdup(target)
                                              : g_build_filename(directory, target, NULL);
    }
    return followed;
}

bool file_write(const char *path, const char *text, GError **error)
{
    return g_file_set_contents_full(
        path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING, 0666,
        error);
}
