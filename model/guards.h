/* What sequential runs show about the locks and atomics that guard each class of object. A set of
 * places has a bit for each 4-byte offset in a heap block, modulo 64. */
#ifndef DUET_MODEL_GUARDS_H
#define DUET_MODEL_GUARDS_H

#include "model/api.h"
#include "model/event.h"
#include "model/schedule.h"

struct class_guards {
    bool used;              /* a search has watched calls on such an object */
    bool locked;            /* one took a lock on the heap, or used the object under a static one */
    uint64_t own_atomics;   /* the places in the object that atomics touch */
    uint64_t other_atomics; /* the same in other heap blocks */
    uint64_t counts;        /* the places in the object that hold its reference count */
    uint32_t failures;      /* of tests that shared such an object while it seemed unguarded */
    bool harmed;            /* one of them was more than a data race */
};

struct guards {
    uint64_t counts; /* those of all classes */
    struct class_guards classes[API_MAX_CLASSES];
};

/* Whether an event at this place in the code can be no guard. In prebuilt code, the loads and
 * stores that have been seen to race are logged as atomic ones, although they may well be plain. */
static inline bool guards_is_data(enum event_kind kind, code_address code)
{
    return event_is_plain(kind) ||
           ((kind == EVENT_LOAD || kind == EVENT_STORE) && code_module(code));
}

/* Whether some lock, or an atomic that is no reference count, has guarded an object of the class.
 */
static inline bool guards_seen(const struct guards *guards, uint32_t index)
{
    const struct class_guards *class = &guards->classes[index];
    return class->locked || (class->own_atomics & ~class->counts) ||
           (class->other_atomics & ~guards->counts);
}

#endif
