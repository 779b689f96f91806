/* Small sets as bit masks, and other arithmetic. */
#ifndef DUET_BASE_BITS_H
#define DUET_BASE_BITS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* These equal GLib's, so the order of includes does not matter. */
#undef MIN
#undef MAX
#define MIN(a, b) (((a) < (b)) ? (a) : (b))
#define MAX(a, b) (((a) > (b)) ? (a) : (b))

/* NOLINTNEXTLINE(bugprone-sizeof-expression): the elements may be pointers */
#define LENGTH(array) (sizeof(array) / sizeof *(array))
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

static inline unsigned bit(unsigned index)
{
    return 1U << index;
}

static inline bool has_bit(uint64_t set, unsigned index)
{
    return set >> index & 1;
}

static inline unsigned lowest_bit(uint64_t set)
{
    return (unsigned)__builtin_ctzll(set);
}

static inline unsigned count_bits(uint64_t set)
{
    return (unsigned)__builtin_popcountll(set);
}

static inline bool several_bits(uint64_t set)
{
    return set & (set - 1);
}

/* `alignment` is a power of two. */
static inline size_t align_up(size_t size, size_t alignment)
{
    return (size + alignment - 1) & ~(alignment - 1);
}

static inline uint64_t real_to_word(double real)
{
    uint64_t word;
    memcpy(&word, &real, sizeof word);
    return word;
}

static inline double real_from_word(uint64_t word)
{
    double real;
    memcpy(&real, &word, sizeof real);
    return real;
}

/* Returns the index of `name` in `names`, or `count` when it is not there. */
static inline unsigned index_of(const char *name, const char *const *names, unsigned count)
{
    unsigned index = 0;
    while (index < count && strcmp(names[index], name) != 0)
        index++;
    return index;
}

/* Declares `index` and visits the members of `set` in rising order. */
#define FOR_EACH_BIT(index, set)                                                                   \
    for (uint64_t index##_rest = (set), index##_go = 1; index##_go; index##_go = 0)                \
        for (unsigned(index); index##_rest && ((index) = lowest_bit(index##_rest), true);          \
             index##_rest &= index##_rest - 1)

#endif
