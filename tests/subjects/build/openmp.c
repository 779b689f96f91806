/* Each macro chooses a construct of OpenMP. All are correct but TWO_NAMES and RACY_TEAM. */
#include "serial.h"

static long last;

#if defined LOCK || defined NEST_LOCK
#include <omp.h>

static omp_lock_t lock;
static omp_nest_lock_t nest_lock;

__attribute__((constructor)) static void start(void)
{
    omp_init_lock(&lock);
    omp_init_nest_lock(&nest_lock);
}
#endif

long serial_next(void)
{
    long number = 0;
#if defined ATOMIC
#pragma omp atomic capture
    number = ++last;
#elif defined CRITICAL
#pragma omp critical
    number = ++last;
#elif defined NAMED
#pragma omp critical(serial)
    number = ++last;
#elif defined TWO_NAMES
#pragma omp critical(reading)
    number = last + 1;
#pragma omp critical(writing)
    last = number;
#elif defined LOCK
    if (!omp_test_lock(&lock))
        omp_set_lock(&lock);
    number = ++last;
    omp_unset_lock(&lock);
#elif defined NEST_LOCK
    omp_set_nest_lock(&nest_lock);
    number = last + omp_test_nest_lock(&nest_lock) - 1;
    omp_unset_nest_lock(&nest_lock);
    last = number;
    omp_unset_nest_lock(&nest_lock);
#elif defined TEAM || defined RACY_TEAM
    long step = 0;
#ifdef TEAM
#pragma omp parallel for reduction(+ : step)
#else
#pragma omp parallel for
#endif
    for (int i = 0; i < 2; i++)
        step += 1;
    number = __atomic_add_fetch(&last, step / 2, __ATOMIC_SEQ_CST);
#endif
    return number;
}
