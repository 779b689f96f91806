#include "compile/argv.h"

#include <string.h>

void argv_add_words(GPtrArray *command, const char *words)
{
    g_auto(GStrv) split = g_strsplit(words, " ", 0);
    for (char **word = split; *word; word++)
        list_add(command, *word);
}

bool argv_add_quoted(GPtrArray *command, const char *text, GError **error)
{
    g_auto(GStrv) split = NULL;
    if (!text[strspn(text, " \t\r\n")])
        return true;
    if (!g_shell_parse_argv(text, NULL, &split, error))
        return false;
    for (char **word = split; *word; word++)
        list_add(command, *word);
    return true;
}

bool argv_run(const GPtrArray *command, const char *what, char **output, char **log, GError **error)
{
    g_autofree char *printed = NULL, *complaint = NULL;
    int status;
    if (!g_spawn_sync(NULL, (char **)command->pdata, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL,
                      &printed, &complaint, &status, error))
        return false;
    if (status)
        return refuse(error, "%s:\n%s", what, g_strchomp(complaint));
    if (output)
        *output = g_steal_pointer(&printed);
    if (log)
        *log = g_steal_pointer(&complaint);
    return true;
}

void argv_add_libraries(GPtrArray *command, const GPtrArray *libs)
{
    FOR_EACH (const char, flag, libs) {
        list_add(command, flag);
        if (!g_str_has_prefix(flag, "-L") && !g_path_is_absolute(flag))
            continue;
        argv_add_words(command, "-Xlinker -rpath -Xlinker");
        g_ptr_array_add(command, *flag == '-' ? g_strdup(flag + 2) : g_path_get_dirname(flag));
    }
}
