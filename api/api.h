/* From headers to the model of the API, and from that to the C that calls it. */
#ifndef DUET_API_API_H
#define DUET_API_API_H

#include "api/recipe.h"
#include "model/api.h"

/* What the driver knows of a function beyond the model. */
struct detail {
    bool is_static;
    bool is_inline;
    bool returns_nothing;
    bool single_threaded;   /* its name or comment says that only one thread may call it */
    char *types[MAX_ARITY]; /* as C spells them */
};

/* Fills in `api`, which is zeroed, and has the recipe assume libc's headers if that is needed.
 * Returns a detail for each function, or NULL on error. */
GPtrArray *api_read(const struct config *config, struct recipe *recipe, struct api *api,
                    GError **error);

/* The source of the stubs. The headers are included from the command line. */
char *api_stubs(const struct api *api, const GPtrArray *details);

bool api_is_pointer(const struct api *api, const struct type *type);

/* A C type that is passed as a scalar of this type is. */
const char *api_scalar_spelling(const struct type *type);

/* How a function will be called, in one line. */
char *api_describe(const struct api *api, uint32_t function);

#endif
