#include "compile/paths.h"

#include <glib/gstdio.h>
#include <sys/stat.h>

bool paths_same_file(const char *a, const char *b)
{
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

/* With this flag GLib does not truncate a file that exists. */
bool paths_write(const char *path, const void *bytes, size_t size, GError **error)
{
    g_unlink(path);
    return g_file_set_contents_full(path, bytes, (gssize)size, G_FILE_SET_CONTENTS_NONE, 0666,
                                    error);
}
