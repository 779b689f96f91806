#include "compile/mention.h"

#include <stdlib.h>
#include <string.h>

/* Returns the name that the source has for a symbol, which the caller frees, or NULL for a symbol
 * of the C++ runtime. A mangled name has the form _Z[N]<length><name><length><name>..., and the
 * last name is the entity's. */
static char *source_name(const char *symbol)
{
    if (!g_str_has_prefix(symbol, "_Z"))
        return g_strdup(symbol);
    const char *at = symbol + strcspn(symbol, G_CSET_DIGITS), *name = NULL;
    size_t length = 0;
    if (memchr(symbol, 'S', (size_t)(at - symbol)))
        return NULL;
    while (g_ascii_isdigit(*at) && (!name || symbol[2] == 'N')) {
        char *end;
        length = strtoul(at, &end, 10);
        name = end;
        at = name + strnlen(name, length);
    }
    return name ? g_strndup(name, length) : NULL;
}

static bool is_name_part(char character)
{
    return g_ascii_isalnum(character) || character == '_';
}

static enum mention classify(const char *text, const char *at, size_t length)
{
    if ((at > text && is_name_part(at[-1])) || is_name_part(at[length]))
        return MENTION_NONE;
    const char *line = at, *end = at + strcspn(at, "\n");
    while (line > text && line[-1] != '\n')
        line--;
    bool only_declares =
        end[-1] == ';' && (end[-2] == ')' || strncmp(line, "extern", strlen("extern")) == 0);
    return is_name_part(*line) && !only_declares ? MENTION_DEFINITION : MENTION_USE;
}

enum mention mention_find(const struct unit *unit, const GPtrArray *symbols)
{
    g_autofree char *text = NULL;
    enum mention best = MENTION_NONE;
    if (!g_file_get_contents(unit->source, &text, NULL, NULL))
        return best;
    FOR_EACH (const char, symbol, symbols) {
        g_autofree char *name = source_name(symbol);
        for (const char *at = text; name && *name && (at = strstr(at, name)); at++) {
            enum mention mention = classify(text, at, strlen(name));
            best = MAX(best, mention);
        }
    }
    return best;
}
