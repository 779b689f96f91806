#include "search/footprint.h"

#include "base/bits.h"
#include "base/memory.h"
#include "base/table.h"
#include "runner/runner.h"

enum {
    WORD = 4,
    NARROW_WORDS = 4, /* a longer access is kept as one stretch */
    MAX_USES = 1 << 17,
    USES_PER_CALL = 1 << 12,
    RECENT_USES = 1 << 10,
    MAX_STRETCHES = 32,
    MAX_LOCKS = 15,
    ATOMIC = 1 << MAX_LOCKS,
    ANYTHING = 0 /* the number of the word that stands for what traces do not show */
};

/* One or more accesses of a call to some words. */
struct use {
    uintptr_t word;
    uint32_t length;
    uint32_t first_section, last_section;
    struct word_use how;
    bool writes, is_data;
};

struct footprints {
    uint32_t use_count, lock_count, word_count, stretch_count;
    struct table numbers; /* of the contended words, from 1 */
    uintptr_t words[CONTENDED_WORDS], locks[MAX_LOCKS];
    const struct use *stretches[MAX_STRETCHES]; /* those that are written */
    uint32_t recent[RECENT_USES];               /* by word: where its last use may be */
    struct use uses[MAX_USES];
};

struct footprints *footprints_new(void)
{
    struct footprints *pool = memory_reserve(sizeof *pool);
    pool->numbers.limit = 4 * MAX_USES;
    return pool;
}

void footprints_clear(struct footprints *pool)
{
    pool->use_count = pool->lock_count = 0;
}

/* What the calling thread holds. A section ends wherever another thread could take its locks. */
struct holdings {
    uint16_t shared, exclusive; /* the second is a part of the first */
    int depth;
    uint32_t section;
};

static uint16_t lock_bit(struct footprints *pool, uintptr_t address)
{
    uint32_t number = 0;
    while (number < MIN(pool->lock_count, MAX_LOCKS) && pool->locks[number] != address)
        number++;
    if (number == pool->lock_count || number == MAX_LOCKS) {
        number = pool->lock_count++ % MAX_LOCKS;
        pool->locks[number] = address;
    }
    return (uint16_t)bit(number);
}

static void follow_locks(struct footprints *pool, struct holdings *held, const struct event *event)
{
    if (event->kind == EVENT_LOCK || event->kind == EVENT_READ_LOCK) {
        uint16_t lock = lock_bit(pool, event->address);
        held->depth++;
        held->shared |= lock;
        held->exclusive |= event->kind == EVENT_LOCK ? lock : 0;
    } else if (event->kind == EVENT_UNLOCK || event->kind == EVENT_READ_UNLOCK) {
        held->shared &= --held->depth > 0 ? (uint16_t)~lock_bit(pool, event->address) : 0;
        held->exclusive &= held->shared;
    }
}

static void add_use(struct footprints *pool, struct call_footprint *footprint, struct use use)
{
    uint32_t *recent = &pool->recent[use.word % RECENT_USES];
    struct use *known = &pool->uses[*recent];
    if (*recent >= footprint->first_use && *recent < pool->use_count && known->word == use.word &&
        known->length == use.length && known->is_data == use.is_data) {
        known->last_section = use.last_section;
        known->how.last_place = use.how.last_place;
        known->how.locks &= use.how.locks;
        known->writes |= use.writes;
    } else if (pool->use_count < MIN(footprint->first_use + USES_PER_CALL, MAX_USES)) {
        *recent = pool->use_count++;
        pool->uses[*recent] = use;
    } else {
        footprint->is_open = true;
    }
}

/* The subject's own threads are taken to hold every lock. */
static struct use use_of(const struct event *event, const struct holdings *held)
{
    bool writes = event_writes(event->kind);
    uint16_t locks = event->thread ? UINT16_MAX : writes ? held->exclusive : held->shared;
    uintptr_t word = event->address / WORD;
    return (struct use){word,
                        (uint32_t)((event->address + event->size + WORD - 1) / WORD - word),
                        held->section,
                        held->section,
                        {(uint16_t)event->pc, (uint16_t)event->pc,
                         event_is_plain(event->kind) ? locks : locks | ATOMIC},
                        writes,
                        event->kind < EVENT_LOCK || event->kind > EVENT_READ_UNLOCK};
}

void footprint_take(struct footprints *pool, struct call_footprint *footprint,
                    const struct trace *trace)
{
    struct holdings held = {0};
    footprint->first_use = pool->use_count;
    footprint->writes = footprint->writes_static = footprint->nests_locks = false;
    footprint->touched = footprint->written = footprint->data = footprint->bare =
        (struct word_set){0};
    footprint->is_open = trace->truncated || runner_background_threads();
    for (const struct event *event = trace->events; event < trace->events + trace->event_count;
         event++) {
        held.section += held.depth <= 0;
        if (event->kind >= EVENT_LOCK && !event->thread)
            follow_locks(pool, &held, event);
        footprint->nests_locks |= several_bits(held.shared);
        if (!event->size || runner_is_private(event->address))
            continue;
        if (event_writes(event->kind)) {
            footprint->writes = true;
            if (!footprint->writes_static && !runner_block_start(event->address))
                footprint->writes_static = !runner_owns(event->address);
        }
        add_use(pool, footprint, use_of(event, &held));
    }
    footprint->writes |= footprint->is_open;
    footprint->end_use = pool->use_count;
    footprint->effect = 0;
    for (const struct use *use = &pool->uses[footprint->first_use];
         use < &pool->uses[footprint->end_use]; use++)
        if (use->writes && use->is_data)
            footprint->effect |= (uint64_t)1 << hash_mix(0, use->how.last_place) % 64;
}

