/* Each edition is published by a release store. The hint is relaxed, so a reader that has seen it
 * may still acquire the first edition. */
static int first, second, edition, hint;

static inline void editions_publish(void)
{
    first = 1;
    __atomic_store_n(&edition, 1, __ATOMIC_RELEASE);
    second = 1;
    __atomic_store_n(&edition, 2, __ATOMIC_RELEASE);
    __atomic_store_n(&hint, 1, __ATOMIC_RELAXED);
}

/* WANTED is `first` or `second`. */
static inline void editions_read(void)
{
    static int copy;
    if (__atomic_load_n(&hint, __ATOMIC_RELAXED) && __atomic_load_n(&edition, __ATOMIC_ACQUIRE))
        copy = WANTED;
}
