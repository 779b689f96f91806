/* The functions of libc that read and write the subject's memory, as plain accesses. */
#include "runner/fiber/model.h"
#include "runner/memory/hooks.h"
#include "runner/memory/journal.h"

#include <stdarg.h>
#include <stdlib.h>
#include <strings.h>

/* An operation has at most one scheduling point. Its accesses come after that, since their sizes
 * may depend on the memory. */
struct operation {
    unsigned point;
    uintptr_t pc;
};

static struct operation begin(const void *address, uintptr_t pc)
{
    return (struct operation){engine_site(address, pc), pc};
}

static void reads(struct operation operation, const void *address, size_t size)
{
    trace_access(EVENT_READ, operation.point, address, size, operation.pc);
}

static void writes(struct operation operation, void *address, size_t size)
{
    trace_access(EVENT_WRITE, operation.point, address, size, operation.pc);
}

static size_t read_string(struct operation operation, const char *text, size_t limit)
{
    size_t length = strnlen(text, limit);
    reads(operation, text, MIN(length + 1, limit));
    return length;
}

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

static int model_memcmp(const void *a, const void *b, size_t size)
{
    struct operation operation = begin(a, CALLER_PC);
    reads(operation, a, size);
    reads(operation, b, size);
    return memcmp(a, b, size);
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

static char *model_strncpy(char *to, const char *from, size_t size)
{
    struct operation operation = begin(from, CALLER_PC);
    read_string(operation, from, size);
    writes(operation, to, size);
    return strncpy(to, from, size);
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

/* strtok keeps its place in a static that all threads share. */
static char *model_strtok(char *text, const char *separators)
{
    static char *place;
    hooks_access(EVENT_WRITE, &place, sizeof place, CALLER_PC);
    JOURNAL(place);
    return strtok_r(text, separators, &place);
}

static struct tm *shared_time(const time_t *time,
                              struct tm *(*convert)(const time_t *, struct tm *), uintptr_t pc)
{
    static struct tm shared;
    hooks_access(EVENT_WRITE, &shared, sizeof shared, pc);
    JOURNAL(shared);
    return convert(time, &shared);
}

static struct tm *model_gmtime(const time_t *time)
{
    return shared_time(time, gmtime_r, CALLER_PC);
}

static struct tm *model_localtime(const time_t *time)
{
    return shared_time(time, localtime_r, CALLER_PC);
}

__attribute__((format(printf, 3, 0))) static int
format_into(char *to, size_t size, const char *format, va_list arguments, uintptr_t pc)
{
    struct operation operation = begin(to, pc);
    va_list again;
    va_copy(again, arguments);
    int length = vsnprintf(NULL, 0, format, again);
    va_end(again);
    size = MIN(size, (size_t)MAX(length, 0) + 1);
    writes(operation, to, size);
    /* Code that prints a buffer onto itself relies on sprintf, which does not clear it first. */
    return size > (size_t)length ? vsprintf(to, format, arguments)
                                 : vsnprintf(to, size, format, arguments);
}

__attribute__((format(printf, 3, 0))) static int
model_vsnprintf(char *to, size_t size, const char *format, va_list arguments)
{
    return format_into(to, size, format, arguments, CALLER_PC);
}

__attribute__((format(printf, 2, 0))) static int model_vsprintf(char *to, const char *format,
                                                                va_list arguments)
{
    return format_into(to, SIZE_MAX, format, arguments, CALLER_PC);
}

__attribute__((format(printf, 3, 4))) static int model_snprintf(char *to, size_t size,
                                                                const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = format_into(to, size, format, arguments, CALLER_PC);
    va_end(arguments);
    return length;
}

__attribute__((format(printf, 2, 3))) static int model_sprintf(char *to, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = format_into(to, SIZE_MAX, format, arguments, CALLER_PC);
    va_end(arguments);
    return length;
}

static void model_qsort(void *items, size_t count, size_t size,
                        int (*order)(const void *, const void *))
{
    writes(begin(items, CALLER_PC), items, count * size);
    qsort(items, count, size, order);
}

const struct binding string_bindings[] = {
    BIND(memcpy, model_memcpy),         BIND(memmove, model_memcpy),
    BIND(mempcpy, model_mempcpy),       BIND(memset, model_memset),
    BIND(bzero, model_bzero),           BIND(explicit_bzero, model_bzero),
    BIND(memcmp, model_memcmp),         BIND(bcmp, model_memcmp),
    BIND(memchr, model_memchr),         BIND(strlen, model_strlen),
    BIND(strnlen, model_strnlen),       BIND(strcpy, model_strcpy),
    BIND(stpcpy, model_stpcpy),         BIND(strncpy, model_strncpy),
    BIND(strcat, model_strcat),         BIND(strncat, model_strncat),
    BIND(strcmp, model_strcmp),         BIND(strncmp, model_strncmp),
    BIND(strcasecmp, model_strcasecmp), BIND(strncasecmp, model_strncasecmp),
    BIND(strchr, model_strchr),         BIND(strrchr, model_strrchr),
    BIND(strstr, model_strstr),         BIND(strtok, model_strtok),
    BIND(gmtime, model_gmtime),         BIND(localtime, model_localtime),
    BIND(snprintf, model_snprintf),     BIND(vsnprintf, model_vsnprintf),
    BIND(sprintf, model_sprintf),       BIND(vsprintf, model_vsprintf),
    BIND(qsort, model_qsort),           BIND(__memcpy_chk, model_memcpy),
    BIND(__memmove_chk, model_memcpy),  BIND(__memset_chk, model_memset),
    BIND(__strcpy_chk, model_strcpy),   {0},
};
