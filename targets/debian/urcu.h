/* Userspace RCU's queue, whose head and tail are two structs. */
#include <urcu/lfstack.h>
#include <urcu/wfcqueue.h>

struct queue {
    struct cds_wfcq_head head;
    struct cds_wfcq_tail tail;
};

static inline void queue_init(struct queue *q) { cds_wfcq_init(&q->head, &q->tail); }
static inline void queue_enqueue(struct queue *q, struct cds_wfcq_node *node) { cds_wfcq_enqueue(&q->head, &q->tail, node); }
static inline struct cds_wfcq_node *queue_dequeue(struct queue *q) { return cds_wfcq_dequeue_blocking(&q->head, &q->tail); }

static inline void stack_init(struct cds_lfs_stack *s) { cds_lfs_init(s); }
static inline void stack_push(struct cds_lfs_stack *s, struct cds_lfs_node *node) { cds_lfs_push(s, node); }
static inline struct cds_lfs_node *stack_pop(struct cds_lfs_stack *s) { return cds_lfs_pop_blocking(s); }
