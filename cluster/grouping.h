/* Settles the cause of each failure of a run, among its suspects. */
#ifndef DUET_CLUSTER_GROUPING_H
#define DUET_CLUSTER_GROUPING_H

#include "cluster/suspects.h"

/* A failure with its suspects. */
struct blamed {
    const struct annotated_trace *trace;
    GArray *suspects;            /* of struct suspect */
    const struct suspect *cause; /* one of them */
    const char *key;             /* the interned name of the cause, from which its id is made */
    const char *released;        /* the type, if the cause is how threads release it, or NULL */
};

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define FOR_EACH_SUSPECT(suspect, blamed)                                                          \
    for (struct suspect *suspect = (struct suspect *)(blamed)->suspects->data;                     \
         suspect < (struct suspect *)(blamed)->suspects->data + (blamed)->suspects->len;           \
         suspect++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* Returns a struct blamed for each struct annotated_trace, in the same order. The caller frees the
 * array. Failures with the same key have one cause. */
GPtrArray *grouping_blame(const GPtrArray *traces, const struct discipline *discipline);

static inline bool blamed_is_lone_race(const struct blamed *blamed)
{
    return blamed->trace->raw->kind == KIND_DATA_RACE;
}

#endif
