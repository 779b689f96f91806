/* What sequential runs show about the locks and atomics that guard each class of object. A set of
 * places has a bit for each 4-byte offset in a heap block, modulo 64. */
#ifndef DUET_MODEL_GUARDS_H
#define DUET_MODEL_GUARDS_H

#include "model/api.h"
#include "model/event.h"
#include "model/schedule.h"

/* Those of the tests that some missing guard explains. */
struct guard_failures {
    uint32_t count;
    bool harmed; /* one of them was more than a data race */
};

/* What calls have done while they worked on an object. */
struct guard_use {
    bool locked;            /* one took a lock on the heap, or used the object under a static one */
    uint64_t own_atomics;   /* the places in the object that atomics touch */
    uint64_t other_atomics; /* the same in other heap blocks */
};

struct class_guards {
    bool used;         /* a search has made calls on such an object */
    bool watched;      /* and on one that was there before the call, where it can see every guard */
    bool knows_thread; /* a constructor has stored the identity of its thread */
    bool changed;      /* an operation on one has written to the heap while it held no mutex */
    struct guard_use use;
    uint64_t counts; /* the places in the object that hold its reference count */
    /* Of the functions that take it first: those that change it with no guard, setters aside, and
     * those that have a guard. */
    uint32_t bare_functions, guarded_functions;
    bool has_no_guard; /* one of them writes its block, and none uses a lock or such an atomic */
    struct guard_failures
        failures; /* of tests that shared such an object while it seemed unguarded */
};

/* These are about the function's first object. */
struct function_guards {
    struct guard_use use;
    bool has_own_lock;   /* the lock was in the object, or was a spin lock around it */
    bool has_other_lock; /* it was elsewhere on the heap, or was a static mutex around the object */
    bool writes_unlocked;           /* it has written to the heap while it held no mutex */
    bool writes_object;             /* and one such write was to the object's own block */
    struct guard_failures failures; /* of a setter with no guard: those of its pairs */
};

struct guards {
    uint64_t counts; /* those of all classes */
    struct class_guards classes[API_MAX_CLASSES];
    struct function_guards functions[API_MAX_FUNCTIONS];
};

/* Whether an event at this place in the code can be no guard. In prebuilt code, the loads and
 * stores that have been seen to race are logged as atomic ones, although they may well be plain. */
static inline bool guards_is_data(enum event_kind kind, code_address code)
{
    return event_is_plain(kind) ||
           ((kind == EVENT_LOAD || kind == EVENT_STORE) && code_module(code));
}

/* Whether the use has an atomic that is no reference count. `class` may be NO_CLASS. */
static inline bool guards_have_atomic(const struct guards *guards, const struct guard_use *use,
                                      int class)
{
    return class != NO_CLASS && ((use->own_atomics & ~guards->classes[class].counts) ||
                                 (use->other_atomics & ~guards->counts));
}

/* Whether some lock or such an atomic has guarded an object of the class. One in a call that takes
 * the object later, or takes a constant one, may be for something else. An atomic reference count
 * is all the guard that an immutable object needs. */
static inline bool guards_seen(const struct guards *guards, uint32_t index)
{
    const struct class_guards *class = &guards->classes[index];
    return !class->has_no_guard && (class->use.locked || (class->counts && !class->changed) ||
                                    guards_have_atomic(guards, &class->use, (int)index));
}

/* The same for the calls of one function. */
static inline bool guards_seen_in(const struct guards *guards, const struct api *api,
                                  uint32_t function)
{
    const struct guard_use *use = &guards->functions[function].use;
    return use->locked ||
           guards_have_atomic(guards, use, api_first_class(api, &api->functions[function]));
}

/* Whether so many functions change the class with no guard that it cannot be meant for sharing. The
 * few guards are then for something else, such as a thread pool or a cache. */
static inline bool guards_are_exceptions(const struct guards *guards, uint32_t index)
{
    enum { MIN_BARE = 4, BARE_FOR_EACH_GUARDED = 2 };
    const struct class_guards *class = &guards->classes[index];
    return class->bare_functions >= MIN_BARE &&
           class->bare_functions >= BARE_FOR_EACH_GUARDED * class->guarded_functions;
}

static inline bool guards_protect(const struct guards *guards, uint32_t index)
{
    return guards_seen(guards, index) && !guards_are_exceptions(guards, index);
}

#endif
