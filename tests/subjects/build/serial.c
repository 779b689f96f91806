/* Correct only when LOCKED is 1. */
#include "serial.h"

#include <pthread.h>
#ifdef HAVE_SETTINGS
#include <settings.h>
#endif
#ifndef LOCKED
#define LOCKED 0
#endif

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static long last;

long serial_next(void)
{
    if (LOCKED)
        pthread_mutex_lock(&lock);
    long number = ++last;
    if (LOCKED)
        pthread_mutex_unlock(&lock);
    return number;
}
