/* Judges a patch: it searches the code before the patch and after it, and compares the two. */
#ifndef DUET_FIX_VERIFY_H
#define DUET_FIX_VERIFY_H

#include "driver/driver.h"

struct verify_settings {
    const char *before;           /* a directory or a git revision */
    const struct finding *target; /* one that the patch must remove, or NULL for any */
    const char *out;              /* the directory of the last run */
    struct search_settings
        search; /* its time is for all the work, and its counts for each search */
};

struct verification {
    struct run *before;
    struct run *after;    /* a finding is `seen_before` if the old code has it */
    GPtrArray *gone;      /* the ids of the old findings that the patch is proven to remove */
    GPtrArray *unchanged; /* the ids of the new code's findings that the old has too, and no less */
    GPtrArray *unmasked;  /* those of them that another of its bugs had hidden */
    const char *unproven; /* why an old finding is not proven gone, or NULL */
    unsigned sequences;   /* the sequential tests that were compared */
    const char
        *objection; /* an interned clause on why the patch is not accepted, or NULL if it is */
};

/* `subject` is the code after the patch. Returns a result that the caller frees with verify_free,
 * or NULL on error. */
struct verification *verify_patch(struct subject *subject, const struct verify_settings *settings,
                                  GError **error);

/* The same for two builds whose logs are empty. It ignores `before` in the settings. */
struct verification *verify_builds(struct subject *before, struct subject *after,
                                   const struct verify_settings *settings, GError **error);
void verify_free(struct verification *verification);

#endif
