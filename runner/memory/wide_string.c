/* The functions on wide strings whose code in libc reads past their ends. */
#include "runner/memory/string_operation.h"

#include <wchar.h>

enum { WIDTH = sizeof(wchar_t) };

static size_t read_wide(struct operation operation, const wchar_t *text, size_t limit)
{
    size_t length = wcsnlen(text, limit);
    reads(operation, text, MIN(length + 1, limit) * WIDTH);
    return length;
}

#define NO_LIMIT (SIZE_MAX / WIDTH / 2)

static size_t model_wcslen(const wchar_t *text)
{
    return read_wide(begin(text, CALLER_PC), text, NO_LIMIT);
}

static size_t model_wcsnlen(const wchar_t *text, size_t limit)
{
    return read_wide(begin(text, CALLER_PC), text, limit);
}

static wchar_t *model_wcscpy(wchar_t *to, const wchar_t *from)
{
    struct operation operation = begin(from, CALLER_PC);
    size_t size = (read_wide(operation, from, NO_LIMIT) + 1) * WIDTH;
    writes(operation, to, size);
    return memmove(to, from, size);
}

static wchar_t *model_wcschr(const wchar_t *text, wchar_t wanted)
{
    struct operation operation = begin(text, CALLER_PC);
    reads(operation, text, (size_t)(wcschrnul(text, wanted) - text + 1) * WIDTH);
    return wcschr(text, wanted);
}

static wchar_t *model_wcsrchr(const wchar_t *text, wchar_t wanted)
{
    read_wide(begin(text, CALLER_PC), text, NO_LIMIT);
    return wcsrchr(text, wanted);
}

static int compare(const wchar_t *a, const wchar_t *b, size_t limit, uintptr_t pc)
{
    struct operation operation = begin(a, pc);
    size_t same = 0;
    while (same < limit && a[same] && a[same] == b[same])
        same++;
    size_t count = MIN(same + 1, limit);
    reads(operation, a, count * WIDTH);
    reads(operation, b, count * WIDTH);
    return wmemcmp(a, b, count);
}

static int model_wcscmp(const wchar_t *a, const wchar_t *b)
{
    return compare(a, b, NO_LIMIT, CALLER_PC);
}

static int model_wcsncmp(const wchar_t *a, const wchar_t *b, size_t limit)
{
    return compare(a, b, limit, CALLER_PC);
}

static wchar_t *model_wmemchr(const wchar_t *items, wchar_t wanted, size_t count)
{
    struct operation operation = begin(items, CALLER_PC);
    wchar_t *found = wmemchr(items, wanted, count);
    reads(operation, items, (found ? (size_t)(found - items) + 1 : count) * WIDTH);
    return found;
}

static int model_wmemcmp(const wchar_t *a, const wchar_t *b, size_t count)
{
    struct operation operation = begin(a, CALLER_PC);
    reads(operation, a, count * WIDTH);
    reads(operation, b, count * WIDTH);
    return wmemcmp(a, b, count);
}

static wchar_t *model_wmemset(wchar_t *to, wchar_t item, size_t count)
{
    writes(begin(to, CALLER_PC), to, count * WIDTH);
    return wmemset(to, item, count);
}

const struct binding wide_string_bindings[] = {
    BIND(wcslen, model_wcslen),   BIND(wcsnlen, model_wcsnlen),       BIND(wcscpy, model_wcscpy),
    BIND(wcschr, model_wcschr),   BIND(wcsrchr, model_wcsrchr),       BIND(wcscmp, model_wcscmp),
    BIND(wcsncmp, model_wcsncmp), BIND(wmemchr, model_wmemchr),       BIND(wmemcmp, model_wmemcmp),
    BIND(wmemset, model_wmemset), BIND(__wmemset_chk, model_wmemset), {0},
};
