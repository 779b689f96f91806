#include "base/support.h"

#include <glib/gstdio.h>
#include <string.h>

enum { MAX_JSON_SIZE = 64 << 20 };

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

static size_t edit_distance(const char *a, const char *b)
{
    size_t length = strlen(b);
    g_autofree size_t *row = g_new(size_t, length + 1);
    for (size_t j = 0; j <= length; j++)
        row[j] = j;
    for (; *a; a++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= length; j++) {
            size_t replaced = diagonal + (g_ascii_tolower(*a) != g_ascii_tolower(b[j - 1]));
            diagonal = row[j];
            row[j] = MIN(replaced, MIN(row[j], row[j - 1]) + 1);
        }
    }
    return row[length];
}

char *suggest(const char *name, const GPtrArray *candidates)
{
    const char *best = NULL;
    size_t least = strlen(name) / 3 + 2;
    FOR_EACH (const char, candidate, candidates) {
        size_t distance = edit_distance(name, candidate);
        if (distance < least) {
            least = distance;
            best = candidate;
        }
    }
    return best ? g_strdup_printf(" Did you mean %s?", best) : g_strdup("");
}

/* cJSON_Minify would do, but the line of an error would be lost. */
static void blank_comments(char *text)
{
    for (char *at = text; *at; at++) {
        if (*at == '"') {
            while (at[1] && *++at != '"')
                at += *at == '\\' && at[1];
            continue;
        }
        if (at[0] != '/' || (at[1] != '/' && at[1] != '*'))
            continue;
        char *end = at[1] == '/' ? at + strcspn(at, "\r\n") : strstr(at + 2, "*/");
        if (!end)
            return;
        for (end += at[1] == '*' ? 2 : 0; at < end; at++)
            *at = *at == '\n' ? '\n' : ' ';
        at--;
    }
}

static bool check_format(const char *path, const cJSON *json, int format, GError **error)
{
    const cJSON *given = cJSON_GetObjectItemCaseSensitive(json, "format");
    if (!cJSON_IsObject(json))
        return refuse(error, "%s: expected a JSON object", path);
    if (given && (!cJSON_IsNumber(given) || given->valuedouble < 1))
        return refuse(error, "%s: \"format\" must be the number %d", path, format);
    if (given && given->valuedouble > format)
        return refuse(error, "%s has format %g, and this duet reads up to %d. Upgrade duet.", path,
                      given->valuedouble, format);
    return true;
}

/* A path may have bytes that are not UTF-8, and JSON may not. Each is stored as a private-use
 * character. */
enum { STRAY_BYTES = 0xf0000 };

static char *hide_stray_bytes(const char *text)
{
    GString *out = g_string_new(NULL);
    for (const char *end; !g_utf8_validate(text, -1, &end); text = end + 1)
        g_string_append_unichar(g_string_append_len(out, text, end - text),
                                STRAY_BYTES + (guchar)*end);
    return g_string_free(g_string_append(out, text), false);
}

static void restore_stray_bytes(char *text)
{
    for (const char *at = text; *at;) {
        const char *next = g_utf8_next_char(at);
        gunichar byte = g_utf8_get_char(at) - STRAY_BYTES;
        if (byte > SCHAR_MAX && byte <= UCHAR_MAX)
            *text++ = (char)byte;
        else
            text = (char *)memmove(text, at, (size_t)(next - at)) + (next - at);
        at = next;
    }
    *text = '\0';
}

cJSON *json_parse_file(const char *path, GError **error)
{
    g_autofree char *text = NULL;
    size_t size;
    GStatBuf status;
    if (g_stat(path, &status) == 0 && status.st_size > MAX_JSON_SIZE) {
        refuse(error, "%s is larger than the limit of %d MiB", path, MAX_JSON_SIZE >> 20);
        return NULL;
    }
    if (!g_file_get_contents(path, &text, &size, error))
        return NULL;
    if (!g_utf8_validate_len(text, size, NULL)) {
        refuse(error, "%s is not in UTF-8. Save it with that encoding.", path);
        return NULL;
    }
    restore_stray_bytes(text);
    blank_comments(text);
    const char *end = text;
    cJSON *json = cJSON_ParseWithOpts(text, &end, true);
    if (json)
        return json;
    unsigned line = 1;
    for (const char *at = text; at < end; at++)
        line += *at == '\n';
    refuse(error, "%s:%u: not valid JSON. Look for a missing or extra comma, quote or bracket.",
           path, line);
    return NULL;
}

cJSON *json_read(const char *path, int format, GError **error)
{
    g_autoptr(cJSON) json = json_parse_file(path, error);
    return json && check_format(path, json, format, error) ? g_steal_pointer(&json) : NULL;
}

bool file_write(const char *path, const char *text, GError **error)
{
    return g_file_set_contents_full(
        path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING, 0666,
        error);
}

bool json_write(const char *path, const cJSON *json, GError **error)
{
    g_autofree char *text = cJSON_Print(json), *valid = hide_stray_bytes(text);
    g_autofree char *ended = g_strconcat(valid, "\n", NULL);
    return file_write(path, ended, error);
}

const char *json_text(const cJSON *object, const char *key)
{
    const char *text = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(object, key));
    return text ? text : "";
}

double json_number(const cJSON *object, const char *key)
{
    const cJSON *item = cJSON_GetObjectItemCaseSensitive(object, key);
    return cJSON_IsNumber(item) ? item->valuedouble : 0;
}

cJSON *json_from_list(const GPtrArray *list)
{
    cJSON *array = cJSON_CreateArray();
    FOR_EACH (const char, text, list)
        cJSON_AddItemToArray(array, cJSON_CreateString(text));
    return array;
}

cJSON *json_append_object(cJSON *array)
{
    cJSON *object = cJSON_CreateObject();
    cJSON_AddItemToArray(array, object);
    return object;
}
