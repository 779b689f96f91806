/* Two numbers that nothing orders against each other. */
static int dials[2], turns;

static inline void dial_set(int dial, int value)
{
    __atomic_fetch_add(&turns, 1, __ATOMIC_RELAXED);
    __atomic_store_n(&dials[dial & 1], value, __ATOMIC_RELAXED);
}

static inline int dial_get(int dial)
{
    return __atomic_load_n(&dials[dial & 1], __ATOMIC_RELAXED);
}

static inline void dial_sweep(void)
{
    for (int value = 0; value < 1100; value++)
        __atomic_store_n(&dials[0], value, __ATOMIC_RELAXED);
    __atomic_store_n(&dials[1], 1, __ATOMIC_RELAXED);
}
