#include "msqueue.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>

enum { THREADS = 8 };

struct node {
    _Atomic(struct node *) next;
    struct node *retired_next;
    void *item;
};

struct msq {
    _Atomic(struct node *) head, tail;
};

static _Atomic(struct node *) hazards[THREADS][2];
static atomic_int thread_count;
static _Thread_local int self = -1;
static _Thread_local struct node *retired;

static struct node *protect(int slot, _Atomic(struct node *) *source)
{
    if (self < 0)
        self = atomic_fetch_add(&thread_count, 1);
    for (;;) {
        struct node *node = atomic_load(source);
        atomic_store(&hazards[self][slot], node);
        if (node == atomic_load(source))
            return node;
    }
}

static bool in_use(const struct node *node)
{
    for (int i = 0, count = atomic_load(&thread_count); i < count; i++)
        if (atomic_load(&hazards[i][0]) == node || atomic_load(&hazards[i][1]) == node)
            return true;
    return false;
}

static void retire(struct node *node)
{
    node->retired_next = retired;
    retired = node;
    for (struct node **link = &retired; (node = *link);) {
        if (in_use(node)) {
            link = &node->retired_next;
        } else {
            *link = node->retired_next;
            free(node);
        }
    }
}

msq_t *msq_new(void)
{
    msq_t *q = malloc(sizeof *q);
    struct node *dummy = calloc(1, sizeof *dummy);
    if (!q || !dummy) {
        free(q);
        free(dummy);
        return NULL;
    }
    atomic_init(&q->head, dummy);
    atomic_init(&q->tail, dummy);
    return q;
}

void msq_free(msq_t *q)
{
    for (struct node *node = q->head, *next; node; node = next) {
        next = node->next;
        free(node);
    }
    free(q);
}

int msq_enqueue(msq_t *q, void *item)
{
    struct node *node = calloc(1, sizeof *node);
    if (!node)
        return -1;
    node->item = item;
    for (bool linked = false; !linked;) {
        struct node *tail = protect(0, &q->tail), *next = NULL;
        linked = atomic_compare_exchange_strong(&tail->next, &next, node);
        atomic_compare_exchange_strong(&q->tail, &tail, linked ? node : next);
    }
    atomic_store(&hazards[self][0], NULL);
    return 0;
}

int msq_dequeue(msq_t *q, void **item)
{
    struct node *head, *next;
    for (;;) {
        head = protect(0, &q->head);
        next = protect(1, &head->next);
        if (head != atomic_load(&q->head))
            continue;
        if (!next)
            break;
        struct node *tail = head, *expected = head;
        atomic_compare_exchange_strong(&q->tail, &tail, next);
        *item = next->item;
        if (atomic_compare_exchange_strong(&q->head, &expected, next))
            break;
    }
    atomic_store(&hazards[self][0], NULL);
    atomic_store(&hazards[self][1], NULL);
    if (next)
        retire(head);
    return next ? 0 : -1;
}
