#include "compile/include_path.h"

#include "base/file.h"
#include "compile/paths.h"

#include <string.h>

static const char *const system_directories[] = {
    "/usr/local/include", "/usr/include/x86_64-linux-gnu", "/usr/include", NULL};

/* flags_sort joins -I to its directory, and gives the other options theirs as the next word. */
static void add_option(GPtrArray *directories, const GPtrArray *flags, const char *option)
{
    for (unsigned i = 0; i < flags->len; i++) {
        const char *flag = list_at(flags, i);
        if (g_str_equal(flag, option) && i + 1 < flags->len)
            list_add(directories, list_at(flags, ++i));
        else if (g_str_has_prefix(flag, option))
            list_add(directories, flag + strlen(option));
    }
}

static void add_variable(GPtrArray *directories, const char *name)
{
    g_auto(GStrv) parts = g_strsplit(g_getenv(name) ? g_getenv(name) : "", ":", 0);
    for (char **part = parts; *part; part++)
        g_ptr_array_add(directories, g_canonicalize_filename(*part, NULL));
}

/* Returns the directories that the compiler searches before the system's, in order. */
static GPtrArray *user_directories(const GPtrArray *flags)
{
    GPtrArray *directories = list_new();
    add_option(directories, flags, "-iquote");
    add_option(directories, flags, "-I");
    add_variable(directories, "CPATH");
    add_option(directories, flags, "-isystem");
    add_variable(directories, "C_INCLUDE_PATH");
    return directories;
}

char *include_path_find(const char *name, const GPtrArray *flags, GError **error)
{
    g_autoptr(GPtrArray) directories = user_directories(flags);
    for (const char *const *directory = system_directories; *directory; directory++)
        list_add(directories, *directory);
    add_option(directories, flags, "-idirafter");
    FOR_EACH (const char, directory, directories) {
        g_autofree char *path = g_canonicalize_filename(name, directory);
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
            return file_fits(path, error) ? g_steal_pointer(&path) : NULL;
    }
    refuse(error, "%s: No such file or directory, here or on the include path", name);
    return NULL;
}

static bool is_listed(const GPtrArray *directories, const char *directory)
{
    FOR_EACH (const char, other, directories)
        if (paths_same_file(other, directory))
            return true;
    return false;
}

/* Two versions of one header share most of their lines. A header of libc's that only has the same
 * name shares few. */
static bool is_version_of(const char *header, const char *installed)
{
    enum { SHORTEST_TELLING_LINE = 20 };
    g_autofree char *text = paths_same_file(header, installed) ? NULL : file_read(installed, NULL);
    g_auto(GStrv) lines = text ? file_read_lines(header, NULL) : NULL;
    unsigned count = 0, shared = 0;
    for (char **line = lines; line && *line; line++) {
        bool telling = strlen(*line) >= SHORTEST_TELLING_LINE && **line != '#';
        count += telling;
        shared += telling && strstr(text, *line);
    }
    return 2 * shared > count;
}

/* If the header ROOT/NAME has a copy that is installed as NAME, returns ROOT. NAME may have
 * directories. */
static const char *root_of_installed(const char *header)
{
    for (const char *slash = strchr(header + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        for (const char *const *directory = system_directories; *directory; directory++) {
            g_autofree char *installed = g_strconcat(*directory, slash, NULL);
            if (is_version_of(header, installed))
                return intern_printf("%.*s", (int)(slash - header), header);
        }
    }
    return NULL;
}

/* Every unit asks about the same headers. */
static const char *cached_root_of_installed(const char *header)
{
    static GData *roots;
    if (!g_datalist_get_data(&roots, header)) {
        const char *root = root_of_installed(header);
        g_datalist_set_data(&roots, header, (void *)(root ? root : ""));
    }
    return g_datalist_get_data(&roots, header);
}

/* A directory that is named again with -idirafter would move behind the system's. */
void include_path_add_last(GPtrArray *flags, const GPtrArray *files)
{
    g_autoptr(GPtrArray) listed = user_directories(flags);
    add_option(listed, flags, "-idirafter");
    FOR_EACH (const char, file, files) {
        g_autofree char *directory = g_path_get_dirname(file);
        if (is_listed(listed, directory))
            continue;
        list_add(flags, "-idirafter");
        list_add(flags, directory);
        list_add(listed, directory);
    }
}

void include_path_extend(GPtrArray *flags, const GPtrArray *headers)
{
    FOR_EACH (const char, header, headers) {
        const char *root = cached_root_of_installed(header);
        g_autoptr(GPtrArray) listed = user_directories(flags);
        if (*root && !is_listed(listed, root))
            g_ptr_array_add(flags, g_strconcat("-I", root, NULL));
    }
    include_path_add_last(flags, headers);
}
