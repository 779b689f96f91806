/* Patches that may remove a finding. None has been tried. */
#ifndef DUET_FIX_PATCH_PROPOSAL_H
#define DUET_FIX_PATCH_PROPOSAL_H

#include "fix/patch/edits.h"
#include "fix/patch/locks.h"

struct proposal {
    const char *path;    /* of the one file that it changes */
    const char *summary; /* an interned clause, as in "hold the lock across lines 3 to 5 of pop" */
    bool adds_lock;
    bool is_long_shot; /* it misses part of what must be atomic, or changes more than is blamed */
    unsigned span;     /* see edits_span */
    char *text;        /* the whole of the new file */
};

/* What each kind of repair works with, for one file. */
struct proposer {
    const struct source *source;
    const struct evidence *evidence;
    const struct locking *locking;
    GPtrArray *routines;  /* those that the evidence names, in its order */
    unsigned blamed;      /* how many of them it blames */
    GPtrArray *proposals; /* to add to */
};

/* Finishes the edits, and adds a proposal unless they are void or another has the same text. */
G_GNUC_PRINTF(3, 4)
void proposal_add(const struct proposer *proposer, struct edits *edits, const char *format, ...);

/* The kinds of repair, each in the file of its name. */
void propose_sections(const struct proposer *proposer);
void propose_rewrites(const struct proposer *proposer);
void propose_orders(const struct proposer *proposer);

/* Returns every proposal for the files that the evidence names below the working directory, as an
 * array that the caller frees. */
GPtrArray *proposals_make(const struct evidence *evidence, const struct recipe *recipe);

#endif
