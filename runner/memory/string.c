/* The functions of libc on strings and blocks of memory, as plain accesses. Their code in libc
 * reads past the ends, and would give an event for each word. */
#include "runner/calls/coverage.h"
#include "runner/memory/string_operation.h"

#include <strings.h>

static void move(struct operation operation, char *to, const char *from, size_t size)
{
    reads(operation, from, size);
    writes(operation, to, size);
    memmove(to, from, size);
}

/* A copy that races is made in two halves, so that another thread can see it torn. */
static void *copy(char *to, const char *from, size_t size, uintptr_t pc)
{
    size_t half = size / 2 & -sizeof(uint64_t);
    bool overlaps = (uintptr_t)to - (uintptr_t)from < size;
    if (!sites_contain(&runtime.sites, pc) || overlaps)
        half = 0;
    if (half)
        move(begin(from, pc), to, from, half);
    move(begin(from + half, pc), to + half, from + half, size - half);
    return to;
}

static void *model_memcpy(void *to, const void *from, size_t size)
{
    return copy(to, from, size, CALLER_PC);
}

static void *model_mempcpy(void *to, const void *from, size_t size)
{
    return (char *)copy(to, from, size, CALLER_PC) + size;
}

/* clang 16 and later call these for the copies that they make themselves. */
EXPORTED void *__tsan_memcpy(void *to, const void *from, size_t size)
    __attribute__((alias("model_memcpy")));
EXPORTED void *__tsan_memmove(void *to, const void *from, size_t size)
    __attribute__((alias("model_memcpy")));
EXPORTED void *__tsan_memset(void *to, int byte, size_t size)
    __attribute__((alias("model_memset")));

static void *model_memset(void *to, int byte, size_t size)
{
    writes(begin(to, CALLER_PC), to, size);
    return memset(to, byte, size);
}

static void model_bzero(void *to, size_t size)
{
    writes(begin(to, CALLER_PC), to, size);
    memset(to, 0, size);
}

/* The size of glibc's result depends on where the blocks lie, and a subject may pass it on. */
static int first_difference(const unsigned char *a, const unsigned char *b)
{
    while (*a == *b)
        a++, b++;
    return *a - *b;
}

static int model_memcmp(const void *a, const void *b, size_t size)
{
    struct operation operation = begin(a, CALLER_PC);
    reads(operation, a, size);
    reads(operation, b, size);
    if (UNLIKELY(runtime.coverage.recording))
        coverage_note_texts(a, b, size);
    return memcmp(a, b, size) ? first_difference(a, b) : 0;
}

static void *model_memchr(const char *bytes, int byte, size_t size)
{
    struct operation operation = begin(bytes, CALLER_PC);
    char *found = memchr(bytes, byte, size);
    reads(operation, bytes, found ? (size_t)(found - bytes) + 1 : size);
    return found;
}

static size_t model_strlen(const char *text)
{
    return read_string(begin(text, CALLER_PC), text, SIZE_MAX);
}

static size_t model_strnlen(const char *text, size_t limit)
{
    return read_string(begin(text, CALLER_PC), text, limit);
}

/* Returns the end of the copy. */
static char *append(struct operation operation, char *to, const char *from, size_t limit)
{
    size_t length = read_string(operation, from, limit);
    writes(operation, to, length + 1);
    memmove(to, from, length);
    to[length] = '\0';
    return to + length;
}

static char *model_stpcpy(char *to, const char *from)
{
    return append(begin(from, CALLER_PC), to, from, SIZE_MAX);
}

static char *model_strcpy(char *to, const char *from)
{
    append(begin(from, CALLER_PC), to, from, SIZE_MAX);
    return to;
}

static char *concatenate(char *to, const char *from, size_t limit, uintptr_t pc)
{
    struct operation operation = begin(from, pc);
    append(operation, to + read_string(operation, to, SIZE_MAX), from, limit);
    return to;
}

static char *model_strcat(char *to, const char *from)
{
    return concatenate(to, from, SIZE_MAX, CALLER_PC);
}

static char *model_strncat(char *to, const char *from, size_t limit)
{
    return concatenate(to, from, limit, CALLER_PC);
}

/* Returns the end of the text in the copy. */
static char *copy_padded(char *to, const char *from, size_t size, uintptr_t pc)
{
    struct operation operation = begin(from, pc);
    read_string(operation, from, size);
    writes(operation, to, size);
    return stpncpy(to, from, size);
}

static char *model_strncpy(char *to, const char *from, size_t size)
{
    copy_padded(to, from, size, CALLER_PC);
    return to;
}

static char *model_stpncpy(char *to, const char *from, size_t size)
{
    return copy_padded(to, from, size, CALLER_PC);
}

/* Reads only as far as the first difference, as the strings may have no end. */
static int compare(const char *a, const char *b, size_t limit,
                   int (*order)(const char *, const char *, size_t), uintptr_t pc)
{
    struct operation operation = begin(a, pc);
    size_t same = 0;
    while (same < limit && a[same] && (a[same] == b[same] || order(a + same, b + same, 1) == 0))
        same++;
    size_t size = MIN(same + 1, limit);
    reads(operation, a, size);
    reads(operation, b, size);
    if (UNLIKELY(runtime.coverage.recording))
        coverage_note_texts(a, b, limit);
    return order(a, b, size);
}

