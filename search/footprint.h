/* What the calls that are probed after one prefix read and write, and under which locks. */
#ifndef DUET_SEARCH_FOOTPRINT_H
#define DUET_SEARCH_FOOTPRINT_H

#include "base/bits.h"
#include "model/trace.h"

/* The words that some call writes are numbered. Past CONTENDED_WORDS, they share numbers. */
enum { SET_PARTS = 4, CONTENDED_WORDS = 64 * SET_PARTS };

struct word_set {
    uint64_t parts[SET_PARTS];
};

#define FOR_EACH_WORD(word, set)                                                                   \
    for (unsigned part = 0, word; part < SET_PARTS; part++)                                        \
        for (uint64_t left = (set).parts[part];                                                    \
             left && ((word) = 64 * part + lowest_bit(left), true); left &= left - 1)

struct call_footprint {
    uint32_t first_use, end_use; /* in the pool */
    uint64_t effect; /* a hash of the code that writes data which was there before, or 0 */
    bool writes;
    bool writes_static; /* it has written, or locked, some of the subject's static memory */
    bool nests_locks;
    bool is_open; /* it may touch more than its trace shows */

    /* footprints_join sets the rest. */
    uint64_t signature; /* a hash of all below */
    bool has_window;    /* other threads can run between two of its uses of contended data */
    struct word_set touched, written;
    struct word_set data; /* the part of `touched` that is no lock */
    struct word_set bare; /* of that, where no lock is common to all calls and it has the fewest */
    struct word_use {
        uint16_t first_place, last_place; /* hashes of the code */
        uint16_t locks; /* a set of those that it always holds there. Atomics count as one. */
    } uses[CONTENDED_WORDS];
};

/* Returns an empty pool of footprints, which lasts as long as the process. */
struct footprints *footprints_new(void);

/* Empties the pool, for the calls after another prefix. */
void footprints_clear(struct footprints *pool);

/* Takes the footprint of the call that has just run after the saved prefix. */
void footprint_take(struct footprints *pool, struct call_footprint *footprint,
                    const struct trace *trace);

/* Finds the words on which these footprints of the pool contend, and completes each. */
void footprints_join(struct footprints *pool, struct call_footprint *const *footprints,
                     uint32_t count);

/* Returns a hash of where in their code two calls conflict. It is 0 when they do not conflict, and
 * so cannot fail together. */
uint64_t footprint_conflict(const struct call_footprint *a, const struct call_footprint *b);

static inline uint16_t footprint_place(const struct call_footprint *footprint, unsigned word)
{
    return (uint16_t)(footprint->uses[word].first_place * 31 + footprint->uses[word].last_place);
}

/* Returns those of the words that both calls touch, and one of them writes. */
static inline struct word_set footprint_conflicts(const struct call_footprint *a,
                                                  const struct call_footprint *b,
                                                  struct word_set words)
{
    for (unsigned i = 0; i < SET_PARTS; i++)
        words.parts[i] &= (a->written.parts[i] & b->touched.parts[i]) |
                          (a->touched.parts[i] & b->written.parts[i]);
    return words;
}

static inline struct word_set word_set_common(struct word_set a, struct word_set b)
{
    for (unsigned i = 0; i < SET_PARTS; i++)
        a.parts[i] &= b.parts[i];
    return a;
}

static inline bool word_set_is_empty(struct word_set set)
{
    uint64_t any = 0;
    for (unsigned i = 0; i < SET_PARTS; i++)
        any |= set.parts[i];
    return !any;
}

static inline unsigned word_set_size(struct word_set set)
{
    unsigned size = 0;
    for (unsigned i = 0; i < SET_PARTS; i++)
        size += count_bits(set.parts[i]);
    return size;
}

static inline bool word_set_has(const struct word_set *set, unsigned word)
{
    return set->parts[word / 64] >> word % 64 & 1;
}

static inline void word_set_put(struct word_set *set, unsigned word, bool member)
{
    set->parts[word / 64] |= (uint64_t)member << word % 64;
}

#endif
