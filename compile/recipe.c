#include "compile/recipe.h"

#include "base/file.h"

#include <string.h>

static void free_unit(void *data)
{
    struct unit *unit = data;
    g_free(unit->source);
    g_ptr_array_unref(unit->flags);
    g_free(unit);
}

void recipe_free(struct recipe *recipe)
{
    g_ptr_array_unref(recipe->headers.paths);
    g_ptr_array_unref(recipe->headers.flags);
    g_ptr_array_unref(recipe->units);
    g_ptr_array_unref(recipe->libs);
    g_free(recipe);
}

static bool split_words(const char *command, GPtrArray *words, GError **error)
{
    g_auto(GStrv) split = NULL;
    if (!command[strspn(command, " \n")])
        return true;
    if (!g_shell_parse_argv(command, NULL, &split, error))
        return false;
    for (char **word = split; *word; word++)
        list_add(words, *word);
    return true;
}

static bool ask_pkg_config(const char *option, const char *package, GPtrArray *flags,
                           GError **error)
{
    const char *command[] = {"pkg-config", option, "--", package, NULL};
    g_autofree char *output = NULL, *complaint = NULL;
    int status;
    if (!g_spawn_sync(NULL, (char **)command, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &output,
                      &complaint, &status, error))
        return false;
    if (status)
        return refuse(error, "pkg-config does not know the package %s:\n%s", package,
                      g_strchomp(complaint));
    return split_words(output, flags, error);
}

/* Keeps only the flags that change what the source means, and not those for output, warnings or
 * speed. */
static void keep_meaningful(const GPtrArray *words, const char *directory, GPtrArray *flags)
{
    static const char *const with_value[] = {
        "-I", "-D", "-U", "-isystem", "-iquote", "-idirafter", "-include", "-imacros", NULL};
    static const char *const prefixes[] = {"-I",
                                           "-D",
                                           "-U",
                                           "-i",
                                           "-std=",
                                           "-ansi",
                                           "-m",
                                           "-pthread",
                                           "-fms-",
                                           "-fcommon",
                                           "-fgnu89-inline",
                                           "-funsigned-char",
                                           "-fsigned-char",
                                           "-fwrapv",
                                           "-fshort-",
                                           "-fpack-struct",
                                           "-fplan9-"};
    g_autoptr(GPtrArray) kept = list_new();
    for (unsigned i = 1; i < words->len; i++) {
        const char *word = list_at(words, i);
        bool meaningful = false;
        for (size_t j = 0; j < G_N_ELEMENTS(prefixes); j++)
            meaningful |= g_str_has_prefix(word, prefixes[j]);
        if (meaningful)
            list_add(kept, word);
        if (g_strv_contains(with_value, word) && i + 1 < words->len)
            list_add(kept, list_at(words, ++i));
    }
    config_add_flags(flags, kept, directory);
}

static struct unit *find_unit(const GPtrArray *units, const char *source)
{
    FOR_EACH (struct unit, unit, units)
        if (strcmp(unit->source, source) == 0)
            return unit;
    return NULL;
}

static struct unit *add_unit(GPtrArray *units, const char *source)
{
    struct unit *unit = g_new(struct unit, 1);
    *unit = (struct unit){g_strdup(source), list_new()};
    g_ptr_array_add(units, unit);
    return unit;
}

static bool read_entry(const cJSON *entry, GPtrArray *units, GError **error)
{
    g_autoptr(GPtrArray) words = list_new();
    g_autofree char *directory = g_canonicalize_filename(json_text(entry, "directory"), NULL);
    g_autofree char *source = g_canonicalize_filename(json_text(entry, "file"), directory);
    const cJSON *word;
    if (!g_str_has_suffix(source, ".c") || find_unit(units, source))
        return true;
    cJSON_ArrayForEach (word, cJSON_GetObjectItemCaseSensitive(entry, "arguments"))
        if (cJSON_IsString(word))
            list_add(words, word->valuestring);
    if (!words->len && !split_words(json_text(entry, "command"), words, error))
        return false;
    keep_meaningful(words, directory, add_unit(units, source)->flags);
    return true;
}

