/* Two bugs show in one test. A post that loses the race leaks its letter, and the letter of the
 * winner is published with no order. */
#include <stdlib.h>

struct letter {
    int written;
};

static struct letter *box;

static inline void mailbox_post(void)
{
    struct letter *letter = __atomic_load_n(&box, __ATOMIC_RELAXED), *empty = NULL;
    if (letter) {
        if (__atomic_load_n(&letter->written, __ATOMIC_RELAXED) != 1)
            abort();
        return;
    }
    letter = calloc(1, sizeof *letter);
    if (!letter)
        return;
    __atomic_store_n(&letter->written, 1, __ATOMIC_RELAXED);
    __atomic_compare_exchange_n(&box, &empty, letter, 0, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
}
