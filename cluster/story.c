#include "cluster/story.h"

#include <string.h>

/* An atomic that sets a word which the same thread later clears is a lock. */
static int find_custom_unlock(const struct story *story, int index)
{
    const struct told_event *take = story_event(story, index);
    if (take->event.kind != EVENT_UPDATE || !(take->event.flags & EVENT_ACQUIRES) ||
        take->event.value || take->after != 1)
        return NO_EVENT;
    for (int i = index + 1; i < story_length(story); i++) {
        const struct told_event *later = story_event(story, i);
        if (later->event.address != take->event.address || later->after == take->after)
            continue;
        bool own = later->event.thread == take->event.thread && later->call == take->call;
        return own && !later->after ? i : NO_EVENT;
    }
    return NO_EVENT;
}

static void find_lock_actions(const struct story *story)
{
    for (int i = 0; i < story_length(story); i++) {
        enum event_kind kind = story_event(story, i)->event.kind;
        struct annotation *annotation = &story->annotations[i];
        int unlock = find_custom_unlock(story, i);
        if (kind == EVENT_LOCK || unlock != NO_EVENT)
            annotation->action = LOCK_TAKES;
        else if (kind == EVENT_READ_LOCK)
            annotation->action = LOCK_SHARES;
        else if (kind == EVENT_UNLOCK || kind == EVENT_READ_UNLOCK)
            annotation->action = LOCK_GIVES;
        if (unlock != NO_EVENT)
            story->annotations[unlock].action = LOCK_GIVES;
    }
}

/* Whether the lock that `take` took is given back before `index`. */
static bool given_back(const struct story *story, int take, int index)
{
    for (int at = story->annotations[index].previous; at > take;
         at = story->annotations[at].previous)
        if (story->annotations[at].action == LOCK_GIVES &&
            story_event(story, at)->event.address == story_event(story, take)->event.address)
            return true;
    return false;
}

static void annotate(const struct story *story)
{
    int last[MAX_THREADS];
    memset(last, NO_EVENT, sizeof last);
    find_lock_actions(story);
    for (int i = 0; i < story_length(story); i++) {
        const struct told_event *event = story_event(story, i);
        struct annotation *annotation = &story->annotations[i];
        int previous = last[event->event.thread % MAX_THREADS];
        last[event->event.thread % MAX_THREADS] = i;
        annotation->previous =
            previous != NO_EVENT && story_event(story, previous)->call == event->call ? previous
                                                                                      : NO_EVENT;
        annotation->holder = NO_EVENT;
        if (annotation->previous == NO_EVENT)
            continue;
        enum lock_action before = story->annotations[previous].action;
        annotation->holder = before == LOCK_TAKES || before == LOCK_SHARES
                                 ? previous
                                 : story->annotations[previous].holder;
        while (before == LOCK_GIVES && annotation->holder != NO_EVENT &&
               given_back(story, annotation->holder, i))
            annotation->holder = story->annotations[annotation->holder].holder;
    }
}

struct story *story_new(struct debuginfo *debuginfo, const struct api *api,
                        const struct witness *witness)
{
    char error[REASON_SIZE];
    struct story *story = g_new(struct story, 1);
    *story = (struct story){debuginfo,
                            api,
                            witness,
                            &witness->narrative,
                            g_new(struct test, 1),
                            g_new0(struct annotation, witness->narrative.event_count + 1),
                            g_array_new(false, false, sizeof(struct suspect)),
                            false};
    if (!test_parse(api, witness->test, story->test, error)) {
        story_free(story);
        return NULL;
    }
    annotate(story);
    return story;
}

void story_free(void *data)
{
    struct story *story = data;
    g_free(story->test);
    g_free(story->annotations);
    g_array_unref(story->suspects);
    g_free(story);
}

GPtrArray *story_list(const struct board *board, struct debuginfo *debuginfo)
{
    GPtrArray *stories = g_ptr_array_new_with_free_func(story_free);
    for (const struct witness *witness = board->witnesses;
         witness < board->witnesses + board_witness_count(board); witness++) {
        bool confirmed = witness->state == WITNESS_CONFIRMED || witness->state == WITNESS_REFOUND;
        struct story *story = confirmed ? story_new(debuginfo, &board->api, witness) : NULL;
        if (story)
            g_ptr_array_add(stories, story);
    }
    return stories;
}

const struct moment *story_moment(const struct story *story, const struct told_event *event)
{
    return event->moment < 0 ? NULL : &story->narrative->moments[event->moment];
}

unsigned story_frames(const struct story *story, const struct moment *moment,
                      struct frame frames[MAX_FRAMES])
{
    unsigned count = 0;
    for (uint32_t i = moment ? moment->depth : 0; i-- > 0;) {
        const char *function = debuginfo_locate(story->debuginfo, moment->frames[i].pc).function;
        if (*function && !g_str_has_prefix(function, "duet_"))
            frames[count++] = moment->frames[i];
    }
    return count;
}

struct location story_locate(const struct story *story, const struct told_event *event)
{
    struct frame frames[MAX_FRAMES];
    unsigned count = story_frames(story, story_moment(story, event), frames);
    for (unsigned i = count; i-- > 0;)
        if (debuginfo_locate(story->debuginfo, frames[i].pc).line &&
            frames[i].cfa >= story_name(story, event).cfa)
            return debuginfo_locate(story->debuginfo, frames[i].pc);
    return debuginfo_locate(story->debuginfo, count ? frames[count - 1].pc : event->event.pc);
}

struct place_name story_name(const struct story *story, const struct told_event *event)
{
    const struct moment *moment = story_moment(story, event);
    const struct told_event *events = story->narrative->events;
    bool listed = event >= events && event < events + story_length(story);
    struct annotation unlisted = {0},
                      *annotation = listed ? &story->annotations[event - events] : &unlisted;
    if (!annotation->named && moment && !(event->event.address & TRACE_ABSTRACT))
        annotation->name = debuginfo_name(story->debuginfo, story->narrative, event, moment);
    annotation->named = true;
    return annotation->name;
}

bool story_holds(const struct story *story, int index, uint64_t lock)
{
    for (int take = story->annotations[index].holder; take != NO_EVENT;
         take = story->annotations[take].holder)
        if (story_event(story, take)->event.address == lock && !given_back(story, take, index))
            return true;
    return false;
}

const struct told_race *story_race(const struct story *story)
{
    const struct narrative *narrative = story->narrative;
    for (const struct told_race *race = narrative->races;
         race < narrative->races + narrative->race_count; race++)
        if (race_hint(narrative->events[race->earlier].event.pc,
                      narrative->events[race->later].event.pc) == story->witness->hint)
            return race;
    return narrative->race_count ? narrative->races : NULL;
}

const char *story_function(const struct story *story, int call)
{
    return g_intern_string(story->api->functions[test_concurrent(story->test)[call].function].name);
}
