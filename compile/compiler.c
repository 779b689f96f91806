#include "compile/compiler.h"

#include "compile/argv.h"

#include <string.h>

GPtrArray *compiler_command(const struct compiler *compiler)
{
    GPtrArray *command = list_new();
    list_add_all(command, compiler->words);
    return command;
}

void compiler_add_source(GPtrArray *command, const struct unit *unit)
{
    if (unit->language != LANGUAGE_ASSEMBLY)
        argv_add_words(command, unit->language == LANGUAGE_CXX ? "-x c++" : "-x c");
    list_add(command, unit->source);
}

static const struct unit *first_in(const GPtrArray *units, enum language language)
{
    FOR_EACH (const struct unit, unit, units)
        if (unit->language == language)
            return unit;
    return NULL;
}

static const char *variable(const char *name)
{
    const char *value = g_getenv(name);
    return value && *value ? value : NULL;
}

/* Returns the compiler of a unit's command, quoted for the shell, or NULL if it is not installed.
 */
static const char *recorded(const struct unit *unit)
{
    g_autofree char *path = unit && unit->compiler ? g_find_program_in_path(unit->compiler) : NULL;
    g_autofree char *quoted = path ? g_shell_quote(path) : NULL;
    return g_intern_string(quoted);
}

static bool identify(struct compiler *compiler, const char *name, const char *role, GError **error)
{
    g_autofree char *version = NULL;
    bool parsed = argv_add_quoted(compiler->words, name, error);
    g_autoptr(GPtrArray) command = compiler_command(compiler);
    list_add(command, "--version");
    if (!parsed || !argv_run(command, "it does not run", &version, NULL, error)) {
        g_prefix_error(error, "%s: ", role);
        return false;
    }
    compiler->is_clang = strstr(version, "clang");
    return true;
}

bool toolchain_find(struct toolchain *toolchain, const GPtrArray *units, GError **error)
{
    const struct unit *cxx_unit = first_in(units, LANGUAGE_CXX);
    const char *c = variable("CC"), *cxx = variable("CXX");
    *toolchain = (struct toolchain){{list_new(), false}, {list_new(), false}};
    if (!cxx && !c)
        cxx = recorded(cxx_unit);
    if (!c)
        c = recorded(first_in(units, LANGUAGE_C));
    if (!c)
        c = "cc";
    return identify(&toolchain->c, c, "the C compiler, which $CC names", error) &&
           (!cxx_unit ||
            identify(&toolchain->cxx, cxx ? cxx : c, "the C++ compiler, which $CXX names", error));
}

void toolchain_clear(struct toolchain *toolchain)
{
    g_ptr_array_unref(toolchain->c.words);
    g_ptr_array_unref(toolchain->cxx.words);
}

const struct compiler *toolchain_for(const struct toolchain *toolchain, enum language language)
{
    return language == LANGUAGE_CXX ? &toolchain->cxx : &toolchain->c;
}
