/* Works out the flags of each file, from the configuration, pkg-config and compile_commands.json.
 */
#ifndef DUET_COMPILE_RECIPE_H
#define DUET_COMPILE_RECIPE_H

#include "api/api.h"

/* A translation unit. */
struct unit {
    char *source; /* absolute */
    GPtrArray *flags;
};

struct recipe {
    struct header_set headers;
    GPtrArray *units; /* of struct unit */
    GPtrArray *libs;  /* linker flags and paths of libraries */
};

/* Returns a recipe that shares nothing with `config`, or NULL on error. The caller frees it with
 * recipe_free. */
struct recipe *recipe_make(const struct config *config, GError **error);
void recipe_free(struct recipe *recipe);

#endif
