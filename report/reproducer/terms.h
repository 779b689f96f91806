/* Reads the rows of model/outcome_rows.h as statements about a draft's variables. */
#ifndef DUET_REPORT_REPRODUCER_TERMS_H
#define DUET_REPORT_REPRODUCER_TERMS_H

#include "model/outcome_rows.h"
#include "report/reproducer/draft.h"

/* What a test asserts, from the least. A correct fix is more likely to change the later ones. */
enum term_level { TERM_VALUE, TERM_CALLBACKS, TERM_IDENTITY };

/* The strings are interned. */
struct term {
    const char *expression; /* what it is about */
    const char *condition;
    const char *number; /* the literal that the expression equals, if it is an integer, or NULL */
    enum term_level level;
};

struct row {
    enum row_tag tag;
    unsigned leaked, holding, has_threads, abandons;
    unsigned preceding[MAX_CONCURRENT];
    enum call_state states[MAX_CONCURRENT + MAX_OBSERVERS];
    GPtrArray *terms;
};

/* Returns a struct row for each line of `text`, in an array that the caller frees. The draft has
 * the names of all its calls. */
GPtrArray *terms_read_rows(const struct draft *draft, const char *text);

/* Returns the name of the variable that counts the callbacks of the test's call number `index`. */
const char *terms_callback_count(uint32_t index);

#endif
