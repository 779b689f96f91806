/* A changed source is compiled alone. A changed header takes a whole tree, since a source looks for
 * a header in its own directory first. That tree has a link to each file that is beside a source,
 * and the one changed file in place of its link. */
#include "fix/patched_tree.h"

#include "base/file.h"

#include <ftw.h>
#include <stdio.h>
#include <unistd.h>

enum { OPEN_DIRECTORIES = 16 };

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    return remove(path);
}

static void link_neighbours(const char *root, const char *file, GPtrArray *done)
{
    g_autofree char *directory = g_path_get_dirname(file);
    const char *relative = root_relative(directory);
    if (!relative || list_has(done, directory))
        return;
    list_add(done, directory);
    g_mkdir_with_parents(intern_printf("%s/%s", root, relative), 0777);
    g_autoptr(GDir) listing = g_dir_open(directory, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *original = g_build_filename(directory, name, NULL);
        g_autofree char *link = g_build_filename(root, relative, name, NULL);
        if (g_file_test(original, G_FILE_TEST_IS_REGULAR) && symlink(original, link) != 0)
            g_debug("cannot link %s", link);
    }
}

static void link_tree(const struct recipe *recipe, const char *root, const char *changed)
{
    g_autoptr(GPtrArray) done = list_new();
    link_neighbours(root, changed, done);
    FOR_EACH (const struct unit, unit, recipe->units)
        link_neighbours(root, unit->source, done);
    FOR_EACH (const char, header, recipe->headers.paths)
        link_neighbours(root, header, done);
}

struct subject *patched_tree_open(const struct subject *subject, const char *path, const char *text,
                                  GError **error)
{
    g_autofree char *root = g_build_filename(subject->directory, "patched", NULL);
    g_autofree char *original = g_canonicalize_filename(path, NULL),
                    *changed = g_build_filename(root, path, NULL);
    /* The last patch may have changed another file. */
    nftw(root, remove_entry, OPEN_DIRECTORIES, FTW_DEPTH | FTW_PHYS);
    bool is_source = recipe_unit(subject->recipe, original);
    if (is_source) {
        g_autofree char *directory = g_path_get_dirname(changed);
        g_mkdir_with_parents(directory, 0777);
    } else {
        link_tree(subject->recipe, root, original);
    }
    if (!file_write(changed, text, error))
        return NULL;
    struct subject *patched = is_source ? subject_open_changed(subject, original, changed, error)
                                        : subject_open_copy(subject, root, error);
    if (patched)
        patched->memory = subject->memory;
    return patched;
}

char *patched_tree_diff(const struct subject *subject, const char *path, const char *text,
                        GError **error)
{
    g_autofree char *changed = g_build_filename(subject->directory, "proposal", NULL);
    const char *words[] = {"diff",    "-u",
                           "--label", intern_printf("a/%s%s", path, strchr(path, ' ') ? "\t" : ""),
                           "--label", intern_printf("b/%s%s", path, strchr(path, ' ') ? "\t" : ""),
                           "--",      path,
                           changed,   NULL};
    char *diff = NULL;
    if (file_write(changed, text, error))
        g_spawn_sync(NULL, (char **)words, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &diff, NULL, NULL,
                     error);
    return diff;
}
