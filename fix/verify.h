/* Judges a patch: it searches the code before the patch and after it, and compares the two. */
#ifndef DUET_FIX_VERIFY_H
#define DUET_FIX_VERIFY_H

#include "driver/driver.h"

struct verify_settings {
    const char *before;            /* a directory or a git revision */
    struct search_settings search; /* for each of the two searches */
};

struct verification {
    struct run *before;
    struct run *after;    /* a finding is `seen_before` if the old code has it */
    GPtrArray *unchecked; /* the ids of the old findings whose tests could not be run again */
    unsigned sequences;   /* the sequential tests that were compared */
    enum status status;   /* clean if the patch is accepted */
};

/* `subject` is the code after the patch. Returns a result that the caller frees with verify_free,
 * or NULL on error. */
struct verification *verify_patch(struct subject *subject, const struct verify_settings *settings,
                                  GError **error);
void verify_free(struct verification *verification);

#endif
