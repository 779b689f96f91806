#include "api/header_set.h"

bool header_set_assume_libc(struct header_set *set)
{
    static const char *const headers[] = {"stddef.h", "stdint.h",    "stdbool.h", "stdarg.h",
                                          "stdio.h",  "stdlib.h",    "string.h",  "errno.h",
                                          "assert.h", "sys/types.h", "pthread.h"};
    if (set->assumes_libc)
        return false;
    int at = (int)(set->flags->len - 2 * set->paths->len);
    for (size_t i = 0; i < G_N_ELEMENTS(headers); i++) {
        g_ptr_array_insert(set->flags, at++, g_strdup("-include"));
        g_ptr_array_insert(set->flags, at++, g_strdup(headers[i]));
    }
    return set->assumes_libc = true;
}
