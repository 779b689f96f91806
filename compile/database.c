#include "compile/database.h"

#include "compile/argv.h"
#include "compile/flags.h"

#include <string.h>

#define SPARE_NAME                                                                                 \
    "(^|[^a-z])((unit)?test(s|ing|suite)?|mocks?|fakes?|stubs?|examples?|demos?|samples?|bench("   \
    "es|marks?)?|fuzz(ers?|ing)?)([^a-z]|$)"

/* CMake puts the objects of a target under TARGET.dir, Meson under TARGET.p, and Automake gives
 * them the prefix TARGET_la- or TARGET_a-. */
#define TARGET_NAME "[^/]+\\.(dir|p)(?=/)|[^/]+_l?a(?=-[^/]*$)"

static bool matches(const char *pattern, const char *text, GRegexCompileFlags flags)
{
    return g_regex_match_simple(pattern, text, flags | G_REGEX_RAW, 0);
}

/* Returns the part of a path below the directories that it shares with the header. */
static const char *own_part(const char *path, const char *header)
{
    const char *part = path;
    for (size_t i = 0; path[i] && path[i] == header[i]; i++)
        part = path[i] == '/' ? path + i + 1 : part;
    return part;
}

static bool is_program(const char *source)
{
    g_autofree char *text = NULL;
    return g_file_get_contents(source, &text, NULL, NULL) &&
           matches("^(int\\s+)?main\\s*\\(", text, G_REGEX_MULTILINE);
}

static bool is_spare(const struct unit *unit, const char *header)
{
    return matches(SPARE_NAME, own_part(unit->source, header), G_REGEX_CASELESS) ||
           (unit->target && matches(SPARE_NAME, unit->target, G_REGEX_CASELESS)) ||
           is_program(unit->source);
}

/* Returns the value of the last use of an option that is given as a word of its own, or NULL. */
static const char *value_of(const GPtrArray *words, const char *option)
{
    for (unsigned i = words->len; i-- > 1;)
        if (g_str_equal(list_at(words, i - 1), option))
            return list_at(words, i);
    return NULL;
}

static const char *target_of(const GPtrArray *words)
{
    const char *object = value_of(words, "-o");
    g_autoptr(GRegex) pattern = g_regex_new(TARGET_NAME, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_autofree char *name =
        object && g_regex_match(pattern, object, 0, &match) ? g_match_info_fetch(match, 0) : NULL;
    return g_intern_string(name);
}

static bool is_operand(const char *word)
{
    return *word == '-' || language_of(word) || g_str_has_suffix(word, ".o");
}

/* The compiler is the last word before the options: a launcher such as ccache may come first. */
static void read_words(const GPtrArray *words, const char *directory, struct unit *unit)
{
    g_autoptr(GPtrArray) options = list_new();
    unsigned first = MIN(1, words->len);
    while (first < words->len && !is_operand(list_at(words, first)))
        first++;
    for (unsigned i = first; i < words->len; i++) {
        const char *word = list_at(words, i), *before = list_at(words, i - 1);
        bool is_value = matches("^-(D|MT|MQ|include|imacros|dumpbase(-ext)?|Xclang)$", before, 0);
        if (*word == '-' || is_value || !language_of(word))
            list_add(options, word);
    }
    flags_sort(options, directory, unit->flags, NULL);
    const char *program = first ? list_at(words, first - 1) : "", *forced = value_of(words, "-x");
    g_autofree char *name = g_path_get_basename(program),
                    *path = g_canonicalize_filename(program, directory);
    if (matches("^(x86_64-[a-z-]*-)?(cc|c\\+\\+|gcc|g\\+\\+|clang|clang\\+\\+)(-[0-9.]+)?$", name,
                0))
        unit->compiler = g_intern_string(strchr(program, '/') ? path : program);
    if (g_strcmp0(forced, "c") == 0)
        unit->language = LANGUAGE_C;
    else if (unit->language == LANGUAGE_C && (strstr(name, "++") || g_strcmp0(forced, "c++") == 0))
        unit->language = LANGUAGE_CXX;
    unit->target = target_of(words);
}

struct reading {
    const char *directory, *header, *root;
    GPtrArray *units;
    GHashTable *positions; /* of each source in `units`, plus one */
};

/* A source may be built into several targets. The first one counts, but a library comes before a
 * test. */
static void add_unit(const struct reading *reading, struct unit *unit)
{
    unsigned position = GPOINTER_TO_UINT(g_hash_table_lookup(reading->positions, unit->source));
    if (!position) {
        g_ptr_array_add(reading->units, unit);
        g_hash_table_insert(reading->positions, (void *)unit->source,
                            GUINT_TO_POINTER(reading->units->len));
        return;
    }
    struct unit *earlier = reading->units->pdata[position - 1];
    bool replaces = earlier->origin == ORIGIN_SPARE && unit->origin != ORIGIN_SPARE;
    if (replaces)
        reading->units->pdata[position - 1] = unit;
    unit_free(replaces ? earlier : unit);
}

static bool read_entry(const struct reading *reading, const cJSON *entry, GError **error)
{
    g_autoptr(GPtrArray) given = list_new(), words = list_new();
    g_autofree char *directory =
        g_canonicalize_filename(json_text(entry, "directory"), reading->directory);
    g_autofree char *source = g_canonicalize_filename(json_text(entry, "file"), directory);
    const cJSON *word;
    if (!language_of(source))
        return true;
    cJSON_ArrayForEach (word, cJSON_GetObjectItemCaseSensitive(entry, "arguments"))
        if (cJSON_IsString(word))
            list_add(given, word->valuestring);
    if ((!given->len && !argv_add_quoted(given, json_text(entry, "command"), error)) ||
        !flags_expand(given, directory, reading->root, words, error)) {
        g_prefix_error(error, "the compile command of %s: ", source);
        return false;
    }
    /* bear also records the commands that clang's driver runs. */
    if (list_has(words, "-cc1"))
        return true;
    struct unit *unit = unit_new(source, ORIGIN_COMMAND);
    read_words(words, directory, unit);
    if (is_spare(unit, reading->header))
        unit->origin = ORIGIN_SPARE;
    add_unit(reading, unit);
    return true;
}

GPtrArray *database_read(const char *path, const char *header, const char *root, GError **error)
{
    g_autoptr(cJSON) json = json_parse_file(path, error);
    g_autoptr(GPtrArray) units = g_ptr_array_new_with_free_func(unit_free);
    g_autoptr(GHashTable) positions = g_hash_table_new(NULL, NULL);
    g_autofree char *directory = g_path_get_dirname(path);
    const struct reading reading = {directory, header, root, units, positions};
    const cJSON *entry;
    if (!json)
        return NULL;
    cJSON_ArrayForEach (entry, json)
        if (cJSON_IsObject(entry) && !read_entry(&reading, entry, error))
            return NULL;
    if (units->len)
        return g_steal_pointer(&units);
    refuse(error, "%s has no command that compiles a C or C++ file", path);
    return NULL;
}
