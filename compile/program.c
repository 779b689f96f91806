#include "compile/program.h"

#include "base/file.h"
#include "compile/argv.h"
#include "compile/compiler.h"

static bool compile_plainly(const struct toolchain *toolchain, const char *directory,
                            const struct unit *unit, GPtrArray *link, GError **error)
{
    const struct compiler *compiler = toolchain_for(toolchain, unit->language);
    g_autoptr(GPtrArray) command = compiler_command(compiler);
    g_autoptr(GPtrArray) adapted = compiler->is_clang ? clang_flags_adapt(unit->flags) : NULL;
    const char *object = intern_printf("%s/program-%u.o", directory, link->len);
    list_add_all(command, adapted ? adapted : unit->flags);
    argv_add_words(command, "-w -Wno-error -c -o");
    list_add(command, object);
    compiler_add_source(command, unit);
    list_add(link, object);
    return argv_run(command, intern_printf("%s does not compile", unit->source), NULL, NULL, error);
}

static bool build(const struct toolchain *toolchain, const struct recipe *recipe,
                  const char *directory, const GPtrArray *units, const char *program,
                  GError **error)
{
    g_autoptr(GPtrArray) link = compiler_command(&toolchain->c);
    FOR_EACH (const struct unit, unit, units)
        if (!compile_plainly(toolchain, directory, unit, link, error))
            return false;
    argv_add_libraries(link, recipe->libs);
    argv_add_words(link, "-lm -pthread -o");
    list_add(link, program);
    return argv_run(link, "the test program does not link; add its libraries, as with -lcunit",
                    NULL, NULL, error);
}

char *build_program(const struct recipe *recipe, const char *directory, const GPtrArray *sources,
                    const char *header, GError **error)
{
    g_autofree char *path = g_build_filename(directory, "wrappers.h", NULL);
    g_autofree char *program = g_build_filename(directory, "program", NULL);
    g_autoptr(GPtrArray) own = g_ptr_array_new_with_free_func(unit_free), units = g_ptr_array_new();
    FOR_EACH (const char, source, sources) {
        struct unit *unit = unit_new(source, ORIGIN_NAMED);
        list_add_all(unit->flags, recipe->headers.flags);
        list_add(unit->flags, "-include");
        list_add(unit->flags, path);
        g_ptr_array_add(own, unit);
    }
    g_ptr_array_extend(units, own, NULL, NULL);
    g_ptr_array_extend(units, recipe->units, NULL, NULL);
    g_ptr_array_extend(units, recipe->unused, NULL, NULL);
    struct toolchain toolchain;
    bool built = toolchain_find(&toolchain, recipe->units, error) &&
                 file_write(path, header, error) &&
                 build(&toolchain, recipe, directory, units, program, error);
    toolchain_clear(&toolchain);
    return built ? g_steal_pointer(&program) : NULL;
}
