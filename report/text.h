/* Wording that all forms of a report share. The caller frees none of the results. */
#ifndef DUET_REPORT_TEXT_H
#define DUET_REPORT_TEXT_H

#include "cluster/cluster.h"

#define DEFAULT_OUT "duet-out"

/* How duet was called to write a report. */
struct invocation {
    const char *command; /* as a shell would take it */
    const char *out;     /* the run's directory */
};

/* Returns text from the subject as valid UTF-8, with no control character but newline. */
const char *text_printable(const char *text);

/* Like text_printable, and also escapes the text for HTML and XML. */
const char *text_markup(const char *text);

const char *text_counted(uint64_t count, const char *noun); /* "2 clusters" */
const char *text_title(const struct finding *finding);      /* "wrong-result in ringq_pop" */
const char *text_status(const struct finding *finding);     /* "still there" */
const char *text_gap(const struct gap *gap);                /* "ringq_pop cannot be called" */
const char *text_call(const struct shown_call *call);       /* "ringq_size(q) -> 1" */

/* Returns a sentence on the finding's verdict, or "". */
const char *text_verdict(const struct finding *finding);

/* Returns the option that names the run's directory, after a space, or "" if `out` is NULL or the
 * default. */
const char *text_out_option(const char *out);

/* Returns one word for a shell, in quotes if it needs them. */
const char *text_quoted(const char *word);

#endif
