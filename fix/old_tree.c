#include "fix/old_tree.h"

/* Returns the directory of the unpacked revision that corresponds to the working directory, or NULL
 * on error. */
static char *unpack_revision(const char *revision, const char *directory, GError **error)
{
    static const char script[] =
        "set -e; tree=$(git rev-parse --verify --end-of-options \"$1^{tree}\")\n"
        "rm -rf \"$2\"; mkdir \"$2\"; prefix=$(git rev-parse --show-prefix)\n"
        "git -C \"$(git rev-parse --show-toplevel)\" archive \"$tree\" | tar -x -C \"$2\"\n"
        "printf %s \"$2/$prefix\"";
    g_autofree char *target = g_build_filename(directory, "revision", NULL), *errors = NULL,
                    *root = NULL;
    const char *words[] = {"sh", "-c", script, "sh", revision, target, NULL};
    int status;
    if (!g_spawn_sync(NULL, (char **)words, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &root, &errors,
                      &status, error))
        return NULL;
    if (!status)
        return g_steal_pointer(&root);
    refuse(error, "--before: %s is no directory, and git cannot unpack it: %s", revision,
           g_strchomp(errors));
    return NULL;
}

/* Moves the paths below the working directory to `root`, and returns how many it moved. A file that
 * the old tree lacks, like a generated config.h, is taken from the new tree. */
static unsigned move_paths(GPtrArray *words, const char *root)
{
    g_autofree char *here = g_get_current_dir();
    g_autoptr(GPtrArray) fallbacks = list_new();
    unsigned moved = 0;
    for (unsigned i = 0; i < words->len; i++) {
        const char *word = list_at(words, i), *path = strchr(word, '/');
        if (!path || !g_str_has_prefix(path, here) ||
            (path[strlen(here)] && path[strlen(here)] != '/'))
            continue;
        g_autofree char *old = g_build_filename(root, path + strlen(here), NULL);
        if (!g_file_test(old, G_FILE_TEST_EXISTS))
            continue;
        if (g_str_has_prefix(word, "-I"))
            list_add(fallbacks, intern_printf("-idirafter%s", path));
        char *changed = g_strdup_printf("%.*s%s", (int)(path - word), word, old);
        g_free(words->pdata[i]);
        words->pdata[i] = changed;
        moved++;
    }
    list_add_all(words, fallbacks);
    return moved;
}

struct config *old_tree_config(const struct subject *subject, const char *before, GError **error)
{
    g_autofree char *root = g_file_test(before, G_FILE_TEST_IS_DIR)
                                ? g_canonicalize_filename(before, NULL)
                                : unpack_revision(before, subject->directory, error);
    g_autoptr(cJSON) json = config_to_json(subject->config);
    struct config *config = root ? config_from_json(json, "the configuration", error) : NULL;
    if (!config)
        return NULL;
    move_paths(config->cflags, root);
    if (config->compile_commands)
        refuse(error, "compile commands name the new files. Give verify the sources and flags.");
    else if (!(move_paths(config->headers, root) + move_paths(config->sources, root) +
               move_paths(config->libs, root)))
        refuse(error, "--before: %s has none of the subject's files, at the same relative paths",
               before);
    if (!*error)
        return config;
    config_free(config);
    return NULL;
}
