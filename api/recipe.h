/* The flags of each file, from the configuration, pkg-config and compile_commands.json. */
#ifndef DUET_API_RECIPE_H
#define DUET_API_RECIPE_H

#include "api/config.h"

struct unit {
    char *source;
    GPtrArray *flags;
};

struct recipe {
    GPtrArray *headers;      /* absolute */
    GPtrArray *header_flags; /* ends by including the headers */
    GPtrArray *units;        /* of struct unit */
    GPtrArray *libs;
    bool assumes_libc;
};

/* NULL on error. */
struct recipe *recipe_make(const struct config *config, GError **error);
void recipe_free(struct recipe *recipe);

/* For headers that count on their includer to have included libc's. False when that is assumed
 * already. */
bool recipe_assume_standard_headers(struct recipe *recipe);

#endif
