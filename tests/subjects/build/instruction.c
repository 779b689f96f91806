/* One instruction does the update, and is atomic only when LOCKED is defined. */
#include "serial.h"

#ifdef LOCKED
#define PREFIX "lock; "
#else
#define PREFIX ""
#endif

static long words[4];

long serial_next(void)
{
#if defined EXCHANGE
    long old = 0;
    char swapped;
    do
        __asm__ volatile(PREFIX "cmpxchgq %3, %1; sete %2"
                         : "+a"(old), "+m"(words[0]), "=q"(swapped)
                         : "r"(old + 1)
                         : "memory", "cc");
    while (!swapped);
    return old + 1;
#elif defined BIT
    /* The bits are in the third word, though the operand is the first. */
    for (long bit = 128;; bit++) {
        char was_set;
        __asm__ volatile(PREFIX "btsq %2, %0; setc %1"
                         : "+m"(words[0]), "=q"(was_set)
                         : "r"(bit)
                         : "memory", "cc");
        if (!was_set || bit == 255)
            return __atomic_load_n(&words[0], __ATOMIC_RELAXED) + bit - 127;
    }
#else
    long old = 1;
    __asm__ volatile(PREFIX "xaddq %0, %1" : "+r"(old), "+m"(words[0]) : : "memory", "cc");
    return old + 1;
#endif
}
