/* The results of `duet mutate`, in each form. All strings are interned. */
#ifndef DUET_REPORT_MUTANTS_H
#define DUET_REPORT_MUTANTS_H

#include "cluster/cluster.h"
#include "model/mutation.h"

enum { MUTANTS_FORMAT = 1 };

enum mutant_state { MUTANT_KILLED, MUTANT_SURVIVED, MUTANT_UNREACHED };

/* One mutation of one line of source, or of one instruction of prebuilt code. */
struct mutant {
    enum mutation mutation;
    struct location location; /* in prebuilt code, the line is an offset in the library */
    bool has_source;
    GArray *places; /* of struct mutation_place: those that were reached */

    enum mutant_state state;
    const char *barrier; /* of one that is unreached: the branch that tests stop at, or NULL */
    bool hidden;         /* it survived, but changed how a test fails that fails anyway */
    bool cut_short;      /* it survived a search whose worker died or had to be ended */
    struct first_failure first; /* of a survivor, the whole search */
    const char *test;           /* this and the kind are set if it was killed */
    enum kind kind;
};

/* Returns the static name of the operator, such as "skip-lock". */
const char *mutation_name(enum mutation mutation);

/* Returns false if no operator has the name. */
bool mutation_parse(const char *name, enum mutation *mutation);

void mutant_free(void *mutant);

/* Returns an interned text that only this mutation of this place has. */
const char *mutant_key(const struct mutant *mutant);

/* Sorts an array of struct mutant by place. */
void mutants_sort(GPtrArray *mutants);

/* Returns an interned text such as "ringq.c:52 in ringq_pop". */
const char *mutant_place_text(struct location location, bool has_source);

/* Returns an interned text such as "skip-lock at ringq.c:52 in ringq_pop". */
const char *mutant_title(const struct mutant *mutant);

/* The mutants that one search was for, sorted by place. */
struct mutant_results {
    GPtrArray *mutants;
    uint64_t seed;
    uint32_t shard, shards;
};

/* The caller frees these texts. */
char *mutants_text(const struct mutant_results *results);
char *mutants_json(const struct mutant_results *results);
char *mutants_html(const struct mutant_results *results);

/* Reads what mutants_json has written. The caller unrefs the mutants, which are NULL on error. */
struct mutant_results mutants_load(const char *path, GError **error);

#endif
