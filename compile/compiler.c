#include "compile/compiler.h"

void argv_add_words(GPtrArray *command, const char *words)
{
    g_auto(GStrv) split = g_strsplit(words, " ", 0);
    for (char **word = split; *word; word++)
        list_add(command, *word);
}

bool argv_run(const GPtrArray *command, const char *what, char **output, GError **error)
{
    g_autofree char *complaint = NULL, *ignored = NULL;
    int status;
    if (!g_spawn_sync(NULL, (char **)command->pdata, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL,
                      output ? output : &ignored, &complaint, &status, error))
        return false;
    return !status || refuse(error, "%s:\n%s", what, g_strchomp(complaint));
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

void compiler_free(struct compiler *compiler)
{
    g_ptr_array_unref(compiler->words);
    g_free(compiler->version);
    g_free(compiler);
}

struct compiler *compiler_find(GError **error)
{
    const char *named = g_getenv("CC");
    g_auto(GStrv) words = NULL;
    if (!g_shell_parse_argv(named && *named ? named : "cc", NULL, &words, error))
        return NULL;
    struct compiler *compiler = g_new(struct compiler, 1);
    *compiler = (struct compiler){list_new(), NULL};
    for (char **word = words; *word; word++)
        list_add(compiler->words, *word);
    g_autoptr(GPtrArray) command = list_new();
    list_add_all(command, compiler->words);
    list_add(command, "--version");
    if (argv_run(command, "it does not run", &compiler->version, error))
        return compiler;
    g_prefix_error(error, "the C compiler, which $CC names: ");
    compiler_free(compiler);
    return NULL;
}
