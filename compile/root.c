#include "compile/root.h"

#include <string.h>

const char *root_path(const char *root, const char *path)
{
    g_autofree char *here = g_get_current_dir();
    size_t length = g_str_equal(here, "/") ? 0 : strlen(here);
    if (!root || strncmp(path, here, length) != 0 || (path[length] && path[length] != '/'))
        return g_intern_string(path);
    g_autofree char *moved = g_build_filename(root, path + length, NULL);
    return g_intern_string(g_file_test(moved, G_FILE_TEST_EXISTS) ? moved : path);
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
