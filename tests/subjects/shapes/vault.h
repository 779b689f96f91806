/* A constructor that works only without a key, and a start-up function that never succeeds. */
#include <stdatomic.h>
#include <stdlib.h>

typedef struct vault {
    atomic_int coins;
} vault;

static inline int hardware_init(void) { return -1; }

static inline vault *vault_new(const char *key) { return key ? NULL : calloc(1, sizeof(vault)); }

/* BUG: the update is split. */
static inline int vault_add(vault *v)
{
    int coins = v->coins + 1;
    v->coins = coins;
    return coins;
}
