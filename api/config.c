#include "api/config.h"

#include "api/language.h"

#include <errno.h>
#include <glob.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum shape {
    SHAPE_TEXTS,
    SHAPE_FILES,
    SHAPE_FLAGS,
    SHAPE_TEXT,
    SHAPE_FILE,
    SHAPE_MAP,
    SHAPE_MAP_OF_LISTS,
    SHAPE_PAIRS
};

static const struct key {
    const char *name;
    enum shape shape;
    size_t offset;
} keys[] = {
#define KEY(name, shape)                                                                           \
    {                                                                                              \
#name, shape, offsetof(struct config, name)                                                \
    }
    KEY(headers, SHAPE_FILES),
    KEY(sources, SHAPE_FILES),
    KEY(cflags, SHAPE_FLAGS),
    KEY(libs, SHAPE_FLAGS),
    KEY(packages, SHAPE_TEXTS),
    KEY(compile_commands, SHAPE_FILE),
    KEY(only, SHAPE_TEXTS),
    KEY(skip, SHAPE_TEXTS),
    KEY(setup, SHAPE_TEXT),
    KEY(arguments, SHAPE_MAP_OF_LISTS),
    KEY(consumes, SHAPE_TEXTS),
    KEY(exclusive, SHAPE_PAIRS),
    KEY(weak, SHAPE_MAP),
    KEY(invariant, SHAPE_TEXT),
    KEY(reference, SHAPE_FILES),
    KEY(accept, SHAPE_MAP_OF_LISTS),
    KEY(unshared, SHAPE_TEXTS),
    KEY(alone, SHAPE_TEXTS),
    KEY(roles, SHAPE_MAP_OF_LISTS),
    KEY(program, SHAPE_FILES),
    KEY(program_arguments, SHAPE_TEXTS),
#undef KEY
};

#define FOR_EACH_KEY(key)                                                                          \
    for (const struct key *(key) = keys; (key) < keys + G_N_ELEMENTS(keys); (key)++)

static bool is_single(const struct key *key)
{
    return key->shape == SHAPE_TEXT || key->shape == SHAPE_FILE;
}

static char **text_of(const struct config *config, const struct key *key)
{
    return (char **)((char *)config + key->offset);
}

static GPtrArray **list_of(const struct config *config, const struct key *key)
{
    return (GPtrArray **)((char *)config + key->offset);
}

static void free_rule(void *data)
{
    struct rule *rule = data;
    g_free(rule->key);
    g_ptr_array_unref(rule->values);
    g_free(rule);
}

struct config *config_new(void)
{
    struct config *config = g_new0(struct config, 1);
    FOR_EACH_KEY (key)
        if (!is_single(key))
            *list_of(config, key) =
                key->shape >= SHAPE_MAP ? g_ptr_array_new_with_free_func(free_rule) : list_new();
    return config;
}

void config_free(struct config *config)
{
    FOR_EACH_KEY (key) {
        if (is_single(key))
            g_free(*text_of(config, key));
        else
            g_ptr_array_unref(*list_of(config, key));
    }
    g_free(config);
}

static bool is_library(const char *path)
{
    return g_str_has_suffix(path, ".so") || g_str_has_suffix(path, ".a") ||
           g_str_has_suffix(path, ".o") || strstr(path, ".so.");
}

/* The options that take a path. A longer one comes before its own prefix. */
static const struct path_option {
    const char *name;
    bool joined;   /* the result has the path in the same word */
    bool searched; /* the compiler looks elsewhere for a path that does not exist */
} path_options[] = {
    {"-I", true, false},           {"-L", true, false},         {"@", true, false},
    {"--sysroot=", true, false},   {"-specs=", true, true},     {"-fplugin=", true, true},
    {"--sysroot", false, false},   {"-isysroot", false, false}, {"-isystem-after", false, false},
    {"-isystem", false, false},    {"-iquote", false, false},   {"-idirafter", false, false},
    {"-include-pch", false, true}, {"-include", false, true},   {"-imacros", false, true},
};

static const struct path_option *find_path_option(const char *flag)
{
    for (size_t i = 0; i < G_N_ELEMENTS(path_options); i++)
        if (g_str_has_prefix(flag, path_options[i].name))
            return &path_options[i];
    return NULL;
}

/* The kernel resolves ".." after a symbolic link differently from GLib, so such a path keeps its
 * dots. */
static char *absolute_path(const char *path, const char *directory)
{
    g_autofree char *base = g_canonicalize_filename(directory ? directory : ".", NULL);
    g_autofree char *literal =
        g_path_is_absolute(path) ? g_strdup(path) : g_build_filename(base, path, NULL);
    g_autofree char *plain = g_canonicalize_filename(path, base);
    g_autofree char *meant = realpath(literal, NULL), *reached = realpath(plain, NULL);
    return meant && g_strcmp0(meant, reached) ? g_steal_pointer(&literal) : g_steal_pointer(&plain);
}

