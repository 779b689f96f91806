/* A lost update. FIXED removes it, and also changes the size of the struct. */
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>

typedef struct badge {
    atomic_int swipes;
    char *note;
#ifndef FIXED
    char scratch[40];
#endif
} badge;

#ifndef FIXED
static char spare[4096] = "moves the statics";
#endif
static int total;

static inline badge *badge_new(void)
{
    free(malloc(24));
    badge *b = calloc(1, sizeof(badge));
    if (b && !(b->note = malloc(8))) {
        free(b);
        return NULL;
    }
    return b;
}

static inline void badge_free(badge *b)
{
    free(b->note);
    free(b);
}

static inline uintptr_t badge_address(badge *b)
{
    return (uintptr_t)b;
}

static inline long badge_distance(badge *b)
{
    return b->note - (char *)b;
}

static inline uintptr_t badge_static(void)
{
#ifndef FIXED
    (void)*(volatile char *)spare;
#endif
    return (uintptr_t)&total;
}

static inline int badge_swipe(badge *b)
{
#ifdef FIXED
    return ++b->swipes;
#else
    int swipes = b->swipes + 1;
    b->swipes = swipes;
    return swipes;
#endif
}
