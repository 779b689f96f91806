/* Each failure has several suspects. The suspect that explains most failures becomes a finding and
 * takes them all, and so on with the rest. Lone races join last. */
#include "cluster/cluster.h"

#include "base/bits.h"
#include "cluster/story.h"

#include <string.h>

enum { ID_LENGTH = 6 };

struct tally_of_suspect {
    const struct suspect *suspect;
    unsigned score;
};

static const struct suspect *find_suspect(const struct story *story, const struct suspect *wanted)
{
    for (unsigned i = 0; i < story->suspects->len; i++) {
        const struct suspect *suspect = &g_array_index(story->suspects, struct suspect, i);
        if (suspect->function == wanted->function && suspect->field == wanted->field)
            return suspect;
    }
    return NULL;
}

static const char *key_of(const struct suspect *suspect)
{
    return intern_printf("%s %s", suspect->function, suspect->field);
}

static bool beats(const struct tally_of_suspect *a, const struct tally_of_suspect *b)
{
    if (a->score != b->score)
        return a->score > b->score;
    if (a->suspect->depth != b->suspect->depth)
        return a->suspect->depth < b->suspect->depth;
    return strcmp(key_of(a->suspect), key_of(b->suspect)) < 0;
}

static bool is_lone_race(const struct story *story)
{
    return story->narrative->kind == KIND_DATA_RACE;
}

/* Lone races vote only among themselves, or a harmless one could claim a bug. */
static struct suspect elect(const GPtrArray *stories)
{
    g_autoptr(GHashTable) tallies = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    struct tally_of_suspect *best = NULL;
    bool harmful = false;
    FOR_EACH (const struct story, story, stories)
        harmful |= !is_lone_race(story);
    FOR_EACH (const struct story, story, stories) {
        for (unsigned i = 0; i < story->suspects->len && !(harmful && is_lone_race(story)); i++) {
            const struct suspect *suspect = &g_array_index(story->suspects, struct suspect, i);
            struct tally_of_suspect *tally = g_hash_table_lookup(tallies, key_of(suspect));
            if (!tally) {
                tally = g_new0(struct tally_of_suspect, 1);
                tally->suspect = suspect;
                g_hash_table_insert(tallies, (void *)key_of(suspect), tally);
            }
            tally->score += suspect->weight;
            best = !best || beats(tally, best) ? tally : best;
        }
    }
    return best ? *best->suspect : (struct suspect){0};
}

/* The most harmful kind, told by the test that is easiest to read. */
static bool tells_better(const struct story *a, const struct story *b, const struct suspect *cause)
{
    const struct story *both[] = {a, b};
    uint64_t costs[2];
    for (unsigned i = 0; i < 2; i++) {
        const struct narrative *narrative = both[i]->narrative;
        uint64_t cost = (is_lone_race(both[i]) ? 2U : 0U) + (narrative->faults != 0);
        cost = cost << 4 | both[i]->test->concurrent;
        cost = cost << 4 | narrative->kind;
        cost = cost << 4 | (15 - find_suspect(both[i], cause)->weight);
        costs[i] = cost << 16 | (test_length(both[i]->test) + both[i]->test->observers +
                                 2 * MIN(narrative->preemptions, 16));
    }
    return costs[0] != costs[1] ? costs[0] < costs[1]
                                : strcmp(a->witness->test, b->witness->test) < 0;
}

static void count_story(struct finding *finding, const struct story *story)
{
    const struct witness *witness = story->witness;
    g_autoptr(GPtrArray) functions = list_new();
    for (int call = 0; call < (int)story->test->concurrent; call++)
        list_add(functions, story_function(story, call));
    list_sort(functions);
    finding_count(finding, functions, story->narrative->kind, MAX(witness->failures, 1),
                  MAX(witness->tests, 1));
    bool counts = !witness->stored && is_lone_race(story) == (finding->kind == KIND_DATA_RACE);
    if (counts && (!finding->first.executions ||
                   witness->first_cpu_seconds < finding->first.search_cpu_seconds))
        finding->first =
            (struct first_failure){witness->first_executions, witness->first_cpu_seconds};
}

