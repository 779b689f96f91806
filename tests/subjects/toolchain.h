/* Each function races with itself in a way that some compiler hides by default. */
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

struct pair {
    long first, second, third, fourth;
};

static int counter;
static char text[8], built_in[8], printed[8];
static struct pair pair;
static __int128 wide;
static _Atomic struct pair huge;

static inline int increment(void)
{
    return counter++;
}

static inline int copy_small(char value)
{
    char own[4] = {value};
    memcpy(text, own, 4);
    return text[0];
}

static inline int copy_built_in(char value)
{
    char own[4] = {value};
    __builtin_memcpy(built_in, own, 4);
    return built_in[0];
}

static inline long assign_struct(long value)
{
    struct pair own = {value};
    pair = own;
    return pair.first;
}

static inline int print_shared(unsigned char value)
{
    snprintf(printed, sizeof printed, "%d", value);
    return printed[0];
}

static inline int swap_wide(void)
{
    __int128 old = __sync_val_compare_and_swap(&wide, 0, 0);
    atomic_thread_fence(memory_order_seq_cst);
    return __sync_bool_compare_and_swap(&wide, old, old + 1);
}

static inline long load_and_store_huge(void)
{
    struct pair own = huge;
    own.first++;
    huge = own;
    return own.first;
}
