#include "compile/cache.h"

#include "base/hash.h"
#include "compile/paths.h"

#include <glib/gstdio.h>
#include <inttypes.h>
#include <string.h>

static uint64_t hash_text(uint64_t hash, const char *text)
{
    return hash_bytes(hash, text, strlen(text));
}

static uint64_t hash_command(const GPtrArray *command)
{
    uint64_t hash = 0;
    FOR_EACH (const char, word, command)
        hash = hash_text(hash, word);
    return hash;
}

static uint64_t hash_program(uint64_t hash, const char *name)
{
    g_autofree char *path = g_find_program_in_path(name);
    GStatBuf status;
    if (!path || g_stat(path, &status) != 0)
        return hash;
    hash = hash_bytes(hash, &status.st_size, sizeof status.st_size);
    return hash_bytes(hash, &status.st_mtim, sizeof status.st_mtim);
}

char *cache_stem(const char *directory, const GPtrArray *command)
{
    return g_strdup_printf("%s/%016" PRIx64, directory, hash_command(command));
}

/* The assembler reads the files that .incbin and .include name, and a plugin may read any. Both the
 * compiler and duet may be rebuilt under the same version. The working directory is in the debug
 * information. */
char *cache_key(const GPtrArray *command, const GString *text, const char *log)
{
    if (strstr(text->str, ".incbin") || strstr(text->str, ".include ") ||
        strstr(text->str, ".include\\") || strstr(log, "-fplugin=") ||
        strstr(log, "-fpass-plugin="))
        return NULL;
    g_autofree char *here = g_get_current_dir();
    uint64_t hash = hash_bytes(hash_command(command), text->str, text->len);
    hash = hash_text(hash_text(hash, log), here);
    hash = hash_program(hash_program(hash, list_at(command, 0)), "/proc/self/exe");
    return g_strdup_printf("%016" PRIx64, hash);
}

bool cache_has(const char *stem, const char *key)
{
    g_autofree char *path = g_strconcat(stem, ".key", NULL),
                    *object = g_strconcat(stem, ".o", NULL);
    g_autofree char *stored = NULL;
    return key && g_file_get_contents(path, &stored, NULL, NULL) && g_str_equal(stored, key) &&
           g_file_test(object, G_FILE_TEST_EXISTS);
}

bool cache_set(const char *stem, const char *key, GError **error)
{
    g_autofree char *path = g_strconcat(stem, ".key", NULL);
    return paths_write(path, key ? key : "", key ? strlen(key) : 0, error);
}
