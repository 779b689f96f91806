#include "api/infer/words.h"

#include <string.h>

GStrv words_split(const char *name)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (const char *at = name; *at;) {
        const char *start = at;
        while (g_ascii_isupper(*at) && (at == start || !g_ascii_islower(at[1])))
            at++;
        while (g_ascii_islower(*at))
            at++;
        g_autofree char *word = g_ascii_strdown(start, at - start);
        if (at > start)
            g_strv_builder_add(builder, word);
        else
            at++;
    }
    return g_strv_builder_end(builder);
}

const char *word_in(const char *word, const char *vocabulary)
{
    size_t length = strlen(word);
    for (const char *at = vocabulary; length && (at = strstr(at, word)); at++)
        if ((at == vocabulary || at[-1] == ' ') && (!at[length] || at[length] == ' '))
            return g_intern_string(word);
    return NULL;
}

const char *words_have(const char *name, const char *vocabulary)
{
    g_auto(GStrv) words = words_split(name);
    const char *match = NULL;
    for (char **word = words; *word && !match; word++)
        match = word_in(*word, vocabulary);
    return match;
}

static const char *last_word(GStrv words)
{
    unsigned count = g_strv_length(words);
    while (count > 1 && word_in(words[count - 1], "ex ext v full t"))
        count--;
    return count ? words[count - 1] : "";
}

const char *words_end_with(const char *name, const char *vocabulary)
{
    g_auto(GStrv) words = words_split(name);
    return word_in(last_word(words), vocabulary);
}

const char *words_start_with(const char *name, const char *vocabulary)
{
    g_auto(GStrv) words = words_split(name);
    return words[0] ? word_in(words[0], vocabulary) : NULL;
}

const char *letters_have(const char *name, const char *vocabulary)
{
    g_auto(GStrv) words = words_split(name);
    g_auto(GStrv) parts = g_strsplit(vocabulary, " ", 0);
    g_autofree char *letters = g_strjoinv("", words);
    for (char **part = parts; *part; part++)
        if (strstr(letters, *part))
            return g_intern_string(*part);
    return NULL;
}

const char *letters_end_with(const char *name, const char *vocabulary)
{
    g_auto(GStrv) words = words_split(name);
    const char *match = NULL;
    for (const char *ending = last_word(words); *ending && !match; ending++)
        match = word_in(ending, vocabulary);
    return match;
}
