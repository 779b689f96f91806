/* Divides the cost of the guided search among its kinds of test. Probes, prospects and the sweep
 * come first, and what they cost earns credit for the other kinds. */
#ifndef DUET_SEARCH_SHARES_H
#define DUET_SEARCH_SHARES_H

#include <stdbool.h>
#include <stdint.h>

enum share {
    SHARE_ROUTINE, /* pairs that are no prospects */
    SHARE_WIDE,
    SHARE_TWINS,
    SHARE_COUNT
};

/* It starts zeroed. */
struct shares {
    int64_t credits[SHARE_COUNT];
    uint64_t counted;      /* the cost up to which all has been earned or charged */
    uint64_t last_novelty; /* that cost, when a prefix last showed something new */
};

/* Earns credit for what has run since the last call of this or shares_charge. It earns little while
 * the search is young and new code is waiting to be expanded. */
void shares_earn(struct shares *shares, bool has_new_code);

/* Notes that a prefix has shown something new. The longer ago that is, the more the tests earn. */
void shares_note_novelty(struct shares *shares);

/* Charges what has run since then to a kind of test. */
void shares_charge(struct shares *shares, enum share share);

/* Returns what tests of that kind may still cost. */
static inline uint64_t shares_left(const struct shares *shares, enum share share)
{
    return shares->credits[share] > 0 ? (uint64_t)shares->credits[share] : 0;
}

#endif
