/* Names a possible cause by a function and a piece of data. Both come from the code that lacks the
 * protection, so that neither the other thread nor the schedule changes them. */
#ifndef DUET_CLUSTER_SUSPECTS_H
#define DUET_CLUSTER_SUSPECTS_H

#include "cluster/windows.h"

/* A possible cause of a failure. The function, the field and `stale` identify it. */
struct suspect {
    const char *function, *field;
    bool stale; /* it is a missing order, and not a window */
    struct location location;
    int opens, closes; /* the events that show it; they may be the same, or NO_EVENT */

    /* If the field is only the first that some code touches, `code` identifies that code, the
     * events from `first` to `last` are its run, and `field_line` is where it starts. Another path
     * through it may start with another field. Otherwise `code` is NULL. */
    const char *code;
    int first, last;
    unsigned field_line;
    bool is_gap; /* that code is a critical section, which ends too soon */

    enum window_kind strength; /* as for a window of this kind */
    unsigned depth;            /* of the function in the call path */
    bool aside;                /* a further rule adds it; see cause.c */
    bool common;               /* the calls of other functions may fail through it too */
};

/* The suspects of one trace so far, the likeliest first. */
struct suspects {
    const struct annotated_trace *trace;
    const struct discipline *discipline;
    const GArray *windows;     /* of struct window */
    GArray *list;              /* of struct suspect */
    enum window_kind strength; /* that of those which are added next */
};

/* Adds the suspect unless the list has it. */
void suspects_add(struct suspects *suspects, struct suspect suspect);

/* Marks all so far as suspects through which other functions may fail too. */
void suspects_mark_common(const struct suspects *suspects);

/* Suspects the function at this depth of a path, for the data that `data` accesses. */
void suspects_add_frame(struct suspects *suspects, const struct call_path *path, unsigned depth,
                        const struct traced_event *data, int event);

/* Suspects the stretch in which an access lacks its protection. */
void suspects_add_access(struct suspects *suspects, int index);

/* Suspects the function that loads a pointer, and does not keep its target alive until its use. */
void suspects_add_pointee(struct suspects *suspects, int load, int use);

/* Suspects the function whose compare-and-swap cannot tell that the value has changed and changed
 * back since the load. All its callers suffer that alike. */
void suspects_add_update(struct suspects *suspects, int load, int update);

/* Suspects the function that has an atomic operation or a fence whose order is too weak. */
void suspects_add_ordering(struct suspects *suspects, int index);

/* Suspects the function in which a call is not atomic from one event to a later one. */
void suspects_add_span(struct suspects *suspects, int opens, int closes);

/* Returns the depth of the innermost function that is running all the way between two events of a
 * call. It is 0 when that is not known. */
unsigned suspects_spanning_depth(const struct annotated_trace *trace, int from, int to);

#endif
