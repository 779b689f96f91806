/* JSON files as people save them, on top of cJSON. */
#ifndef DUET_BASE_JSON_H
#define DUET_BASE_JSON_H

#include "base/support.h"

#include <cjson/cJSON.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(cJSON, cJSON_Delete)

/* Parses a file, which may have comments. The caller frees the result. NULL on error. */
cJSON *json_parse_file(const char *path, GError **error);

/* Like json_parse_file, but the file must hold an object whose "format" is at most `format`. */
cJSON *json_read(const char *path, int format, GError **error);

/* Like json_read, for a file of up to `limit` bytes. */
cJSON *json_read_up_to(const char *path, int format, size_t limit, GError **error);

/* Replaces the file in one step, or leaves it as it was. */
bool json_write(const char *path, const cJSON *json, GError **error);

/* Return a member's value, or "" or 0 when it is absent. The object owns the text. */
const char *json_text(const cJSON *object, const char *key);
double json_number(const cJSON *object, const char *key);

cJSON *json_from_list(const GPtrArray *list);
cJSON *json_append_object(cJSON *array);

#endif
