#include "compile/recipe.h"

#include "base/file.h"
#include "compile/argv.h"
#include "compile/database.h"
#include "compile/flags.h"
#include "compile/include_path.h"
#include "compile/paths.h"
#include "compile/root.h"

#include <string.h>

/* The flags that every file gets. The user's -I comes before all other directories, and the user's
 * other flags come last, so that both win. */
struct common_flags {
    GPtrArray *first, *last;
};

struct unit *recipe_unit(const struct recipe *recipe, const char *path)
{
    FOR_EACH (struct unit, unit, recipe->units)
        if (g_str_equal(unit->source, path))
            return unit;
    return NULL;
}

void recipe_replace_source(struct recipe *recipe, const struct recipe *built, const char *path,
                           const char *replacement)
{
    FOR_EACH (struct unit, unit, recipe->units) {
        if (!g_str_equal(unit->source, path)) {
            unit->is_built = recipe_unit(built, unit->source);
            continue;
        }
        unit->source = g_intern_string(replacement);
        g_ptr_array_insert(unit->flags, 0, g_path_get_dirname(path));
        g_ptr_array_insert(unit->flags, 0, g_strdup("-iquote"));
    }
}

void recipe_free(struct recipe *recipe)
{
    g_ptr_array_unref(recipe->headers.paths);
    g_ptr_array_unref(recipe->headers.flags);
    g_ptr_array_unref(recipe->units);
    g_ptr_array_unref(recipe->unused);
    g_ptr_array_unref(recipe->libs);
    g_clear_pointer(&recipe->command, g_ptr_array_unref);
    g_free(recipe);
}

static bool ask_pkg_config(const char *option, const char *package, GPtrArray *flags,
                           GError **error)
{
    g_autoptr(GPtrArray) command = list_new();
    g_autofree char *output = NULL;
    list_add(command, "pkg-config");
    list_add(command, option);
    list_add(command, "--");
    list_add(command, package);
    return argv_run(command, intern_printf("pkg-config does not know the package %s", package),
                    &output, NULL, error) &&
           argv_add_quoted(flags, output, error);
}

static bool read_common_flags(const struct config *config, const char *root,
                              const struct common_flags *common, GPtrArray *libs, GError **error)
{
    g_autoptr(GPtrArray) expanded = list_new(), own = list_new(), packages = list_new();
    if (!flags_expand(config->libs, NULL, root, libs, error) ||
        !flags_expand(config->cflags, NULL, root, expanded, error))
        return false;
    flags_sort(expanded, NULL, own, libs);
    FOR_EACH (const char, package, config->packages)
        if (!ask_pkg_config("--cflags", package, packages, error) ||
            !ask_pkg_config("--libs", package, libs, error))
            return false;
    /* The runtimes that are added later must be shared ones. */
    g_autofree char *all_libs = list_join(libs, " ");
    if (strstr(all_libs, "-Bstatic"))
        list_add(libs, "-Wl,-Bdynamic");
    flags_sort(packages, NULL, common->last, NULL);
    FOR_EACH (const char, flag, own)
        list_add(g_str_has_prefix(flag, "-I") ? common->first : common->last, flag);
    return true;
}

static struct unit *find_unit(const GPtrArray *units, const char *source)
{
    FOR_EACH (struct unit, unit, units)
        if (paths_same_file(unit->source, source))
            return unit;
    return NULL;
}

static char *stem_of(const char *path)
{
    char *name = g_path_get_basename(path), *dot = strrchr(name, '.');
    if (dot)
        *dot = '\0';
    return name;
}

/* Scores how likely a unit is to implement a header. */
static int kinship(const struct unit *unit, const char *header)
{
    enum { IN_C = 1, SAME_STEM = 2, INCLUDES_IT = 4, IN_LIBRARY = 8 };
    g_autofree char *own_stem = stem_of(unit->source), *stem = stem_of(header);
    g_autofree char *name = g_path_get_basename(header), *text = NULL;
    if (unit->language == LANGUAGE_ASSEMBLY)
        return 0;
    bool includes = g_file_get_contents(unit->source, &text, NULL, NULL) && strstr(text, name);
    return (unit->language == LANGUAGE_C) * IN_C + g_str_equal(own_stem, stem) * SAME_STEM +
           includes * INCLUDES_IT + (unit->origin != ORIGIN_SPARE) * IN_LIBRARY;
}

/* Returns the file by which the library is known among the compile commands. */
static const char *landmark(const struct config *config)
{
    return list_at(config->headers->len ? config->headers : config->program, 0);
}

/* The headers, and a source that has no compile command, get the flags of the closest unit. Returns
 * NULL if there are no commands. */
static const struct unit *closest_unit(const GPtrArray *commands, const struct config *config)
{
    enum { NAMED = 16 };
    const struct unit *best = NULL;
    int best_score = 0;
    FOR_EACH (const struct unit, unit, commands) {
        int score =
            kinship(unit, landmark(config)) + list_has(config->sources, unit->source) * NAMED;
        if (!best || score > best_score) {
            best = unit;
            best_score = score;
        }
    }
    return best;
}

static void compose_flags(GPtrArray *to, const struct common_flags *common,
                          const struct unit *command, enum language language)
{
    list_add_all(to, common->first);
    if (command)
        flags_add_for(to, command->flags, language);
    flags_add_for(to, common->last, language);
}

