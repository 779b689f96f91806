/* How a source takes and releases its locks, and where it holds them. */
#ifndef DUET_FIX_PATCH_LOCKS_H
#define DUET_FIX_PATCH_LOCKS_H

#include "fix/patch/edits.h"
#include "fix/patch/evidence.h"

enum lock_role { ROLE_OTHER, ROLE_TAKES, ROLE_GIVES };

/* The two statements for one lock, as one function would write them. The strings are interned. */
struct lock_pair {
    const char *take, *give;
    const char *arguments;  /* of `take` */
    const char *definition; /* for a lock that the patch adds; otherwise NULL */
};

struct locking {
    struct source *source;
    const struct evidence *evidence;
    const GPtrArray *files; /* a struct locking for each file that the failure involves */
    GHashTable *roles;      /* the enum lock_role of each statement that has one */
};

/* A call has a role if it was seen to do only the one, or if its name says so. The result takes
 * over `source`, and the caller frees it with locking_free. */
struct locking *locking_find(struct source *source, const struct evidence *evidence,
                             const GPtrArray *files);
void locking_free(void *locking);

enum lock_role locking_role(const struct locking *locking, const struct statement *statement);

/* Returns the `if` that follows a lock or unlock and handles its failure, or NULL. */
const struct statement *locking_check(const struct locking *locking, const struct statement *call);

/* Removes a lock or unlock, with what handles its failure. */
void locking_remove(const struct locking *locking, struct edits *edits,
                    const struct statement *call);

/* As locking_role, but ROLE_OTHER for any other lock than this one. */
enum lock_role locking_role_for(const struct locking *locking, const struct statement *statement,
                                const struct lock_pair *pair);

/* Returns the function's own locks, as an array of struct lock_pair that the caller frees. With
 * `borrows`, it adds those of other functions, in any of the files, in terms of this one's
 * variables. */
GPtrArray *locking_pairs(const struct locking *locking, const struct routine *routine,
                         bool borrows);

enum holding { HOLDING_UNREACHED, HOLDING_FREE, HOLDING_HELD };

/* Whether a function has a lock at each statement, if it has not on entry. Where paths disagree,
 * the lock counts as held. */
struct holdings {
    GHashTable *before, *after; /* enum holding, by statement */
};

/* The caller frees the result with holdings_clear. */
struct holdings holdings_find(const struct locking *locking, const struct routine *routine,
                              const struct lock_pair *pair);
void holdings_clear(struct holdings *holdings);

static inline enum holding holdings_at(GHashTable *table, const struct statement *statement)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(table, statement));
}

/* Returns the statement that a jump goes to or leaves, or NULL for a return. */
const struct statement *jump_target(const struct source *source, const struct statement *jump);

#endif
