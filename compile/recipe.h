/* Works out the flags of each file, from the configuration, pkg-config and compile_commands.json.
 */
#ifndef DUET_COMPILE_RECIPE_H
#define DUET_COMPILE_RECIPE_H

#include "compile/unit.h"

struct recipe {
    struct header_set headers;
    /* Of struct unit. build_finish removes those that the API does not need, and puts the ones
     * among them that the user named in `unused`. */
    GPtrArray *units, *unused;
    /* Linker flags and paths of libraries. build_finish adds the runtimes that the units need. */
    GPtrArray *libs;
    /* The arguments of the program of `duet test`, its name first. NULL for a library. */
    GPtrArray *command;
    unsigned
        moved_files; /* the headers, sources and libraries that recipe_make_at took from its root */
};

/* Returns a recipe that shares nothing with `config`, or NULL on error. The caller frees it with
 * recipe_free. */
struct recipe *recipe_make(const struct config *config, GError **error);

/* Does the same for another copy of the working directory, such as the tree before a patch. `root`
 * is the absolute path of that copy; NULL stands for the working directory.
 *
 * Every path under the working directory that also exists under `root` is taken from there:
 * headers, sources, libraries, response files, and the paths in flags, those of compile commands
 * included. What the copy lacks, such as a generated config.h, comes from the working directory. A
 * source that it lacks is linked only if nothing else defines what is needed. If `moved_files` is
 * 0, `root` is no copy of the subject. */
struct recipe *recipe_make_at(const struct config *config, const char *root, GError **error);

/* Takes the file `replacement` for the source at the absolute `path`, and trusts the objects that
 * `built`, a finished recipe of the same configuration, has for the others. */
void recipe_replace_source(struct recipe *recipe, const struct recipe *built, const char *path,
                           const char *replacement);

/* Returns the unit whose source is at the absolute `path`, or NULL. */
struct unit *recipe_unit(const struct recipe *recipe, const char *path);

void recipe_free(struct recipe *recipe);

#endif
