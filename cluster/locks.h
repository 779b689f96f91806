/* What protects the accesses of a trace, and how the subject uses its locks as a whole. A stretch
 * is the part of a call between two operations on locks. */
#ifndef DUET_CLUSTER_LOCKS_H
#define DUET_CLUSTER_LOCKS_H

#include "cluster/annotated_trace.h"

/* What the traces of a run show together. The keys are interned names, and the tables that are no
 * sets give a list of the names of locks. */
struct discipline {
    GHashTable *guarded;  /* fields that change, with the locks under which they are accessed */
    GHashTable *owners;   /* functions that hold a whole critical section, with its locks */
    GHashTable *files;    /* the files of those functions, with the same */
    GHashTable *wrappers; /* functions that take a lock for their caller */
    GHashTable *inner;    /* locks that some static function holds for a whole critical section */
    GHashTable *called;   /* functions that are called with a lock held */
    GHashTable *helpers;  /* those that cannot take it again, with the types that they then use */
    GHashTable *depths;   /* locks, with the greatest depth of a function that holds a section */
};

/* Learns from an array of struct annotated_trace, and marks in them as borrowed the critical
 * sections of functions that others call under another lock. The caller frees the result. */
struct discipline *discipline_learn(const GPtrArray *traces);
void discipline_free(struct discipline *discipline);

/* Whether the event's field is known to be accessed under the lock on which `operation` works. */
bool discipline_guards(const struct discipline *discipline, const struct annotated_trace *trace,
                       int operation, int index);

/* Whether the function is known to take a lock that guards the event's field, or any lock if
 * nothing is known of the field. */
bool discipline_locks_for(const struct discipline *discipline, const struct annotated_trace *trace,
                          const char *function, int index);

/* Whether some function in the file is known to take a lock that guards the event's field. */
bool discipline_locks_in(const struct discipline *discipline, const struct annotated_trace *trace,
                         const char *file, int index);

/* Whether the event's field is guarded, and only by locks that no static function is seen to take.
 */
bool discipline_locks_outside(const struct discipline *discipline,
                              const struct annotated_trace *trace, int index);

/* Returns the greatest depth at which a function takes a lock that guards the event's field. */
unsigned discipline_deepest(const struct discipline *discipline,
                            const struct annotated_trace *trace, int index);

/* Whether the function relies on its caller to hold the lock for the event's data. */
bool discipline_is_helper(const struct discipline *discipline, const struct annotated_trace *trace,
                          const char *function, int index);

/* The events of a stretch are those of one call from `first` to `last`. */
struct stretch {
    int first, last;
    int start, end; /* the operations on locks around it, or NO_EVENT at an end of the call */
    int holder;     /* as in the annotations of those events that are in no borrowed section */
};

/* Returns the stretch that has the event. An operation on a lock ends the stretch before it. */
struct stretch locks_stretch(const struct annotated_trace *trace, int index);

/* Returns the stretch's next event after `at` that is in no borrowed section, or NO_EVENT. */
int locks_next(const struct annotated_trace *trace, struct stretch stretch, int at);

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define FOR_EACH_IN_STRETCH(at, trace, stretch)                                                    \
    for (int at = locks_next(trace, stretch, NO_EVENT); at != NO_EVENT;                            \
         at = locks_next(trace, stretch, at))
/* NOLINTEND(bugprone-macro-parentheses) */

/* From the least protected to the most. */
enum protection {
    PROTECTION_NONE,
    PROTECTION_SHARED, /* an atomic operation, or a read under a read lock */
    PROTECTION_EXCLUSIVE,
};

enum protection locks_protection(const struct annotated_trace *trace, int index);

/* Whether the event is neither atomic nor an operation on a lock. */
bool locks_is_plain(const struct annotated_trace *trace, int index);

/* Whether the threads of two events hold one lock, and not both just for reading. */
bool locks_exclude(const struct annotated_trace *trace, int a, int b);

/* Whether two conflicting events race: one is plain, and no release and acquire lie between. */
bool locks_race(const struct annotated_trace *trace, int earlier, int later);

/* Whether a call holds one lock all the way from one event to a later one. */
bool locks_span(const struct annotated_trace *trace, int from, int to);

/* Returns the event with which a thread took the lock at this address and never gave it back, or
 * NO_EVENT. The address 0 stands for the lock that it took last. */
int locks_last_held(const struct annotated_trace *trace, unsigned thread, uint64_t lock);

#endif