static void give_number(struct footprints *pool, uintptr_t word)
{
    uint32_t *number = table_at(&pool->numbers, word);
    if (*number)
        return;
    *number = 1 + pool->word_count++ % (CONTENDED_WORDS - 1);
    pool->words[*number] = word;
}

static bool covers(const struct use *use, uintptr_t word)
{
    return word - use->word < use->length;
}

static void number_written(struct footprints *pool, const struct use *use)
{
    bool is_narrow = use->length <= NARROW_WORDS;
    for (uint32_t i = 0; i < (is_narrow ? use->length : 1); i++)
        give_number(pool, use->word + i);
    for (uint32_t i = 0; !is_narrow && i < pool->stretch_count; i++)
        if (pool->stretches[i]->word == use->word && pool->stretches[i]->length >= use->length)
            return;
    if (!is_narrow && pool->stretch_count < MAX_STRETCHES)
        pool->stretches[pool->stretch_count++] = use;
}

/* Of a stretch that is written, only the words at which some use starts get numbers. */
static void number_read(struct footprints *pool, const struct use *use)
{
    for (uint32_t i = 0; i < pool->stretch_count; i++)
        if (covers(pool->stretches[i], use->word)) {
            give_number(pool, use->word);
            return;
        }
}

struct sections {
    uint32_t first, last;
};

static void mark(struct call_footprint *footprint, unsigned number, const struct use *use,
                 struct sections *sections)
{
    struct word_use *how = &footprint->uses[number];
    if (!word_set_has(&footprint->touched, number))
        *how = use->how;
    how->last_place = use->how.last_place;
    how->locks &= use->how.locks;
    word_set_put(&footprint->touched, number, true);
    word_set_put(&footprint->written, number, use->writes);
    word_set_put(&footprint->data, number, use->is_data);
    if (use->is_data)
        *sections = (struct sections){MIN(sections->first, use->first_section),
                                      MAX(sections->last, use->last_section)};
}

static void complete(const struct footprints *pool, struct call_footprint *footprint)
{
    struct sections sections = {UINT32_MAX, 0};
    uint32_t numbers = MIN(pool->word_count + 1, CONTENDED_WORDS);
    uint16_t code = 0;
    for (const struct use *use = &pool->uses[footprint->first_use];
         use < &pool->uses[footprint->end_use]; use++) {
        code ^= use->how.first_place;
        for (uint32_t i = 0; i < MIN(use->length, NARROW_WORDS); i++) {
            uint32_t number = table_get(&pool->numbers, use->word + i);
            if (number)
                mark(footprint, number, use, &sections);
        }
        for (uint32_t number = 1; use->length > NARROW_WORDS && number < numbers; number++)
            if (covers(use, pool->words[number]))
                mark(footprint, number, use, &sections);
    }
    if (footprint->is_open)
        mark(footprint, ANYTHING,
             &(struct use){.last_section = UINT32_MAX, .how = {code, 0, ATOMIC}, true, true},
             &sections);
    footprint->has_window = sections.first < sections.last;
    footprint->signature = footprint->has_window;
    FOR_EACH_WORD (word, footprint->touched)
        footprint->signature =
            hash_mix(footprint->signature + word_set_has(&footprint->written, word),
                     (uint64_t)word << 32 | (uint64_t)footprint->uses[word].locks << 16 |
                         footprint_place(footprint, word));
}

static void find_bare_words(struct call_footprint *const *footprints, uint32_t count)
{
    uint16_t common[CONTENDED_WORDS];
    uint8_t fewest[CONTENDED_WORDS];
    memset(common, UINT8_MAX, sizeof common);
    memset(fewest, UINT8_MAX, sizeof fewest);
    for (uint32_t i = 0; i < count; i++) {
        FOR_EACH_WORD (word, footprints[i]->data) {
            common[word] &= footprints[i]->uses[word].locks;
            fewest[word] = (uint8_t)MIN(fewest[word], count_bits(footprints[i]->uses[word].locks));
        }
    }
    for (uint32_t i = 0; i < count; i++)
        FOR_EACH_WORD (word, footprints[i]->data)
            word_set_put(&footprints[i]->bare, word,
                         !common[word] &&
                             count_bits(footprints[i]->uses[word].locks) == fewest[word]);
}

void footprints_join(struct footprints *pool, struct call_footprint *const *footprints,
                     uint32_t count)
{
    table_clear(&pool->numbers);
    pool->word_count = pool->stretch_count = 0;
    for (uint32_t i = 0; i < count; i++)
        for (uint32_t at = footprints[i]->first_use; at < footprints[i]->end_use; at++)
            if (pool->uses[at].writes)
                number_written(pool, &pool->uses[at]);
    for (uint32_t i = 0; pool->stretch_count && i < count; i++)
        for (uint32_t at = footprints[i]->first_use; at < footprints[i]->end_use; at++)
            if (!pool->uses[at].writes)
                number_read(pool, &pool->uses[at]);
    for (uint32_t i = 0; i < count; i++)
        complete(pool, footprints[i]);
    find_bare_words(footprints, count);
}

uint64_t footprint_conflict(const struct call_footprint *a, const struct call_footprint *b)
{
    struct word_set words = footprint_conflicts(a, b, a->touched);
    uint64_t places = 0;
    FOR_EACH_WORD (word, words) {
        uint64_t first = footprint_place(a, word), second = footprint_place(b, word);
        places |= (uint64_t)1 << hash_mix(0, first * second + first + second) % 64;
    }
    return places;
}
