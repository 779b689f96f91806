/* Errors, lists and strings for the driver, on top of GLib. The worker does not use it. */
#ifndef DUET_BASE_SUPPORT_H
#define DUET_BASE_SUPPORT_H

#include <glib.h>
#include <stdbool.h>

enum status {
    STATUS_CLEAN = 0,
    STATUS_FINDINGS = 1,
    STATUS_BAD_INPUT = 2,
    STATUS_GAPS = 3,
    STATUS_FAULT = 4,
};

/* The code of an error in this domain is an exit status. Any other error is bad input. */
#define DUET_ERROR (g_quark_from_static_string("duet"))

/* Sets an error for bad input, and returns false. */
G_GNUC_PRINTF(2, 3) bool refuse(GError **error, const char *format, ...);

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

/* Appends a zeroed element to an array that frees its elements. */
void *array_append_new(GPtrArray *array, size_t size);
#define APPEND(array, type) ((type *)array_append_new(array, sizeof(type)))

/* A string that is never freed, and that equal strings share. */
G_GNUC_PRINTF(1, 2) const char *intern_printf(const char *format, ...);

/* Builds a file into the program as the string `name`. */
#define EMBED(name, file)                                                                          \
    __asm__(".pushsection .rodata\n" #name ": .incbin \"" SOURCE_DIR "/" file "\"\n"               \
            ".byte 0\n.popsection");                                                               \
    extern const char name[] /* NOLINT(bugprone-macro-parentheses) */

#endif
