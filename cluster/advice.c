/* A region that runs atomically rules out each schedule with a preemption inside it. So the regions
 * are a hitting set of the failing schedules, grown by how many each step removes. */
#include "cluster/advice.h"

#include "cluster/story.h"

#include <inttypes.h>

enum { MAX_CONSULTED = 4 };

/* A region that would close one preemption of a schedule. */
struct gap {
    struct region region;
    unsigned story, depth;
};

static unsigned size_of(const struct region *region)
{
    return region->last_line - region->first.line + 1;
}

static bool holds(const struct region *outer, const struct region *inner)
{
    return outer->first.function == inner->first.function &&
           outer->first.line <= inner->first.line && inner->last_line <= outer->last_line;
}

static struct region span(struct region a, const struct region *b)
{
    a.first.line = MIN(a.first.line, b->first.line);
    a.last_line = MAX(a.last_line, b->last_line);
    a.lock = a.lock ? a.lock : b->lock;
    return a;
}

static const char *guard_of(const GPtrArray *stories, const struct told_event *access)
{
    FOR_EACH (const struct story, story, stories) {
        for (int i = 0; i < story_length(story); i++) {
            int take = story->annotations[i].holder;
            if (take != NO_EVENT && story_event(story, i)->event.address == access->event.address)
                return story_name(story, story_event(story, take)).shown;
        }
    }
    return NULL;
}

static bool is_bare(const struct story *story, int index)
{
    return story->annotations[index].holder == NO_EVENT &&
           story->annotations[index].action == LOCK_NONE;
}

/* One gap for each call that has both events, from the outermost inwards. If others call a function
 * with a lock held, it is the caller that lacks the lock. */
static void add_gaps(GArray *gaps, const GPtrArray *stories, GHashTable *helpers, unsigned number,
                     int from, int to)
{
    const struct story *story = stories->pdata[number];
    struct frame a[MAX_FRAMES], b[MAX_FRAMES];
    unsigned depth = MIN(story_frames(story, story_moment(story, story_event(story, from)), a),
                         story_frames(story, story_moment(story, story_event(story, to)), b));
    const char *lock = NULL;
    for (int at = to; at >= from && !lock; at = story->annotations[at].previous)
        lock = story->annotations[at].action == LOCK_NONE
                   ? guard_of(stories, story_event(story, at))
                   : story_name(story, story_event(story, at)).shown;
    for (unsigned level = 0; level < depth && (!level || a[level - 1].pc == b[level - 1].pc);
         level++) {
        struct location first = debuginfo_locate(story->debuginfo, a[level].pc);
        struct location last = debuginfo_locate(story->debuginfo, b[level].pc);
        struct gap gap = {
            span((struct region){first, first.line, lock}, &(struct region){last, last.line, NULL}),
            number, level};
        if (level && is_bare(story, from) && is_bare(story, to) &&
            g_hash_table_contains(helpers, first.function))
            return;
        if (first.line && first.function == last.function)
            g_array_append_val(gaps, gap);
    }
}

/* A thread that is preempted under a lock is as atomic as it can be. Then the gap is in the one
 * that meanwhile touches its data without that lock. */
static bool add_intrusion(GArray *gaps, const GPtrArray *stories, GHashTable *helpers,
                          unsigned number, int pause, int resume)
{
    const struct story *story = stories->pdata[number];
    int take = resume < story_length(story) ? story->annotations[resume].holder : NO_EVENT;
    int first = NO_EVENT, last = NO_EVENT;
    for (int i = pause + 1; take != NO_EVENT && i < resume; i++) {
        const struct told_event *event = story_event(story, i);
        if (story_is_data(story, i) && event->moment >= 0 &&
            !story_holds(story, i, story_event(story, take)->event.address) &&
            (first == NO_EVENT || story_event(story, first)->call == event->call)) {
            first = first == NO_EVENT ? i : first;
            last = i;
        }
    }
    if (first != NO_EVENT)
        add_gaps(gaps, stories, helpers, number, first, last);
    return first != NO_EVENT;
}

/* A wait cannot be made atomic: the thread that would end it could not run. */
static void find_gaps(GArray *gaps, const GPtrArray *stories, GHashTable *helpers, unsigned number)
{
    const struct story *story = stories->pdata[number];
    for (int pause = 0; pause < story_length(story); pause++) {
        const struct told_event *event = story_event(story, pause);
        int resume = pause + 1;
        if (!event->pauses)
            continue;
        while (resume < story_length(story) &&
               story_event(story, resume)->event.thread != event->event.thread)
            resume++;
        if (resume < story_length(story) && story_event(story, resume)->call == event->call &&
            story_event(story, resume)->event.kind != EVENT_TAKE &&
            !add_intrusion(gaps, stories, helpers, number, pause, resume))
            add_gaps(gaps, stories, helpers, number, pause, resume);
    }
}

