/* This text ends the stubs of a program. `duet_words` is its argument vector, and `duet_directory`
 * the one in which it starts. */

extern char **environ;
extern const int __start_duet_assembly[] __attribute__((weak)),
    __stop_duet_assembly[] __attribute__((weak));
extern char duet_main_is_void __attribute__((weak)); /* see compile/rewrite.c */
int main(int count, char **words, char **environment);

#ifdef __clang__
#define DUET_PLAIN __attribute__((disable_sanitizer_instrumentation, no_sanitize("coverage")))
#else
#define DUET_PLAIN __attribute__((no_sanitize_thread, no_sanitize_coverage))
#endif

/* CUnit would only count a failed assertion, and many programs then exit with 0. */
DUET_PLAIN static int duet_assert(int holds, unsigned line, const char *condition)
{
    if (!holds)
        duet_fail_assertion(condition);
    return 1;
}

__typeof__(duet_assert) CU_assertImplementation __attribute__((weak, alias("duet_assert")));

DUET_PLAIN static int duet_main(void)
{
    extern int duet_chdir(const char *) __asm__("chdir");
    duet_chdir(duet_directory);
    int status = main(sizeof duet_words / sizeof *duet_words - 1, duet_words, environ);
    if (&duet_main_is_void)
        status = 0;
#ifdef DUET_WAIT_FOR_THREADS
    extern void duet_exit_thread(void *) __asm__("pthread_exit");
    if (!status)
        duet_exit_thread(0);
#endif
    return status;
}

DUET_PLAIN static duet_word duet_call(const duet_word *arguments)
{
    duet_run_program(duet_main, (duet_code)main);
    return 0;
}

static const struct duet_function duet_functions[] = {{duet_call, (duet_code)main}};

__attribute__((visibility("default")))
const struct duet_stubs duet_stubs = {.functions = duet_functions,
                                      .assembly = __start_duet_assembly,
                                      .assembly_end = __stop_duet_assembly};
