#include "search/prospects.h"

#include "base/bits.h"
#include "base/memory.h"
#include "base/table.h"

enum { PLACES = 1 << 13, TESTS_PER_ROUND = 128 };

struct prospects {
    struct table conflicts; /* those that have been raced, by their places and the reason */
    struct place {
        uint8_t partners[PROSPECT_COUNT];
        uint32_t last_test;
    } places[PLACES];
};

struct prospects *prospects_new(void)
{
    struct prospects *prospects = memory_reserve(sizeof *prospects);
    prospects->conflicts.limit = 1 << 20;
    return prospects;
}

static struct place *place_of(const struct search *search, const struct probe *probe, unsigned word)
{
    return &search->prospects->places[footprint_place(&probe->footprint, word) % PLACES];
}

static struct word_set words_for(enum prospect prospect, const struct probe *probe)
{
    const struct call_footprint *footprint = &probe->footprint;
    bool waits = probe->end == CALL_END_BLOCKED;
    switch (prospect) {
    case PROSPECT_BARE:
        return footprint->bare;
    case PROSPECT_WAKES:
        return probe->mutates || waits ? footprint->written : (struct word_set){0};
    case PROSPECT_WINDOW:
        return footprint->has_window || waits ? footprint->data : (struct word_set){0};
    default:
        return footprint->data;
    }
}

struct word_set prospects_wanted(const struct search *search, enum prospect prospect,
                                 const struct probe *probe)
{
    static const uint8_t partners[PROSPECT_COUNT] = {
        [PROSPECT_BARE] = 4, [PROSPECT_WAKES] = 2, [PROSPECT_WINDOW] = 3, [PROSPECT_PLACE] = 1};
    uint64_t rounds =
        prospect == PROSPECT_PLACE ? 1 : 1 + search->statistics->tests / TESTS_PER_ROUND;
    uint64_t limit = MIN(partners[prospect] * rounds, UINT8_MAX);
    struct word_set words = words_for(prospect, probe), wanted = {0};
    FOR_EACH_WORD (word, words)
        word_set_put(&wanted, word, place_of(search, probe, word)->partners[prospect] < limit);
    return wanted;
}

static uint64_t key_of(enum prospect prospect, const struct probe *a, const struct probe *b)
{
    unsigned waits = (unsigned)(a->end == CALL_END_BLOCKED) + (b->end == CALL_END_BLOCKED);
    return hash_mix(footprint_conflict(&a->footprint, &b->footprint),
                    2 * waits + (prospect == PROSPECT_BARE));
}

struct word_set prospects_served(const struct search *search, enum prospect prospect,
                                 const struct probe *probe, const struct probe *partner,
                                 struct word_set wanted)
{
    const struct call_footprint *own = &probe->footprint, *other = &partner->footprint;
    struct word_set conflicts = footprint_conflicts(own, other, wanted), served = {0};
    if (prospect == PROSPECT_WAKES && partner->end != CALL_END_BLOCKED)
        return served;
    FOR_EACH_WORD (word, conflicts)
        word_set_put(
            &served, word,
            word_set_has(&other->data, word) &&
                (prospect != PROSPECT_BARE || !(own->uses[word].locks & other->uses[word].locks)));
    return word_set_is_empty(served) ||
                   table_get(&search->prospects->conflicts, key_of(prospect, probe, partner))
               ? (struct word_set){0}
               : served;
}

void prospects_note(struct search *search, enum prospect prospect, const struct probe *probe,
                    const struct probe *partner, struct word_set served)
{
    uint32_t test = (uint32_t)search->statistics->tests + 1;
    *table_at(&search->prospects->conflicts, key_of(prospect, probe, partner)) = 1;
    FOR_EACH_WORD (word, served) {
        struct place *place = place_of(search, probe, word);
        if (place->last_test != test)
            place->partners[prospect]++;
        place->last_test = test;
        place->partners[PROSPECT_PLACE] = 1;
    }
    FOR_EACH_WORD (word, served)
        place_of(search, partner, word)->partners[PROSPECT_PLACE] = 1;
}
