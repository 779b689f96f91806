/* This file is linked with the objects of static archives. Code that was compiled for a program
 * (-fPIE) expects libc's variables within 2 GiB of itself. The linker's --wrap gives it these
 * copies of the ones that do not change. */

#define COPY(type, name)                                                                           \
    extern type __real_##name;                                                                     \
    __attribute__((visibility("hidden"))) type __wrap_##name;                                      \
    __attribute__((constructor(101))) static void copy_##name(void)                                \
    {                                                                                              \
        __wrap_##name = __real_##name;                                                             \
    }

COPY(void *, stdin)
COPY(void *, stdout)
COPY(void *, stderr)
COPY(char, __libc_single_threaded)
