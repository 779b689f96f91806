/* Runs a sequential test program, and saves its calls of the API as seeds. The program is the
 * maintainer's own, so it runs with no sandbox. */
#ifndef DUET_DRIVER_RECORDING_H
#define DUET_DRIVER_RECORDING_H

#include "driver/subject.h"

struct recording {
    bool program_failed; /* its calls until then are recorded */
    struct recorder_losses losses;
    unsigned calls, sequences;
    const char *path; /* of the file of seeds; interned */
};

/* Builds the list of `sources` with the subject, runs the program, and writes a file of seeds in
 * the directory `seeds`. Returns false on error. It fills in `recording` as far as it gets. */
bool recording_make(const struct subject *subject, const GPtrArray *sources, const char *seeds,
                    struct recording *recording, GError **error);

#endif