static int model_strcmp(const char *a, const char *b)
{
    return compare(a, b, SIZE_MAX, strncmp, CALLER_PC);
}

static int model_strncmp(const char *a, const char *b, size_t limit)
{
    return compare(a, b, limit, strncmp, CALLER_PC);
}

static int model_strcasecmp(const char *a, const char *b)
{
    return compare(a, b, SIZE_MAX, strncasecmp, CALLER_PC);
}

static int model_strncasecmp(const char *a, const char *b, size_t limit)
{
    return compare(a, b, limit, strncasecmp, CALLER_PC);
}

static char *model_strchr(const char *text, int byte)
{
    struct operation operation = begin(text, CALLER_PC);
    char *end = strchrnul(text, byte);
    reads(operation, text, (size_t)(end - text) + 1);
    return *end == (char)byte ? end : NULL;
}

static char *model_strrchr(const char *text, int byte)
{
    read_string(begin(text, CALLER_PC), text, SIZE_MAX);
    return strrchr(text, byte);
}

static char *model_strstr(const char *text, const char *part)
{
    struct operation operation = begin(text, CALLER_PC);
    read_string(operation, text, SIZE_MAX);
    read_string(operation, part, SIZE_MAX);
    return strstr(text, part);
}

static char *model_strchrnul(const char *text, int byte)
{
    struct operation operation = begin(text, CALLER_PC);
    char *end = strchrnul(text, byte);
    reads(operation, text, (size_t)(end - text) + 1);
    return end;
}

static void *model_rawmemchr(const char *bytes, int byte)
{
    struct operation operation = begin(bytes, CALLER_PC);
    char *found = rawmemchr(bytes, byte);
    reads(operation, bytes, (size_t)(found - bytes) + 1);
    return found;
}

static void *model_memrchr(const char *bytes, int byte, size_t size)
{
    struct operation operation = begin(bytes, CALLER_PC);
    char *found = memrchr(bytes, byte, size);
    const char *first = found ? found : bytes;
    reads(operation, first, (size_t)(bytes + size - first));
    return found;
}

static size_t span(const char *text, const char *set, size_t (*measure)(const char *, const char *),
                   uintptr_t pc)
{
    struct operation operation = begin(text, pc);
    size_t length = measure(text, set);
    reads(operation, text, length + 1);
    read_string(operation, set, SIZE_MAX);
    return length;
}

static size_t model_strspn(const char *text, const char *set)
{
    return span(text, set, strspn, CALLER_PC);
}

static size_t model_strcspn(const char *text, const char *set)
{
    return span(text, set, strcspn, CALLER_PC);
}

static const char *model_strpbrk(const char *text, const char *set)
{
    const char *end = text + span(text, set, strcspn, CALLER_PC);
    return *end ? end : NULL;
}

/* Case follows the "C" locale. */
const struct binding string_bindings[] = {
    BIND(memcpy, model_memcpy),
    BIND(memmove, model_memcpy),
    BIND(__memcpy_chk, model_memcpy),
    BIND(__memmove_chk, model_memcpy),
    BIND(mempcpy, model_mempcpy),
    BIND(__mempcpy, model_mempcpy),
    BIND(__mempcpy_chk, model_mempcpy),
    BIND(memset, model_memset),
    BIND(__memset_chk, model_memset),
    BIND(bzero, model_bzero),
    BIND(explicit_bzero, model_bzero),
    BIND(memcmp, model_memcmp),
    BIND(bcmp, model_memcmp),
    BIND(__memcmpeq, model_memcmp),
    BIND(memchr, model_memchr),
    BIND(memrchr, model_memrchr),
    BIND(rawmemchr, model_rawmemchr),
    BIND(__rawmemchr, model_rawmemchr),
    BIND(strlen, model_strlen),
    BIND(strnlen, model_strnlen),
    BIND(strcpy, model_strcpy),
    BIND(__strcpy_chk, model_strcpy),
    BIND(stpcpy, model_stpcpy),
    BIND(__stpcpy, model_stpcpy),
    BIND(strncpy, model_strncpy),
    BIND(stpncpy, model_stpncpy),
    BIND(__stpncpy, model_stpncpy),
    BIND(strcat, model_strcat),
    BIND(strncat, model_strncat),
    BIND(strcmp, model_strcmp),
    BIND(strncmp, model_strncmp),
    BIND(strcasecmp, model_strcasecmp),
    BIND(__strcasecmp, model_strcasecmp),
    BIND(strcasecmp_l, model_strcasecmp),
    BIND(__strcasecmp_l, model_strcasecmp),
    BIND(strncasecmp, model_strncasecmp),
    BIND(strncasecmp_l, model_strncasecmp),
    BIND(__strncasecmp_l, model_strncasecmp),
    BIND(strchr, model_strchr),
    BIND(index, model_strchr),
    BIND(strchrnul, model_strchrnul),
    BIND(strrchr, model_strrchr),
    BIND(rindex, model_strrchr),
    BIND(strstr, model_strstr),
    BIND(strspn, model_strspn),
    BIND(strcspn, model_strcspn),
    BIND(strpbrk, model_strpbrk),
    {0},
};
