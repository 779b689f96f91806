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
    bool hidden;                /* it survived, but changed how a test fails that fails anyway */
    bool cut_short;             /* it survived a search whose worker died or had to be ended */
    struct first_failure first; /* of a survivor, the whole search */
    const char *test;           /* this and the kind are set if it was killed */
    enum kind kind;
};

/* Returns the static name of the operator, such as "skip-lock". */
const char *mutation_name(enum mutation mutation);

/* Returns an interned text such as "skip-lock at ringq.c:52 in ringq_pop". */
const char *mutant_title(const struct mutant *mutant);

/* These take an array of struct mutant, sorted by place, and the seed of the search. The caller
 * frees the text. */
char *mutants_text(const GPtrArray *mutants, uint64_t seed);
char *mutants_json(const GPtrArray *mutants, uint64_t seed);
char *mutants_html(const GPtrArray *mutants, uint64_t seed);

#endif
