#include "cluster/demangle.h"

#include <glib.h>
#include <string.h>

/* The Itanium C++ ABI declares this in <cxxabi.h>, which is not C. */
char *__cxa_demangle(const char *mangled, char *buffer, size_t *size, int *status);

/* Returns how much of the text is the name of an operator, whose brackets need not balance. */
static size_t operator_length(const char *text)
{
    static const char word[] = "operator";
    if (!g_str_has_prefix(text, word))
        return 0;
    const char *symbol = text + strlen(word);
    if (*symbol == ' ')
        return strcspn(text, "(<");
    return strlen(word) + (g_str_has_prefix(symbol, "()") ? 2 : strspn(symbol, "<>=!+-*/%&|^~[],"));
}

const char *demangle(const char *symbol)
{
    g_autofree char *full =
        g_str_has_prefix(symbol, "_Z") ? __cxa_demangle(symbol, NULL, NULL, NULL) : NULL;
    if (!full)
        return g_intern_string(symbol);
    g_autoptr(GString) text = g_string_new(full), name = g_string_new(NULL);
    g_string_replace(text, "(anonymous namespace)::", "", 0);
    g_string_replace(text, ") const", ")", 0);
    int depth = 0;
    for (const char *at = text->str; *at;) {
        size_t length = operator_length(at);
        if (!length && strchr("<([", *at))
            depth++;
        else if (!length && strchr(">)]", *at))
            depth--;
        else if (!depth && *at == ' ' && (g_ascii_isalpha(at[1]) || at[1] == '_'))
            g_string_truncate(name, 0); /* that was the type of the result */
        else if (!depth && *at != ' ')
            g_string_append_len(name, at, (gssize)MAX(length, 1));
        at += MAX(length, 1);
    }
    return g_intern_string(name->str);
}
