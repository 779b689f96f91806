#include "base/file.h"

#include <glib/gstdio.h>
#include <string.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

enum { MAX_FILE_SIZE = 64 << 20 };

bool file_fits(const char *path, GError **error)
{
    GStatBuf status;
    return g_stat(path, &status) != 0 || status.st_size <= MAX_FILE_SIZE ||
           refuse(error, "%s is larger than the limit of %d MiB", path, MAX_FILE_SIZE >> 20);
}

char *file_read(const char *path, GError **error)
{
    g_autofree char *text = NULL;
    size_t size;
    if (!file_fits(path, error) || !g_file_get_contents(path, &text, &size, error))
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

bool file_write(const char *path, const char *text, GError **error)
{
    return g_file_set_contents_full(
        path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING, 0666,
        error);
}
