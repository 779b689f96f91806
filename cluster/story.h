/* A confirmed witness, with what the debug information and the locks add. Private to cluster/. */
#ifndef DUET_CLUSTER_STORY_H
#define DUET_CLUSTER_STORY_H

#include "cluster/debuginfo.h"

enum { NO_EVENT = -1 };

enum lock_action { LOCK_NONE, LOCK_TAKES, LOCK_SHARES, LOCK_GIVES };

/* What is known of an event beyond the narrative. */
struct annotation {
    enum lock_action action; /* a lock that the subject builds from atomics counts too */
    int holder;              /* the event that took the latest lock which the thread still has */
    int previous;            /* the thread's event before this, in the same call */
    bool named;
    struct place_name name;
};

/* Something that may be the cause of a failure. */
struct suspect {
    const char *function, *field;
    struct location location;
    int event;
    unsigned weight; /* how well the execution points to it */
    unsigned depth;  /* below the function that has the whole stretch */
};

struct story {
    struct debuginfo *debuginfo;
    const struct api *api;
    const struct witness *witness;
    const struct narrative *narrative;
    struct test *test;
    struct annotation *annotations;
    GArray *suspects;
    bool by_race; /* its races are what makes it fail */
};

/* NULL when the witness's test does not parse. */
struct story *story_new(struct debuginfo *debuginfo, const struct api *api,
                        const struct witness *witness);
void story_free(void *story);

/* Those of all confirmed witnesses. */
GPtrArray *story_list(const struct board *board, struct debuginfo *debuginfo);

static inline const struct told_event *story_event(const struct story *story, int index)
{
    return &story->narrative->events[index];
}

static inline int story_length(const struct story *story)
{
    return (int)story->narrative->event_count;
}

static inline enum call_state story_call_state(const struct story *story, int call)
{
    return call == NO_CALL ? CALL_NOT_STARTED
                           : story->narrative->states[(int)story->test->prefix + call];
}

/* Whether the event accesses shared memory, and is no operation on a lock. */
static inline bool story_is_data(const struct story *story, int index)
{
    const struct told_event *event = story_event(story, index);
    return event->shared && event->event.kind < EVENT_LOCK &&
           story->annotations[index].action == LOCK_NONE;
}

/* NULL when the worker took none. */
const struct moment *story_moment(const struct story *story, const struct told_event *event);

/* The frames in the subject, outermost first. Returns how many. */
unsigned story_frames(const struct story *story, const struct moment *moment,
                      struct frame frames[MAX_FRAMES]);

/* The innermost place that has a line, or else a name. A function that only gets a pointer to the
 * field, like an atomic load of a library's own, is passed over. */
struct location story_locate(const struct story *story, const struct told_event *event);

struct place_name story_name(const struct story *story, const struct told_event *event);

/* Whether the event's thread has the lock at that address. */
bool story_holds(const struct story *story, int index, uint64_t lock);

/* The race that a witness of a lone race stands for, or the first. NULL when there is none. */
const struct told_race *story_race(const struct story *story);

const char *story_function(const struct story *story, int call);

/* cause.c. `helpers` is the set of functions that some story enters with a lock held. */
void cause_note_helpers(const struct story *story, GHashTable *helpers);
void cause_find_suspects(struct story *story, GHashTable *helpers);

/* telling.c and steps.c: the finding as a person reads it */
void telling_fill(struct finding *finding, const struct story *story, const struct suspect *cause);
void steps_fill(struct finding *finding, const struct story *story, const struct suspect *cause);
const char *steps_thread_name(unsigned thread);
const char *steps_value(const struct told_event *event, struct place_name name, uint64_t value);

#endif
