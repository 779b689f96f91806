/* Concurrency Kit's ring and stack, with their storage. */
#include <ck_ring.h>
#include <ck_stack.h>
#include <stdlib.h>

struct ring {
    ck_ring_t ring;
    ck_ring_buffer_t buffer[4];
};

static inline void ring_init(struct ring *r) { ck_ring_init(&r->ring, 4); }
static inline bool ring_enqueue_spsc(struct ring *r, void *item) { return ck_ring_enqueue_spsc(&r->ring, r->buffer, item); }
static inline bool ring_dequeue_spsc(struct ring *r, void **item) { return ck_ring_dequeue_spsc(&r->ring, r->buffer, item); }
static inline bool ring_enqueue_mpmc(struct ring *r, void *item) { return ck_ring_enqueue_mpmc(&r->ring, r->buffer, item); }
static inline bool ring_dequeue_mpmc(struct ring *r, void **item) { return ck_ring_dequeue_mpmc(&r->ring, r->buffer, item); }

static inline int stack_depth(struct ck_stack *stack)
{
    int depth = 0;
    for (struct ck_stack_entry *entry = ck_pr_load_ptr(&stack->head); entry; entry = entry->next)
        depth++;
    return depth;
}
