/* A counting semaphore on a futex. Between fsem_init and its last use, any thread may call any
 * function. */
#ifndef FSEM_H
#define FSEM_H

#include <stdatomic.h>
#include <stdbool.h>

struct fsem {
    atomic_uint count, sleepers;
};

void fsem_init(struct fsem *sem, unsigned char count);
void fsem_post(struct fsem *sem);
void fsem_wait(struct fsem *sem);
bool fsem_trywait(struct fsem *sem);
/* False if the time passes first. */
bool fsem_timedwait(struct fsem *sem, unsigned char milliseconds);
unsigned fsem_value(struct fsem *sem);

#endif
