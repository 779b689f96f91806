#include "../ringq.h"

#include <pthread.h>
#include <stdlib.h>

enum { CAPACITY = 8 };

struct ringq {
    pthread_mutex_t lock;
    int slots[CAPACITY];
    size_t head, tail, count;
};

ringq *ringq_create(void)
{
    ringq *queue = calloc(1, sizeof *queue);
    if (queue)
        pthread_mutex_init(&queue->lock, NULL);
    return queue;
}

void ringq_destroy(ringq *queue)
{
    pthread_mutex_destroy(&queue->lock);
    free(queue);
}

bool ringq_push(ringq *queue, int value)
{
    pthread_mutex_lock(&queue->lock);
    bool room = queue->count < 3;
    if (room) {
        queue->slots[queue->tail] = value;
        queue->tail = (queue->tail + 1) % CAPACITY;
        queue->count++;
    }
    pthread_mutex_unlock(&queue->lock);
    return room;
}

bool ringq_pop(ringq *queue, int *value)
{
#ifdef FIXED
    pthread_mutex_lock(&queue->lock);
    if (queue->count == 0) {
        pthread_mutex_unlock(&queue->lock);
        return false;
    }
#else
    if (ringq_size(queue) == 0)
        return false;
    pthread_mutex_lock(&queue->lock);
#endif
    *value = queue->slots[queue->head];
    queue->head = (queue->head + 1) % CAPACITY;
    queue->count--;
    pthread_mutex_unlock(&queue->lock);
    return true;
}

size_t ringq_size(ringq *queue)
{
    pthread_mutex_lock(&queue->lock);
    size_t count = queue->count;
    pthread_mutex_unlock(&queue->lock);
    return count;
}
