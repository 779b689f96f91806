/* Finds the smallest of the proposed patches that is proven to remove a finding. */
#ifndef DUET_FIX_MEND_H
#define DUET_FIX_MEND_H

#include "fix/verify.h"

struct mending {
    char *diff;          /* the caller frees it; NULL if no patch is proven */
    const char *summary; /* a clause on what the patch does, or else on why there is none */
};

/* `settings` are those of each verification; `before` is ignored. The result is empty on error. */
struct mending mend_finding(const struct stored_finding *stored,
                            const struct verify_settings *settings, GError **error);

#endif
