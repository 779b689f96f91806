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

bool word_in(const char *word, const char *vocabulary)
{
    size_t length = strlen(word);
    for (const char *at = vocabulary; length && (at = strstr(at, word)); at++)
        if ((at == vocabulary || at[-1] == ' ') && (!at[length] || at[length] == ' '))
            return true;
    return false;
}

bool words_have(const char *name, const char *vocabulary)
{
    g_auto(GStrv) words = words_split(name);
    for (char **word = words; *word; word++)
        if (word_in(*word, vocabulary))
            return true;
    return false;
}

bool words_end_with(const char *name, const char *vocabulary)
{
    g_auto(GStrv) words = words_split(name);
    unsigned count = g_strv_length(words);
    while (count > 1 && word_in(words[count - 1], "ex ext v full t"))
        count--;
    return count && word_in(words[count - 1], vocabulary);
}

bool words_start_with(const char *name, const char *vocabulary)
{
    g_auto(GStrv) words = words_split(name);
    return words[0] && word_in(words[0], vocabulary);
}

bool letters_have(const char *name, const char *vocabulary)
{
    g_auto(GStrv) words = words_split(name);
    g_auto(GStrv) parts = g_strsplit(vocabulary, " ", 0);
    g_autofree char *letters = g_strjoinv("", words);
    for (char **part = parts; *part; part++)
        if (strstr(letters, *part))
            return true;
    return false;
}
