#include "compile/program.h"

#include "base/file.h"
#include "compile/compiler.h"

static bool compile_plainly(const struct compiler *compiler, const char *directory,
                            const char *source, const GPtrArray *flags, GPtrArray *link,
                            GError **error)
{
    g_autoptr(GPtrArray) command = list_new();
    g_autofree char *object = g_strdup_printf("%s/program-%u.o", directory, link->len);
    g_autofree char *what = g_strdup_printf("%s does not compile", source);
    list_add_all(command, compiler->words);
    list_add_all(command, flags);
    argv_add_words(command, "-w -Wno-error -c -o");
    list_add(command, object);
    list_add(command, source);
    list_add(link, object);
    return argv_run(command, what, NULL, error);
}

char *build_program(const struct recipe *recipe, const char *directory, const GPtrArray *sources,
                    const char *header, GError **error)
{
    g_autoptr(GPtrArray) link = list_new(), flags = list_new();
    g_autofree char *path = g_build_filename(directory, "wrappers.h", NULL);
    g_autofree char *program = g_build_filename(directory, "program", NULL);
    struct compiler *compiler = compiler_find(error);
    if (!compiler)
        return NULL;
    bool built = file_write(path, header, error);
    list_add_all(link, compiler->words);
    list_add_all(flags, recipe->headers.flags);
    list_add(flags, "-include");
    list_add(flags, path);
    FOR_EACH (const char, source, sources)
        built = built && compile_plainly(compiler, directory, source, flags, link, error);
    FOR_EACH (const struct unit, unit, recipe->units)
        built =
            built && compile_plainly(compiler, directory, unit->source, unit->flags, link, error);
    compiler_free(compiler);
    argv_add_libraries(link, recipe->libs);
    argv_add_words(link, "-lm -pthread -o");
    list_add(link, program);
    return built && argv_run(link,
                             "the test program does not link; add its libraries, as with -lcunit",
                             NULL, error)
               ? g_steal_pointer(&program)
               : NULL;
}
