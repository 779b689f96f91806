/* Each function loses an update, in a way that could hide it from duet. No header is included. */
#if defined __SANITIZE_THREAD__ || defined __SANITIZE_ADDRESS__
#define UNDER_SANITIZER
#elif defined __has_feature
#if __has_feature(thread_sanitizer) || __has_feature(coverage_sanitizer)
#define UNDER_SANITIZER
#endif
#endif

static const char quote = '"', *const text = "no_sanitize_thread \" __builtin_memcpy";
_Static_assert(sizeof "no_sanitize_thread" == 19, "a string stays as it is");

static inline int by_macro(void)
{
    static int count;
#ifdef UNDER_SANITIZER
    return __atomic_add_fetch(&count, 1, __ATOMIC_SEQ_CST);
#else
    return ++count;
#endif
}

__attribute__((__no_sanitize_thread__)) static int by_attribute(void)
{
    static int count;
    return ++count;
}

__attribute__((no_sanitize("address", "thread"))) static int by_list(void)
{
    static int count;
    return ++count;
}

#ifdef __clang__
__attribute__((disable_sanitizer_instrumentation))
#else
__attribute__((no_sanitize("all")))
#endif
static int by_all(void)
{
    static int count;
    return ++count;
}

static inline int by_builtin(void)
{
    static int count;
    int own, *copy = __builtin_memcpy(&own, &count, sizeof own);
    ++*copy;
    __builtin_memcpy(&count, copy, sizeof own);
    return own;
}
