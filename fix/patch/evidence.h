/* What the failing executions of a test say about the lines of the subject. */
#ifndef DUET_FIX_PATCH_EVIDENCE_H
#define DUET_FIX_PATCH_EVIDENCE_H

#include "fix/explain.h"
#include "fix/patch/source.h"

/* What a line, or any function that it calls, was seen to do. */
enum line_deed { LINE_SHARES_DATA = 1, LINE_LOCKS = 2, LINE_UNLOCKS = 4, LINE_WAITS = 8 };

struct evidence {
    const struct finding *finding;
    const struct advice *advice;
    GHashTable *deeds;    /* a set of enum line_deed for each "file:line" */
    GPtrArray *functions; /* of struct location: one line of each that has any, the blamed first */
    unsigned blamed;      /* how many of them the finding or a region blames */
    GPtrArray
        *scratch; /* the names of the static variables that each call writes before it reads */
};

/* It borrows both arguments. The caller frees the result with evidence_clear. */
struct evidence evidence_gather(const struct finding *finding, const struct advice *advice);
void evidence_clear(struct evidence *evidence);

/* Returns the set of enum line_deed of all the statement's lines. */
unsigned evidence_deeds(const struct evidence *evidence, const struct source *source,
                        const struct statement *statement);

/* Returns the lines of the function that must be atomic, or NULL. */
const struct region *evidence_region(const struct evidence *evidence,
                                     const struct routine *routine);

#endif
