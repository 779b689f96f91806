/* What the driver's folders share on top of GLib. The worker does not use it. */
#ifndef DUET_BASE_SUPPORT_H
#define DUET_BASE_SUPPORT_H

#include <cjson/cJSON.h>
#include <glib.h>
#include <stdbool.h>

enum status {
    STATUS_CLEAN = 0,
    STATUS_FINDINGS = 1,
    STATUS_BAD_INPUT = 2,
    STATUS_NOTHING_TESTED = 3,
    STATUS_FAULT = 4,
};

/* The code of an error in this domain is an exit status. Any other error is bad input. */
#define DUET_ERROR (g_quark_from_static_string("duet"))

/* Sets an error for bad input, and returns false. */
G_GNUC_PRINTF(2, 3) bool refuse(GError **error, const char *format, ...);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(cJSON, cJSON_Delete)

/* A list of strings that it owns. */
GPtrArray *list_new(void);
void list_add(GPtrArray *list, const char *text);
void list_add_all(GPtrArray *list, const GPtrArray *more);
bool list_has(const GPtrArray *list, const char *text);
void list_sort(GPtrArray *list);
char *list_join(const GPtrArray *list, const char *separator);

static inline const char *list_at(const GPtrArray *list, unsigned index)
{
    return list->pdata[index];
}

/* Declares `item`, a pointer to `type`, and visits the elements of a GPtrArray. */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define FOR_EACH(type, item, array)                                                                \
    for (type * item, **item##_at = (type **)(array)->pdata;                                       \
         item##_at && item##_at < (type **)(array)->pdata + (array)->len &&                        \
         (item = *item##_at, true);                                                                \
         item##_at++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* " Did you mean X?" if one of the candidates is close, and otherwise "". */
char *suggest(const char *name, const GPtrArray *candidates);

/* The file may have comments. */
cJSON *json_parse_file(const char *path, GError **error);

/* The same for an object whose "format" is at most `format`. */
cJSON *json_read(const char *path, int format, GError **error);

/* Replaces the file in one step, or leaves it as it was. */
bool json_write(const char *path, const cJSON *json, GError **error);
bool file_write(const char *path, const char *text, GError **error);

/* "" or 0 when the member is absent. */
const char *json_text(const cJSON *object, const char *key);
double json_number(const cJSON *object, const char *key);

cJSON *json_from_list(const GPtrArray *list);
cJSON *json_append_object(cJSON *array);

/* Builds a file into the program as the string `name`. */
#define EMBED(name, file)                                                                          \
    __asm__(".pushsection .rodata\n" #name ": .incbin \"" SOURCE_DIR "/" file "\"\n"               \
            ".byte 0\n.popsection");                                                               \
    extern const char name[] /* NOLINT(bugprone-macro-parentheses) */

#endif
