/* This text follows model/stubs.h at the top of every file of stubs. */

#ifdef __clang__
#define DUET_PLAIN __attribute__((no_sanitize("thread", "coverage")))
#else
#define DUET_PLAIN __attribute__((no_sanitize_thread, no_sanitize_coverage))
#endif

extern const int __start_duet_assembly[] __attribute__((weak)),
    __stop_duet_assembly[] __attribute__((weak));

union duet_real {
    double real;
    duet_word word;
};

DUET_PLAIN static double duet_to_real(duet_word word)
{
    union duet_real both;
    both.word = word;
    return both.real;
}

DUET_PLAIN static duet_word duet_from_real(double real)
{
    union duet_real both;
    both.real = real;
    return both.word;
}

DUET_PLAIN static duet_word duet_null(void)
{
    return 0;
}
