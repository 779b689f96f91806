#include "runq.h"

int runq_init(struct runq *queue, unsigned flags)
{
    queue->flags = flags;
    queue->first = NULL;
    return pthread_mutex_init(&queue->lock, NULL);
}

void runq_fini(struct runq *queue)
{
    pthread_mutex_destroy(&queue->lock);
}

void runq_lock(struct runq *queue)
{
    if (queue->flags & RUNQ_THREAD_SAFE)
        pthread_mutex_lock(&queue->lock);
}

void runq_unlock(struct runq *queue)
{
    if (queue->flags & RUNQ_THREAD_SAFE)
        pthread_mutex_unlock(&queue->lock);
}

void runq_push(struct runq *queue, struct runq_node *node)
{
    runq_lock(queue);
    struct runq_node **link = &queue->first;
    while (*link && !(queue->flags & RUNQ_LIFO))
        link = &(*link)->next;
    node->next = *link;
    *link = node;
    runq_unlock(queue);
}

struct runq_node *runq_pop_unlocked(struct runq *queue)
{
    struct runq_node *node = queue->first;
    if (node)
        queue->first = node->next;
    return node;
}

struct runq_node *runq_pop(struct runq *queue)
{
    runq_lock(queue);
    struct runq_node *node = runq_pop_unlocked(queue);
    runq_unlock(queue);
    return node;
}

bool runq_remove(struct runq *queue, struct runq_node *node)
{
    runq_lock(queue);
    struct runq_node **link = &queue->first;
    while (*link && *link != node)
        link = &(*link)->next;
    bool found = *link;
    if (found)
        *link = node->next;
    runq_unlock(queue);
    return found;
}

int runq_length_unlocked(struct runq *queue)
{
    int length = 0;
    for (const struct runq_node *node = queue->first; node; node = node->next)
        length++;
    return length;
}
