/* A run queue of the caller's own nodes. It is thread-safe only with RUNQ_THREAD_SAFE. A node may
 * be in one queue at a time, and belongs to that queue until it is taken out. */
#ifndef RUNQ_H
#define RUNQ_H

#include <pthread.h>
#include <stdbool.h>

#define RUNQ_LIFO 0x1
#define RUNQ_THREAD_SAFE 0x2

struct runq_node {
    struct runq_node *next;
};

struct runq {
    pthread_mutex_t lock;
    unsigned flags;
    struct runq_node *first;
};

int runq_init(struct runq *queue, unsigned flags);
void runq_fini(struct runq *queue);
void runq_push(struct runq *queue, struct runq_node *node);
struct runq_node *runq_pop(struct runq *queue);
/* False when the node is not in this queue. */
bool runq_remove(struct runq *queue, struct runq_node *node);

void runq_lock(struct runq *queue);
void runq_unlock(struct runq *queue);
/* For a caller that holds the lock. */
struct runq_node *runq_pop_unlocked(struct runq *queue);
int runq_length_unlocked(struct runq *queue);

#endif