static unsigned count_removed(const GArray *gaps, const GArray *regions)
{
    unsigned count = 0, last = UINT_MAX;
    for (const struct gap *gap = (struct gap *)gaps->data;
         gap < (struct gap *)gaps->data + gaps->len; gap++) {
        for (unsigned i = 0; i < regions->len && last != gap->story; i++) {
            if (holds(&g_array_index(regions, struct region, i), &gap->region)) {
                last = gap->story;
                count++;
            }
        }
    }
    return count;
}

/* A function has one region, which grows. */
static GArray *with_gap(GArray *regions, const struct gap *gap)
{
    GArray *more = g_array_copy(regions);
    for (unsigned i = 0; i < more->len; i++) {
        struct region *region = &g_array_index(more, struct region, i);
        if (region->first.function == gap->region.first.function) {
            *region = span(*region, &gap->region);
            return more;
        }
    }
    return g_array_append_val(more, gap->region);
}

/* The most schedules removed; then the innermost function; then the fewest lines. */
static bool grow(struct advice *advice, const GArray *gaps)
{
    const struct gap *best = NULL;
    unsigned most = advice->removed;
    for (const struct gap *gap = (struct gap *)gaps->data;
         gap < (struct gap *)gaps->data + gaps->len; gap++) {
        g_autoptr(GArray) tried = with_gap(advice->regions, gap);
        unsigned removed = count_removed(gaps, tried);
        bool tighter =
            best && (gap->depth != best->depth ? gap->depth > best->depth
                                               : size_of(&gap->region) < size_of(&best->region));
        if (removed > most || (removed == most && tighter)) {
            best = gap;
            most = removed;
        }
    }
    if (!best)
        return false;
    g_autoptr(GArray) before = advice->regions;
    advice->regions = with_gap(before, best);
    advice->removed = most;
    return true;
}

static void drop_needless(struct advice *advice, const GArray *gaps)
{
    for (unsigned i = advice->regions->len; i-- > 0;) {
        g_autoptr(GArray) fewer = g_array_remove_index(g_array_copy(advice->regions), i);
        if (count_removed(gaps, fewer) == advice->removed)
            g_array_remove_index(advice->regions, i);
    }
}

struct advice advice_find_regions(const struct board *board, struct debuginfo *debuginfo)
{
    g_autoptr(GPtrArray) stories = story_list(board, debuginfo);
    g_autoptr(GArray) gaps = g_array_new(false, false, sizeof(struct gap));
    if (stories->len > 1)
        g_ptr_array_remove_index(stories, 0); /* the search has found the first one again */
    struct advice advice = {g_array_new(false, false, sizeof(struct region)), stories->len, 0};
    g_autoptr(GHashTable) helpers = g_hash_table_new(NULL, NULL);
    for (unsigned i = 0; i < MIN(stories->len, MAX_CONSULTED); i++)
        cause_note_helpers(stories->pdata[i], helpers);
    for (unsigned i = 0; i < stories->len; i++)
        find_gaps(gaps, stories, helpers, i);
    while (grow(&advice, gaps))
        continue;
    drop_needless(&advice, gaps);
    return advice;
}

GPtrArray *advice_tell_repair(const struct board *board, struct debuginfo *debuginfo)
{
    GPtrArray *sentences = list_new();
    struct story *story = story_new(debuginfo, &board->api, board->witnesses);
    for (uint32_t i = 0; story && i < MIN(board->repair.count, MAX_PATCHES); i++) {
        const struct patch *patch = &board->repair.patches[i];
        if (patch->event >= story->narrative->event_count)
            continue;
        const struct told_event *event = story_event(story, (int)patch->event);
        struct place_name name = story_name(story, event);
        struct location location = story_locate(story, event);
        list_add(sentences,
                 intern_printf("%s is %s; %s would be valid",
                               name.shown ? name.shown
                                          : intern_printf("what %s writes", location.function),
                               steps_value(event, name, patch->before),
                               steps_value(event, name, patch->after)));
    }
    g_clear_pointer(&story, story_free);
    return sentences;
}
