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

struct subject *old_tree_open(const struct subject *subject, const char *before, GError **error)
{
    g_autofree char *found = g_file_test(before, G_FILE_TEST_IS_DIR)
                                 ? g_strdup(before)
                                 : unpack_revision(before, subject->directory, error);
    if (!found)
        return NULL;
    g_autofree char *root = g_canonicalize_filename(found, NULL);
    struct subject *old = subject_open_copy(subject, root, error);
    g_prefix_error(error, "--before: ");
    return old;
}
