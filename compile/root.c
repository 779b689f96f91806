#include "compile/root.h"

#include <stdlib.h>
#include <string.h>

static const char *below(const char *directory, const char *path)
{
    size_t length = g_str_equal(directory, "/") ? 0 : strlen(directory);
    bool inside = strncmp(path, directory, length) == 0 && (!path[length] || path[length] == '/');
    return inside ? path + length : NULL;
}

/* The shell may have come here through a symbolic link, where a build system records real paths. */
const char *root_relative(const char *path)
{
    g_autofree char *here = g_get_current_dir(), *real = realpath(here, NULL);
    const char *rest = below(here, path);
    return rest || !real ? rest : below(real, path);
}

const char *root_path(const char *root, const char *path)
{
    const char *rest = root ? root_relative(path) : NULL;
    g_autofree char *moved = rest ? g_build_filename(root, rest, NULL) : NULL;
    return g_intern_string(moved && g_file_test(moved, G_FILE_TEST_EXISTS) ? moved : path);
}

unsigned root_move_flags(const char *root, GPtrArray *flags)
{
    static const char *const searches[] = {"-isystem", "-iquote", "-idirafter", NULL};
    g_autoptr(GPtrArray) originals = list_new();
    unsigned count = 0;
    for (unsigned i = 0; i < flags->len; i++) {
        char *word = flags->pdata[i];
        const char *path = strchr(word, '/'), *moved = path ? root_path(root, path) : NULL;
        if (!path || g_str_equal(moved, path))
            continue;
        if (path == word && i && g_strv_contains(searches, list_at(flags, i - 1))) {
            bool quoted = g_str_equal(list_at(flags, i - 1), "-iquote");
            list_add(originals, quoted ? "-idirafter" : list_at(flags, i - 1));
            list_add(originals, word);
        } else if (g_str_has_prefix(word, "-I") || g_str_has_prefix(word, "-L")) {
            list_add(originals, word);
        }
        flags->pdata[i] = g_strdup_printf("%.*s%s", (int)(path - word), word, moved);
        g_free(word);
        count++;
    }
    list_add_all(flags, originals);
    return count;
}
