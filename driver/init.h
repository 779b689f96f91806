/* Writes a starter duet.json. */
#ifndef DUET_DRIVER_INIT_H
#define DUET_DRIVER_INIT_H

#include "driver/search.h"

struct init_settings {
    const char *path;              /* of the file to write */
    const char *out;               /* the directory to build in */
    struct search_settings search; /* the seed and the budget are not used */
};

/* Writes the configuration, with comments: the lines that a short search proposes, and the
 * functions that cannot be called. Returns false on error. */
bool init_write_config(const struct config *config, const struct init_settings *settings,
                       GError **error);

#endif
