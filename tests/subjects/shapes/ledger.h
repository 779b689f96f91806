/* A ledger must be opened before use. An edit holds its lock from edit_new to edit_commit.
 * The race needs a total of THRESHOLD. */
#include <pthread.h>
#include <stdlib.h>

#ifndef THRESHOLD
#define THRESHOLD 0
#endif

struct ledger {
    pthread_mutex_t lock;
    int open, total;
};

struct edit {
    struct ledger *ledger;
    int amount;
};

static inline struct ledger *ledger_create(void) { return calloc(1, sizeof(struct ledger)); }

static inline void ledger_open(struct ledger *ledger, const char *path)
{
    pthread_mutex_lock(&ledger->lock);
    ledger->open = path != NULL;
    pthread_mutex_unlock(&ledger->lock);
}

static inline struct edit *edit_new(struct ledger *ledger)
{
    pthread_mutex_lock(&ledger->lock);
    struct edit *edit = ledger->open ? calloc(1, sizeof *edit) : NULL;
    if (edit)
        edit->ledger = ledger;
    else
        pthread_mutex_unlock(&ledger->lock);
    return edit;
}

static inline void edit_raise(struct edit *edit) { edit->amount++; }

static inline int edit_commit(struct edit *edit)
{
    struct ledger *ledger = edit->ledger;
    int total = ledger->total += edit->amount;
    pthread_mutex_unlock(&ledger->lock);
#ifndef FIXED
    total = total >= THRESHOLD ? ledger->total : total;
#endif
    free(edit);
    return total;
}