void config_add_flags(GPtrArray *to, const GPtrArray *flags, const char *directory)
{
    static const char *const verbatim[] = {
        "-D", "-o", "-Xlinker", "-Xclang", "-Xpreprocessor", "-Xassembler", NULL};
    for (unsigned i = 0; i < flags->len; i++) {
        const char *flag = list_at(flags, i);
        const struct path_option *option = find_path_option(flag);
        if (!option) {
            g_ptr_array_add(to, *flag != '-' && is_library(flag) ? absolute_path(flag, directory)
                                                                 : g_strdup(flag));
            if (g_strv_contains(verbatim, flag) && i + 1 < flags->len)
                list_add(to, list_at(flags, ++i));
            continue;
        }
        const char *path = flag + strlen(option->name);
        if (!*path && i + 1 < flags->len)
            path = list_at(flags, ++i);
        g_autofree char *absolute = absolute_path(path, directory);
        bool special = *path == '=' || g_str_equal(path, "-"); /* as in -I=/include and -I- */
        bool stays = special || (option->searched && !g_file_test(absolute, G_FILE_TEST_EXISTS));
        if (!option->joined)
            list_add(to, option->name);
        g_ptr_array_add(
            to, g_strconcat(option->joined ? option->name : "", stays ? path : absolute, NULL));
    }
}

static void add_once(GPtrArray *list, const char *text)
{
    if (!list_has(list, text))
        list_add(list, text);
}

bool config_add_file(struct config *config, const char *path, GError **error)
{
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    bool header = g_str_has_suffix(path, ".h");
    /* A header that is not here may be on the include path. */
    if (header && !g_path_is_absolute(path) && !g_file_test(path, G_FILE_TEST_EXISTS))
        add_once(config->headers, path);
    else if (access(path, R_OK) != 0)
        return refuse(error, "%s: %s", path, g_strerror(errno));
    else if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return refuse(
            error, "%s is not a file. Name headers and sources, as in: duet run lib.h lib.c", path);
    else if (header || language_of(path) || is_library(path))
        add_once(header             ? config->headers
                 : is_library(path) ? config->libs
                                    : config->sources,
                 absolute);
    else
        return refuse(error,
                      "%s is not a header (.h), a source (.c, .cpp, .S) or a library (.so, .a, .o)",
                      path);
    return true;
}

bool config_set_program(struct config *config, const GPtrArray *sources, const GPtrArray *arguments,
                        GError **error)
{
    g_ptr_array_set_size(config->program, 0);
    FOR_EACH (const char, source, sources) {
        if (access(source, R_OK) != 0)
            return refuse(error, "%s: %s", source, g_strerror(errno));
        g_ptr_array_add(config->program, g_canonicalize_filename(source, NULL));
    }
    list_add_all(config->program_arguments, arguments);
    return sources->len ||
           refuse(error, "the program comes first, as in: duet test program.c lib.h lib.c");
}

static bool read_texts(const cJSON *json, GPtrArray *list)
{
    const cJSON *item;
    if (cJSON_IsString(json))
        list_add(list, json->valuestring);
    else if (!cJSON_IsArray(json))
        return false;
    cJSON_ArrayForEach (item, json) {
        if (cJSON_IsString(item))
            list_add(list, item->valuestring);
        else if (cJSON_IsNumber(item))
            g_ptr_array_add(list, cJSON_PrintUnformatted(item));
        else
            return false;
    }
    return true;
}

static bool read_rules(const cJSON *json, enum shape shape, GPtrArray *rules)
{
    const cJSON *item;
    if (shape == SHAPE_PAIRS ? !cJSON_IsArray(json) : !cJSON_IsObject(json))
        return false;
    cJSON_ArrayForEach (item, json) {
        struct rule *rule = g_new(struct rule, 1);
        *rule = (struct rule){g_strdup(item->string), list_new()};
        g_ptr_array_add(rules, rule);
        if (cJSON_IsNumber(item) || cJSON_IsBool(item))
            g_ptr_array_add(rule->values, cJSON_IsNumber(item)
                                              ? cJSON_PrintUnformatted(item)
                                              : g_strdup(cJSON_IsTrue(item) ? "1" : "0"));
        else if (!read_texts(item, rule->values))
            return false;
        unsigned count = rule->values->len;
        if (shape == SHAPE_PAIRS ? count != 2 : shape == SHAPE_MAP ? count != 1 : !count)
            return false;
    }
    return true;
}

/* Returns the number of files that match. The directory is never read as a pattern. */
static size_t expand(const char *pattern, const char *directory, GPtrArray *files)
{
    g_autofree char *literal = g_canonicalize_filename(pattern, directory);
    if (g_file_test(literal, G_FILE_TEST_IS_REGULAR)) {
        add_once(files, literal);
        return 1;
    }
    g_autoptr(GString) escaped = g_string_new(NULL);
    for (const char *at = directory; *at && !g_path_is_absolute(pattern); at++)
        g_string_append_printf(escaped, strchr("*?[\\", *at) ? "\\%c" : "%c", *at);
    g_string_append_printf(escaped, "/%s", pattern);
    glob_t found = {0};
    glob(escaped->str, 0, NULL, &found);
    size_t count = found.gl_pathc;
    for (size_t i = 0; i < count; i++) {
        g_autofree char *path = g_canonicalize_filename(found.gl_pathv[i], NULL);
        add_once(files, path);
    }
    globfree(&found);
    return count;
}

