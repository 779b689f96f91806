/* The configuration says how to build a subject and what its contract is. It comes from duet.json,
 * and the command line adds to it. */
#ifndef DUET_API_CONFIG_H
#define DUET_API_CONFIG_H

#include "base/json.h"

enum { CONFIG_FORMAT = 1 };

/* A member of "arguments", "weak", "roles" or "accept", or a pair of "exclusive". */
struct rule {
    char *key;
    GPtrArray *values;
};

/* Every path is absolute, also inside a flag. The exception is a header that is to be found on the
 * include path. */
struct config {
    GPtrArray *headers, *sources, *reference, *cflags, *libs, *packages;
    GPtrArray *only, *skip, *consumes, *unshared, *alone;
    GPtrArray *arguments, *weak, *exclusive, *roles; /* of struct rule */
    GPtrArray *accept;                               /* of struct rule: gaps, by kind */
    GPtrArray *program, *program_arguments;          /* the sources and arguments of `duet test` */
    char *setup, *invariant, *compile_commands;      /* may be NULL */
};

/* Returns an empty configuration, which the caller frees with config_free. */
struct config *config_new(void);
void config_free(struct config *config);

/* Adds what the file at `path` says to `config`. Paths in the file are relative to the file. */
bool config_load(struct config *config, const char *path, GError **error);

/* Reads back what config_to_json wrote. `origin` names the JSON in errors. Returns a configuration
 * that the caller frees, or NULL on error. */
struct config *config_from_json(const cJSON *json, const char *origin, GError **error);

/* Returns the configuration in the format of duet.json. The caller deletes it. */
cJSON *config_to_json(const struct config *config);

/* Adds a header, a source or a prebuilt library; the suffix of `path` says which. Fails if the file
 * is none of these or cannot be read. */
bool config_add_file(struct config *config, const char *path, GError **error);

/* Makes `sources` the program of `duet test`, with these arguments. Fails if there is no source, or
 * one cannot be read. */
bool config_set_program(struct config *config, const GPtrArray *sources, const GPtrArray *arguments,
                        GError **error);

/* Appends copies of compiler or linker flags to `to`. Relative paths in them are resolved against
 * `directory`, or against the working directory if that is NULL. */
void config_add_flags(GPtrArray *to, const GPtrArray *flags, const char *directory);

#endif
