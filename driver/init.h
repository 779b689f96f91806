/* Writes a starter duet.json. */
#ifndef DUET_DRIVER_INIT_H
#define DUET_DRIVER_INIT_H

#include "api/api.h"

/* Reads the API of `config`, and writes the configuration to `path` with comments on the functions
 * that cannot be called. Returns false on error. */
bool init_write_config(const struct config *config, const char *path, GError **error);

#endif
