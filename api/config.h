/* How to build a subject and what its contract is: duet.json, with the command line on top. */
#ifndef DUET_API_CONFIG_H
#define DUET_API_CONFIG_H

#include "base/json.h"

enum { CONFIG_FORMAT = 1 };

/* A member of "arguments" or "weak", or a pair of "exclusive". */
struct rule {
    char *key;
    GPtrArray *values;
};

/* Paths are absolute, those in flags too, but for a header that is on the include path. */
struct config {
    GPtrArray *headers, *sources, *reference, *cflags, *libs, *packages;
    GPtrArray *only, *skip, *consumes;
    GPtrArray *arguments, *weak, *exclusive;    /* of struct rule */
    char *setup, *invariant, *compile_commands; /* may be NULL */
};

struct config *config_new(void);
void config_free(struct config *config);

bool config_load(struct config *config, const char *path, GError **error);

/* The two are each other's inverse. `origin` names the JSON in errors. NULL on error. */
struct config *config_from_json(const cJSON *json, const char *origin, GError **error);
cJSON *config_to_json(const struct config *config);

/* Adds a header, a source or a prebuilt library, by its suffix. */
bool config_add_file(struct config *config, const char *path, GError **error);

/* Appends compiler or linker flags, making the paths in them absolute. */
void config_add_flags(GPtrArray *to, const GPtrArray *flags, const char *directory);

#endif
