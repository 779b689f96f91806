/* The lock-free queue of Michael and Scott, with hazard pointers. Up to eight threads may use the
 * library. Every function but msq_free is atomic. */
#ifndef MSQUEUE_H
#define MSQUEUE_H

typedef struct msq msq_t;

msq_t *msq_new(void);
void msq_free(msq_t *q);
/* 0, or -1 when out of memory. */
int msq_enqueue(msq_t *q, void *item);
/* 0, or -1 when the queue is empty; *item may then have been written all the same. */
int msq_dequeue(msq_t *q, void **item);

#endif
