#include "base/json.h"

#include "base/file.h"

#include <string.h>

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
        char *end = at[1] == '/' ? at + strcspn(at, "\n") : strstr(at + 2, "*/");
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

static cJSON *parse_file(const char *path, size_t limit, GError **error)
{
    g_autofree char *text = file_read_up_to(path, limit, error);
    if (!text)
        return NULL;
    if (!g_utf8_validate(text, -1, NULL)) {
        refuse(error, NOT_UTF8, path);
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
    refuse(error, "%s:%u: not valid JSON%s", path, line,
           end - text >= CJSON_NESTING_LIMIT && (*end == '[' || *end == '{')
               ? ", or nested deeper than the limit of " G_STRINGIFY(CJSON_NESTING_LIMIT)
               : ". Look for a missing or extra comma, quote or bracket.");
    return NULL;
}

cJSON *json_parse_file(const char *path, GError **error)
{
    return parse_file(path, MAX_FILE_SIZE, error);
}

cJSON *json_read(const char *path, int format, GError **error)
{
    return json_read_up_to(path, format, MAX_FILE_SIZE, error);
}

cJSON *json_read_up_to(const char *path, int format, size_t limit, GError **error)
{
    g_autoptr(cJSON) json = parse_file(path, limit, error);
    return json && check_format(path, json, format, error) ? g_steal_pointer(&json) : NULL;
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
