/* The reader waits for a relaxed hint, and then acquires a flag without checking its value. */
static int text, posted, hint, copy;

static inline void notice_post(void)
{
    text = 1;
    __atomic_store_n(&posted, 1, __ATOMIC_RELEASE);
    __atomic_store_n(&hint, 1, __ATOMIC_RELAXED);
}

static inline void notice_read(void)
{
    if (!__atomic_load_n(&hint, __ATOMIC_RELAXED))
        return;
    __atomic_load_n(&posted, __ATOMIC_ACQUIRE);
    copy = text;
}
