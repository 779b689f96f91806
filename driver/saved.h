/* Files of tests in their text form, one on each line: seeds and suites. */
#ifndef DUET_DRIVER_SAVED_H
#define DUET_DRIVER_SAVED_H

#include "base/support.h"
#include "model/api.h"

enum saved_kind { SAVED_SEEDS, SAVED_SUITE };

/* Returns the tests in a file, or in the *.txt files of a directory, as a list that the caller
 * frees. Returns NULL with an error if there is none, or if one does not fit the API. */
GPtrArray *saved_read(const struct api *api, const char *path, enum saved_kind kind,
                      GError **error);

/* Writes a list of tests. Returns false on error. It refuses to replace a file that is not one of
 * tests. */
bool saved_write(const char *path, const GPtrArray *tests, GError **error);

#endif
