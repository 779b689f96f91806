#include "driver/saved.h"

#include "base/file.h"
#include "model/test_parse.h"

#include <stdlib.h>
#include <string.h>

#define HEADING "# duet tests, format "

enum { SAVED_FORMAT = 1 };

static bool read_file(GPtrArray *tests, const struct api *api, const char *path,
                      enum saved_kind kind, GError **error)
{
    g_auto(GStrv) lines = file_read_lines(path, error);
    g_autofree struct test *test = g_new(struct test, 1);
    char reason[MESSAGE_SIZE];
    for (unsigned i = 0; lines && lines[i]; i++) {
        const char *line = g_strstrip(lines[i]);
        if (g_str_has_prefix(line, HEADING) &&
            strtol(line + strlen(HEADING), NULL, 10) > SAVED_FORMAT)
            return refuse(error, "%s is from a later duet", path);
        if (!*line || *line == '#')
            continue;
        if (!(kind == SAVED_SEEDS ? test_parse_sequence : test_parse)(api, line, test, reason))
            return refuse(error, "%s:%u: %s", path, i + 1, reason);
        list_add(tests, line);
    }
    return lines;
}

GPtrArray *saved_read(const struct api *api, const char *path, enum saved_kind kind, GError **error)
{
    g_autoptr(GDir) directory = g_dir_open(path, 0, NULL);
    g_autoptr(GPtrArray) files = list_new(), tests = list_new();
    for (const char *name; directory && (name = g_dir_read_name(directory));)
        if (g_str_has_suffix(name, ".txt"))
            g_ptr_array_add(files, g_build_filename(path, name, NULL));
    if (!directory)
        list_add(files, path);
    list_sort(files);
    FOR_EACH (const char, file, files)
        if (!read_file(tests, api, file, kind, error))
            return NULL;
    if (tests->len)
        return g_steal_pointer(&tests);
    refuse(error, "there is no test in %s%s", path, directory ? "/*.txt" : "");
    return NULL;
}

bool saved_write(const char *path, const GPtrArray *tests, GError **error)
{
    g_auto(GStrv) old = file_read_lines(path, NULL);
    if (g_file_test(path, G_FILE_TEST_EXISTS) &&
        !(old && (!*old || g_str_has_prefix(*old, HEADING))))
        return refuse(error, "will not replace %s, which is not a file of duet's tests", path);
    g_autofree char *lines = list_join(tests, "\n"), *directory = g_path_get_dirname(path);
    g_autofree char *text = g_strdup_printf(HEADING "%d\n%s\n", SAVED_FORMAT, lines);
    g_mkdir_with_parents(directory, 0777);
    g_autofree char *target = file_follow_links(path);
    return file_write(target, text, error);
}
