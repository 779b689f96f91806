#include "base/support.h"

#include "base/edit_distance.h"

#include <string.h>

bool refuse(GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(DUET_ERROR, STATUS_BAD_INPUT, format, arguments));
    va_end(arguments);
    return false;
}

GPtrArray *list_new(void)
{
    return g_ptr_array_new_null_terminated(1, g_free, true);
}

void list_add(GPtrArray *list, const char *text)
{
    g_ptr_array_add(list, g_strdup(text));
}

void list_add_all(GPtrArray *list, const GPtrArray *more)
{
    FOR_EACH (const char, text, more)
        list_add(list, text);
}

bool list_has(const GPtrArray *list, const char *text)
{
    return g_ptr_array_find_with_equal_func((GPtrArray *)list, text, g_str_equal, NULL);
}

static int compare_texts(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

void list_sort(GPtrArray *list)
{
    g_ptr_array_sort(list, compare_texts);
}

char *list_join(const GPtrArray *list, const char *separator)
{
    return list->len ? g_strjoinv(separator, (char **)list->pdata) : g_strdup("");
}

char *suggest(const char *name, const GPtrArray *candidates)
{
    struct closest_name closest = closest_name_start(name, strlen(name));
    FOR_EACH (const char, candidate, candidates)
        closest_name_offer(&closest, candidate);
    return closest.best ? g_strdup_printf(" Did you mean %s?", closest.best) : g_strdup("");
}

const char *intern_printf(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return g_intern_string(text);
}

void *array_append_new(GPtrArray *array, size_t size)
{
    void *element = g_malloc0(size);
    g_ptr_array_add(array, element);
    return element;
}
