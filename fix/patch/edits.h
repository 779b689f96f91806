/* Changes to the text of a source, laid out as the lines around them are. */
#ifndef DUET_FIX_PATCH_EDITS_H
#define DUET_FIX_PATCH_EDITS_H

#include "fix/patch/source.h"

struct edits {
    const struct source *source;
    GArray *list;
    bool adds_lock;    /* they define a lock that the source has not */
    bool is_long_shot; /* as in struct proposal */
};

/* The caller hands the result to edits_finish. */
struct edits edits_start(const struct source *source);

/* Returns the number of bytes from the first edit to the last. */
unsigned edits_span(const struct edits *edits);

/* Frees the edits, and returns the new text, which the caller frees. Returns NULL if there is no
 * edit, or if two overlap. */
char *edits_finish(struct edits *edits);

/* Each "\n" in `text` becomes the file's own line end. */
void edits_replace(struct edits *edits, unsigned begin, unsigned end, const char *text);

/* Puts `before` and `after` on lines of their own around the statement, which becomes `text`. Any
 * of the three may be NULL. Each has one statement on a line. Braces are added if the statement
 * needs them. */
void edits_surround(struct edits *edits, const struct statement *statement, const char *before,
                    const char *text, const char *after);

/* Returns the text of an `if` statement and its first branch with another condition, as lines for
 * edits_surround. */
const char *edits_conditional(const struct source *source, const struct statement *choice,
                              const char *condition);

/* Removes the statement, with its line if it has that to itself. */
void edits_remove(struct edits *edits, const struct statement *statement);

/* Puts a declaration before the function and the comment above it. */
void edits_declare(struct edits *edits, const struct routine *routine, const char *text);

#endif
