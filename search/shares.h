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
    uint64_t counted;                /* the cost up to which all has been earned or charged */
    uint64_t expansions, last_novel; /* the second is the number of one that showed something new */
};

/* What an expansion has come to. */
struct outlook {
    bool is_novel;     /* a call or a conflict was new */
    bool has_new_code; /* the corpus has some that waits to be expanded */
    bool wants_wide;   /* see wide_is_promising */
};

/* Earns credit for what has run since the last call of this or shares_charge. Call it once for each
 * expansion. It earns little while new code waits, and most when none has been novel for long. */
void shares_earn(struct shares *shares, struct outlook outlook);

/* Charges what has run since then to a kind of test. */
void shares_charge(struct shares *shares, enum share share);

/* Returns what tests of that kind may still cost. */
static inline uint64_t shares_left(const struct shares *shares, enum share share)
{
    return shares->credits[share] > 0 ? (uint64_t)shares->credits[share] : 0;
}

#endif