static void add_unit(struct recipe *recipe, const char *source, enum origin origin,
                     const struct common_flags *common, const struct unit *command,
                     const struct unit *fallback)
{
    struct unit *unit = unit_new(source, origin);
    if (command) {
        unit->language = command->language;
        unit->compiler = command->compiler;
        unit->target = command->target;
    }
    compose_flags(unit->flags, common, command ? command : fallback, unit->language);
    g_ptr_array_add(recipe->units, unit);
}

/* Named sources are the only ones; without any, every compile command gives one. */
static bool add_units(struct recipe *recipe, const struct config *config, const char *root,
                      const struct common_flags *common, GError **error)
{
    g_autoptr(GPtrArray) commands =
        config->compile_commands
            ? database_read(config->compile_commands, landmark(config), root, error)
            : g_ptr_array_new();
    if (!commands)
        return false;
    const struct unit *closest = closest_unit(commands, config);
    compose_flags(recipe->headers.flags, common, closest, LANGUAGE_C);
    g_autoptr(GPtrArray) sources = list_new();
    list_add_all(sources, config->program);
    list_add_all(sources, config->sources);
    FOR_EACH (const char, source, sources) {
        if (!file_fits(source, error))
            return false;
        if (!language_of(source))
            return refuse(error, "%s is not a source in C (.c), C++ (.cpp) or assembly (.S)",
                          source);
        if (!find_unit(recipe->units, source))
            add_unit(recipe, source,
                     list_has(config->program, source) ? ORIGIN_PROGRAM : ORIGIN_NAMED, common,
                     find_unit(commands, source), closest);
    }
    FOR_EACH (const struct unit, command, commands)
        if (!config->sources->len && !list_has(config->program, command->source))
            add_unit(recipe, command->source, command->origin, common, command, NULL);
    return true;
}

static bool find_headers(struct header_set *headers, const GPtrArray *names, GError **error)
{
    FOR_EACH (const char, name, names) {
        char *path = include_path_find(name, headers->flags, error);
        if (!path)
            return false;
        g_ptr_array_add(headers->paths, path);
    }
    return true;
}

/* The original directories stay on the path, for the generated headers beside the files. */
static void move_to_root(struct recipe *recipe, const char *root)
{
    g_autoptr(GPtrArray) headers = list_new();
    list_add_all(headers, recipe->headers.paths);
    recipe->moved_files =
        root_move_flags(root, recipe->headers.paths) + root_move_flags(root, recipe->libs);
    root_move_flags(root, recipe->headers.flags);
    include_path_extend(recipe->headers.flags, recipe->headers.paths);
    include_path_add_last(recipe->headers.flags, headers);
    FOR_EACH (struct unit, unit, recipe->units) {
        const char *moved = root_path(root, unit->source);
        root_move_flags(root, unit->flags);
        include_path_extend(unit->flags, recipe->headers.paths);
        list_add(headers, unit->source);
        include_path_add_last(unit->flags, headers);
        g_ptr_array_set_size(headers, (int)headers->len - 1);
        if (moved == unit->source && root_relative(moved))
            unit->origin = ORIGIN_SPARE;
        recipe->moved_files += moved != unit->source;
        unit->source = moved;
    }
}

/* A program includes what it needs, so the stubs get none of the headers. */
static void settle_program(struct recipe *recipe, const struct config *config)
{
    recipe->command = list_new();
    list_add(recipe->command, list_at(config->program, 0)); /* some programs look for this file */
    list_add_all(recipe->command, config->program_arguments);
    FOR_EACH (struct unit, unit, recipe->units)
        if (unit->origin == ORIGIN_PROGRAM)
            list_add(unit->flags, "-DDUET_TEST");
}

static bool fill(struct recipe *recipe, const struct config *config, const char *root,
                 GError **error)
{
    g_autoptr(GPtrArray) first = list_new(), last = list_new();
    const struct common_flags common = {first, last};
    if (!config->headers->len && !config->program->len)
        return refuse(error,
                      "no header to read the API from. Name one, as in: duet run lib.h lib.c");
    if (!read_common_flags(config, root, &common, recipe->libs, error) ||
        !add_units(recipe, config, root, &common, error) ||
        !find_headers(&recipe->headers, config->headers, error))
        return false;
    if (root)
        move_to_root(recipe, root);
    FOR_EACH (struct unit, unit, recipe->units)
        include_path_extend(unit->flags, recipe->headers.paths);
    if (config->program->len) {
        settle_program(recipe, config);
        return true;
    }
    include_path_extend(recipe->headers.flags, recipe->headers.paths);
    FOR_EACH (const char, header, recipe->headers.paths) {
        list_add(recipe->headers.flags, "-include");
        list_add(recipe->headers.flags, header);
    }
    return true;
}

struct recipe *recipe_make_at(const struct config *config, const char *root, GError **error)
{
    struct recipe *recipe = g_new(struct recipe, 1);
    *recipe = (struct recipe){.headers = {list_new(), list_new(), false},
                              .units = g_ptr_array_new_with_free_func(unit_free),
                              .unused = g_ptr_array_new_with_free_func(unit_free),
                              .libs = list_new()};
    if (fill(recipe, config, root, error))
        return recipe;
    recipe_free(recipe);
    return NULL;
}

struct recipe *recipe_make(const struct config *config, GError **error)
{
    return recipe_make_at(config, NULL, error);
}
