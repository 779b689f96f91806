#include "api/clang_flags.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

static bool is_unspeakable(const char *path)
{
    return strpbrk(path, "\"\n\r") || strstr(path, "??");
}

/* Returns another path of the file or directory, with none of those characters. */
static const char *alias_of(const char *path)
{
    static GData *aliases;
    const char *alias = g_datalist_get_data(&aliases, path);
    if (alias)
        return alias;
    int descriptor = open(path, O_PATH | O_CLOEXEC);
    if (descriptor < 0)
        return path;
    alias = intern_printf("/proc/%d/fd/%d", getpid(), descriptor);
    g_datalist_set_data(&aliases, path, (void *)alias);
    return alias;
}

static void add_aliased(GPtrArray *flags, const char *option, const char *path)
{
    g_autofree char *directory = g_path_get_dirname(path), *name = g_path_get_basename(path);
    bool whole = is_unspeakable(name);
    const char *real = whole ? path : directory, *alias = alias_of(real);
    if (whole) {
        list_add(flags, "-iquote");
        list_add(flags, directory);
    }
    g_ptr_array_add(flags, g_strdup_printf("-fdebug-prefix-map=%s=%s", alias, real));
    list_add(flags, option);
    g_ptr_array_add(flags, g_build_filename(alias, whole ? NULL : name, NULL));
}

GPtrArray *clang_flags_adapt(const GPtrArray *flags)
{
    GPtrArray *adapted = list_new();
    for (unsigned i = 0; i < flags->len; i++) {
        const char *flag = list_at(flags, i);
        bool includes = g_str_equal(flag, "-include") || g_str_equal(flag, "-imacros");
        if (includes && i + 1 < flags->len && is_unspeakable(list_at(flags, i + 1)))
            add_aliased(adapted, flag, list_at(flags, ++i));
        else
            list_add(adapted, flag);
    }
    return adapted;
}