static bool read_key(struct config *config, const struct key *key, const cJSON *json,
                     const char *origin, const char *directory, GError **error)
{
    static const char *const expected[] = {
        [SHAPE_TEXTS] = "a list of strings",
        [SHAPE_FILES] = "a list of paths",
        [SHAPE_FLAGS] = "a list of flags",
        [SHAPE_TEXT] = "a string",
        [SHAPE_FILE] = "a path",
        [SHAPE_MAP] = "an object such as {\"size\": \"any\"}",
        [SHAPE_MAP_OF_LISTS] = "an object such as {\"create.0\": [\"1\", \"2\"]}",
        [SHAPE_PAIRS] = "a list of pairs such as [[\"push\", \"push\"]]",
    };
    g_autoptr(GPtrArray) texts = list_new();
    bool valid = key->shape >= SHAPE_MAP ? read_rules(json, key->shape, *list_of(config, key))
                 : is_single(key)        ? cJSON_IsString(json)
                                         : read_texts(json, texts);
    if (!valid)
        return refuse(error, "%s: \"%s\" must be %s", origin, key->name, expected[key->shape]);
    if (is_single(key)) {
        g_free(*text_of(config, key));
        *text_of(config, key) = key->shape == SHAPE_FILE
                                    ? g_canonicalize_filename(json->valuestring, directory)
                                    : g_strdup(json->valuestring);
    } else if (key->shape == SHAPE_FLAGS) {
        config_add_flags(*list_of(config, key), texts, directory);
    } else if (key->shape == SHAPE_TEXTS) {
        list_add_all(*list_of(config, key), texts);
    } else if (key->shape == SHAPE_FILES) {
        FOR_EACH (const char, pattern, texts) {
            if (expand(pattern, directory, *list_of(config, key)))
                continue;
            if (*list_of(config, key) != config->headers || g_path_is_absolute(pattern) ||
                strpbrk(pattern, "*?["))
                return refuse(error, "%s: \"%s\" names %s, and there is no such file in %s", origin,
                              key->name, pattern, directory);
            add_once(config->headers, pattern);
        }
    }
    return true;
}

static bool read_keys(struct config *config, const cJSON *json, const char *origin,
                      const char *directory, GError **error)
{
    g_autoptr(GPtrArray) names = list_new();
    const cJSON *item;
    unsigned index;
    FOR_EACH_KEY (key)
        list_add(names, key->name);
    cJSON_ArrayForEach (item, json) {
        if (strcmp(item->string, "format") == 0 || cJSON_IsNull(item))
            continue;
        if (!g_ptr_array_find_with_equal_func(names, item->string, g_str_equal, &index)) {
            g_autofree char *suggestion = suggest(item->string, names);
            return refuse(error, "%s: unknown key \"%s\".%s", origin, item->string, suggestion);
        }
        if (!read_key(config, &keys[index], item, origin, directory, error))
            return false;
    }
    return true;
}

bool config_load(struct config *config, const char *path, GError **error)
{
    g_autoptr(cJSON) json = json_read(path, CONFIG_FORMAT, error);
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    g_autofree char *directory = g_path_get_dirname(absolute);
    return json && read_keys(config, json, path, directory, error);
}

struct config *config_from_json(const cJSON *json, const char *origin, GError **error)
{
    struct config *config = config_new();
    if (read_keys(config, json, origin, "/", error))
        return config;
    config_free(config);
    return NULL;
}

static cJSON *rules_to_json(const GPtrArray *rules, enum shape shape)
{
    cJSON *json = shape == SHAPE_PAIRS ? cJSON_CreateArray() : cJSON_CreateObject();
    FOR_EACH (const struct rule, rule, rules) {
        if (shape == SHAPE_PAIRS)
            cJSON_AddItemToArray(json, json_from_list(rule->values));
        else
            cJSON_AddItemToObject(json, rule->key,
                                  shape == SHAPE_MAP ? cJSON_CreateString(list_at(rule->values, 0))
                                                     : json_from_list(rule->values));
    }
    return json;
}

cJSON *config_to_json(const struct config *config)
{
    cJSON *json = cJSON_CreateObject();
    cJSON_AddNumberToObject(json, "format", CONFIG_FORMAT);
    FOR_EACH_KEY (key) {
        if (is_single(key) && *text_of(config, key))
            cJSON_AddStringToObject(json, key->name, *text_of(config, key));
        if (is_single(key) || !(*list_of(config, key))->len)
            continue;
        const GPtrArray *list = *list_of(config, key);
        cJSON_AddItemToObject(json, key->name,
                              key->shape >= SHAPE_MAP ? rules_to_json(list, key->shape)
                                                      : json_from_list(list));
    }
    return json;
}