/* The function that changes nothing and whose result is all that is wrong, or NULL. */
static const char *lone_reader(const struct story *story)
{
    const struct narrative *narrative = story->narrative;
    unsigned readers =
        narrative->readers & (is_lone_race(story) ? UINT_MAX : narrative->unexplained);
    if ((narrative->kind != KIND_WRONG_RESULT && !is_lone_race(story)) || !readers ||
        narrative->faults)
        return NULL;
    const struct function *reader =
        &story->api->functions[test_concurrent(story->test)[lowest_bit(readers)].function];
    return reader->role == ROLE_OPERATION ? g_intern_string(reader->name) : NULL;
}

static void offer_weak(struct finding *finding, const GPtrArray *members)
{
    const char *reader = lone_reader(members->pdata[0]);
    FOR_EACH (const struct story, story, members)
        if (lone_reader(story) != reader)
            return;
    if (reader)
        g_ptr_array_add(
            finding->explanation,
            g_strdup_printf("Only %s, which changes nothing, shows this. If it is meant to be "
                            "approximate, add to duet.json: \"weak\": {\"%s\": \"any\"}",
                            reader, reader));
}

const char *cluster_id(const char *cause, unsigned attempt)
{
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, cause, -1);
    return intern_printf("%.*s", ID_LENGTH, digest + attempt * ID_LENGTH);
}

static bool shares_race(const struct story *harmful, const struct story *lone)
{
    const struct narrative *narrative = harmful->narrative;
    for (const struct told_race *race = narrative->races;
         race < narrative->races + narrative->race_count; race++)
        if (race_hint(narrative->events[race->earlier].event.pc,
                      narrative->events[race->later].event.pc) == lone->witness->hint)
            return true;
    return false;
}

static bool names_local_static(const struct story *story, const struct suspect *cause)
{
    int event = find_suspect(story, cause)->event;
    return event != NO_EVENT && story_name(story, story_event(story, event)).scope;
}

struct grouping {
    struct run *run;
    const struct board *board;
    struct finding **homes;
};

static void make_finding(const struct grouping *grouping, GPtrArray *stories)
{
    struct suspect cause = elect(stories);
    g_autoptr(GPtrArray) members = g_ptr_array_new_with_free_func(story_free);
    const struct story *teller = NULL;
    for (unsigned i = stories->len; i-- > 0;) {
        if (!find_suspect(stories->pdata[i], &cause))
            continue;
        struct story *story = g_ptr_array_steal_index(stories, i);
        g_ptr_array_insert(members, 0, story);
        teller = !teller || tells_better(story, teller, &cause) ? story : teller;
    }
    g_assert(teller);
    for (unsigned i = stories->len; i-- > 0;) {
        bool shared = false;
        FOR_EACH (const struct story, member, members)
            shared |= !is_lone_race(member) && is_lone_race(stories->pdata[i]) && member->by_race &&
                      !names_local_static(member, &cause) && shares_race(member, stories->pdata[i]);
        if (shared)
            g_ptr_array_add(members, g_ptr_array_steal_index(stories, i));
    }
    struct finding *finding = finding_new();
    finding->id = cluster_id(key_of(&cause),
                             run_finding(grouping->run, cluster_id(key_of(&cause), 0)) != NULL);
    telling_fill(finding, teller, find_suspect(teller, &cause));
    offer_weak(finding, members);
    FOR_EACH (const struct story, story, members) {
        count_story(finding, story);
        if (grouping->homes)
            grouping->homes[story->witness - grouping->board->witnesses] = finding;
    }
    g_ptr_array_add(grouping->run->findings, finding);
}

void cluster_witnesses(struct run *run, const struct board *board, struct debuginfo *debuginfo,
                       struct finding **homes)
{
    g_autoptr(GPtrArray) stories = story_list(board, debuginfo);
    g_autoptr(GHashTable) helpers = g_hash_table_new(NULL, NULL);
    FOR_EACH (const struct story, story, stories)
        cause_note_helpers(story, helpers);
    FOR_EACH (struct story, story, stories)
        cause_find_suspects(story, helpers);
    while (stories->len)
        make_finding(&(struct grouping){run, board, homes}, stories);
}
