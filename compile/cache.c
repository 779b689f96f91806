#include "compile/cache.h"

#include "base/file.h"
#include "base/hash.h"

#include <glib/gstdio.h>
#include <inttypes.h>
#include <string.h>

/* Returns a hash of the files that the compiler says it read, or NULL if that is not known. */
static char *fingerprint(const char *stem)
{
    g_autofree char *path = g_strconcat(stem, ".d", NULL), *rule = NULL;
    g_auto(GStrv) files = NULL;
    if (!g_file_get_contents(path, &rule, NULL, NULL) ||
        !g_shell_parse_argv(rule, NULL, &files, NULL))
        return NULL;
    uint64_t hash = 0;
    for (char **file = files + 1; *file; file++) {
        g_autoptr(GMappedFile) mapped = g_mapped_file_new(*file, false, NULL);
        if (!mapped)
            return NULL;
        hash =
            hash_bytes(hash, g_mapped_file_get_contents(mapped), g_mapped_file_get_length(mapped));
    }
    return g_strdup_printf("%016" PRIx64, hash);
}

bool cache_is_fresh(const char *stem)
{
    g_autofree char *stamp_path = g_strconcat(stem, ".stamp", NULL),
                    *object = g_strconcat(stem, ".o", NULL);
    g_autofree char *stamp = NULL, *current = fingerprint(stem);
    return current && g_file_get_contents(stamp_path, &stamp, NULL, NULL) &&
           strcmp(stamp, current) == 0 && g_file_test(object, G_FILE_TEST_EXISTS);
}

void cache_invalidate(const char *stem)
{
    g_autofree char *stamp_path = g_strconcat(stem, ".stamp", NULL);
    g_unlink(stamp_path);
}

void cache_record(const char *stem)
{
    g_autofree char *stamp_path = g_strconcat(stem, ".stamp", NULL), *current = fingerprint(stem);
    if (current)
        file_write(stamp_path, current, NULL);
}
