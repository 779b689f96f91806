/* Functions for the keys of duet.json that ringq.h has no use for. */
#include "ringq.h"

static int started;

static inline void start_up(void) { started = START; }
static inline bool ringq_valid(ringq *queue) { return ringq_size(queue) <= 8; }
static inline void ringq_discard(ringq *queue) { ringq_destroy(queue); }
static inline int ringq_debug(void) { return started; }
static inline int ringq_empty(ringq *queue) { return !ringq_size(queue); }

static int tickets;

static inline int ringq_ticket(void)
{
#ifdef OLD_BUG
    return ++tickets;
#else
    return __atomic_add_fetch(&tickets, 1, __ATOMIC_SEQ_CST);
#endif
}