static bool read_commands(const char *path, GPtrArray *units, GError **error)
{
    g_autoptr(cJSON) json = json_parse_file(path, error);
    const cJSON *entry;
    if (!json)
        return false;
    cJSON_ArrayForEach (entry, json)
        if (cJSON_IsObject(entry) && !read_entry(entry, units, error))
            return false;
    return units->len || refuse(error, "%s has no command that compiles a C file", path);
}

/* Tests and tools are in a project's compile commands too, and each has a main. */
static bool is_program(const char *source)
{
    g_autofree char *text = NULL;
    return g_file_get_contents(source, &text, NULL, NULL) &&
           g_regex_match_simple("^(int\\s+)?main\\s*\\(", text, G_REGEX_MULTILINE | G_REGEX_RAW, 0);
}

static bool add_units(struct recipe *recipe, const struct config *config, GError **error)
{
    g_autoptr(GPtrArray) known = g_ptr_array_new_with_free_func(free_unit);
    if (config->compile_commands && !read_commands(config->compile_commands, known, error))
        return false;
    FOR_EACH (const char, source, config->sources) {
        const struct unit *command = find_unit(known, source);
        struct unit *unit = add_unit(recipe->units, source);
        if (known->len)
            list_add_all(unit->flags, (command ? command : (struct unit *)known->pdata[0])->flags);
    }
    FOR_EACH (const struct unit, command, known)
        if (!config->sources->len && !is_program(command->source))
            list_add_all(add_unit(recipe->units, command->source)->flags, command->flags);
    return true;
}

static bool find_header(struct recipe *recipe, const char *name, GError **error)
{
    g_autoptr(GPtrArray) directories = list_new();
    const char *previous = "";
    FOR_EACH (const char, flag, recipe->headers.flags) {
        if (g_str_has_prefix(flag, "-I") || strcmp(previous, "-isystem") == 0)
            list_add(directories, *flag == '-' ? flag + 2 : flag);
        previous = flag;
    }
    list_add(directories, "/usr/local/include");
    list_add(directories, "/usr/include/x86_64-linux-gnu");
    list_add(directories, "/usr/include");
    FOR_EACH (const char, directory, directories) {
        g_autofree char *path = g_canonicalize_filename(name, directory);
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
            list_add(recipe->headers.paths, path);
            return file_fits(path, error);
        }
    }
    return refuse(error, "%s: No such file or directory, here or on the include path", name);
}

/* The headers' own directories come last, so that they hide nothing. */
static void add_header_directories(const struct recipe *recipe, GPtrArray *flags)
{
    FOR_EACH (const char, header, recipe->headers.paths) {
        list_add(flags, "-idirafter");
        g_ptr_array_add(flags, g_path_get_dirname(header));
    }
}

static bool fill(struct recipe *recipe, const struct config *config, GError **error)
{
    g_autoptr(GPtrArray) common = list_new();
    if (!config->headers->len)
        return refuse(error,
                      "no header to read the API from. Name one, as in: duet run lib.h lib.c");
    list_add_all(recipe->libs, config->libs);
    FOR_EACH (const char, package, config->packages)
        if (!ask_pkg_config("--cflags", package, common, error) ||
            !ask_pkg_config("--libs", package, recipe->libs, error))
            return false;
    list_add_all(common, config->cflags);
    if (!add_units(recipe, config, error))
        return false;
    if (recipe->units->len)
        list_add_all(recipe->headers.flags, ((struct unit *)recipe->units->pdata[0])->flags);
    list_add_all(recipe->headers.flags, common);
    FOR_EACH (const char, header, config->headers)
        if (!find_header(recipe, header, error))
            return false;
    FOR_EACH (struct unit, unit, recipe->units) {
        if (!file_fits(unit->source, error))
            return false;
        list_add_all(unit->flags, common);
        add_header_directories(recipe, unit->flags);
    }
    add_header_directories(recipe, recipe->headers.flags);
    FOR_EACH (const char, header, recipe->headers.paths) {
        list_add(recipe->headers.flags, "-include");
        list_add(recipe->headers.flags, header);
    }
    return true;
}

struct recipe *recipe_make(const struct config *config, GError **error)
{
    struct recipe *recipe = g_new(struct recipe, 1);
    *recipe = (struct recipe){
        {list_new(), list_new(), false}, g_ptr_array_new_with_free_func(free_unit), list_new()};
    if (fill(recipe, config, error))
        return recipe;
    recipe_free(recipe);
    return NULL;
}
