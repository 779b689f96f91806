/* Callers are read as text. They need not compile with the subject's flags, and the examples in
 * comments count too. */
#include "api/infer/callers.h"

#include <string.h>

enum { MAX_BYTES = 4 << 20, MAX_ARGUMENTS = 32, MAX_LEVELS_UP = 3, MAX_LEVELS_DOWN = 3 };

#define CALLER_WORDS "test tests testing example examples sample samples demo demos"

struct reading {
    struct reader *reader;
    GHashTable *functions; /* struct declaration, by name */
    GHashTable *visited;   /* paths */
    size_t bytes;
    const char *macro; /* the text of the macro that is being read, or NULL */
};

static void passed_free(void *data)
{
    struct passed *passed = data;
    g_ptr_array_unref(passed->arguments);
    g_ptr_array_unref(passed->checks);
    g_free(passed);
}

static bool is_word(char character)
{
    return g_ascii_isalnum(character) || character == '_';
}

/* Returns where the argument that starts at `at` ends: at a comma, a parenthesis or a NUL. */
static const char *argument_end(const char *at)
{
    char quote = 0;
    for (unsigned depth = 0; *at && (quote || depth || !strchr(",);", *at)); at++) {
        if (*at == '\\' && at[1])
            at++;
        else if (quote)
            quote = (char)(*at == quote || *at == '\n' ? 0 : quote);
        else if (*at == '"' || *at == '\'')
            quote = *at;
        else if (strchr("({", *at))
            depth++;
        else if (depth && strchr(")}", *at))
            depth--;
    }
    return at;
}

/* `at` is at the opening parenthesis. Returns the arguments in a list that the caller unrefs. */
static GPtrArray *split_arguments(const char *at)
{
    GPtrArray *arguments = list_new();
    while (*at == (arguments->len ? ',' : '(')) {
        const char *end = argument_end(at + 1);
        g_autofree char *text = g_strndup(at + 1, (size_t)(end - at - 1));
        g_auto(GStrv) lines = g_regex_split_simple("\\\\\\r?\\n", text, G_REGEX_RAW, 0);
        g_ptr_array_add(arguments, g_strstrip(g_strjoinv(" ", lines)));
        at = end;
    }
    return arguments;
}

/* In `#define lib_init(s) lib_init_(s, LIB_VERSION, sizeof(lib_t))`, the last two arguments let the
 * library check that its caller was compiled for it. Any other value is refused. */
static bool is_check(const char *macro, const char *function, const char *argument)
{
    const char *open = strchr(macro, '(');
    g_autofree char *name = g_strndup(macro, (size_t)(open - macro));
    if (!strstr(function, name) || (!strstr(argument, "sizeof") && !strstr(argument, "VERSION")) ||
        strlen(argument) >= NAME_SIZE || strchr(argument, '#') || strstr(argument, "__VA_"))
        return false;
    g_autoptr(GPtrArray) params = split_arguments(open);
    g_auto(GStrv) words = g_regex_split_simple("\\W+", argument, G_REGEX_RAW, 0);
    FOR_EACH (const char, param, params)
        if (*param && g_strv_contains((const char *const *)words, param))
            return false;
    return true;
}

static void add_once(GPtrArray *list, const char *text)
{
    if (list->len < MAX_ARGUMENTS && !list_has(list, text))
        list_add(list, text);
}

static void take_argument(const struct reading *reading, const struct declaration *declaration,
                          unsigned position, const char *argument)
{
    struct topic *topic = reader_topic(reading->reader, declaration, (int)position);
    struct passed *passed = g_hash_table_lookup(reading->reader->callers, topic);
    if (!passed) {
        passed = g_new(struct passed, 1);
        *passed = (struct passed){list_new(), list_new(), 0, 0};
        g_hash_table_insert(reading->reader->callers, topic, passed);
    }
    passed->calls++;
    passed->nulls += g_str_equal(argument, "NULL");
    if (reading->macro && is_check(reading->macro, declaration->name, argument))
        add_once(passed->checks, argument);
    else if (strchr(argument, '"') || !strpbrk(argument, "ghijklmnopqrstvwyz&[("))
        add_once(passed->arguments, argument);
}

static void read_text(const struct reading *reading, const char *text)
{
    for (const char *open = text; (open = strchr(open, '(')); open++) {
        const char *end = open - (open > text && open[-1] == ' '), *start = end;
        while (start > text && is_word(start[-1]))
            start--;
        g_autofree char *name = g_strndup(start, (size_t)(end - start));
        const struct declaration *declaration = g_hash_table_lookup(reading->functions, name);
        if (!declaration || start == text)
            continue;
        g_autoptr(GPtrArray) arguments = split_arguments(open);
        for (unsigned i = 0;
             arguments->len >= declaration->arity && i < MIN(declaration->arity, MAX_ARITY); i++)
            take_argument(reading, declaration, i, list_at(arguments, i));
    }
}

static void read_file(struct reading *reading, const char *path)
{
    g_autofree char *text = NULL;
    size_t size;
    if (reading->bytes < MAX_BYTES && g_file_test(path, G_FILE_TEST_IS_REGULAR) &&
        g_file_get_contents(path, &text, &size, NULL)) {
        reading->bytes += size;
        read_text(reading, text);
    }
}

/* At level 0 only the entries whose names say that they are tests or examples count. */
static void read_directory(struct reading *reading, const char *path, unsigned level)
{
    g_autoptr(GDir) directory = g_dir_open(path, 0, NULL);
    g_autoptr(GPtrArray) names = list_new();
    if (!directory || !g_hash_table_add(reading->visited, g_strdup(path)))
        return;
    for (const char *name; (name = g_dir_read_name(directory));)
        if (level || (g_str_has_suffix(name, ".c") ? letters_have(name, CALLER_WORDS)
                                                   : word_in(name, CALLER_WORDS)))
            list_add(names, name);
    list_sort(names);
    FOR_EACH (const char, name, names) {
        g_autofree char *entry = g_build_filename(path, name, NULL);
        if (g_str_has_suffix(name, ".c"))
            read_file(reading, entry);
        else if (level < MAX_LEVELS_DOWN && reading->bytes < MAX_BYTES)
            read_directory(reading, entry, level + 1);
    }
}

/* Goes up from the header through include/NAME/ or src/, and no further. */
static void read_near(struct reading *reading, const char *header)
{
    g_autofree char *directory = g_path_get_dirname(header);
    for (unsigned level = 0; level <= MAX_LEVELS_UP; level++) {
        read_directory(reading, directory, 0);
        g_autofree char *name = g_path_get_basename(directory);
        if (!word_in(name, "src source lib inc include") && !strstr(directory, "/include/"))
            return;
        char *parent = g_path_get_dirname(directory);
        g_free(directory);
        directory = parent;
    }
}

void callers_read(struct reader *reader)
{
    g_autoptr(GHashTable) functions = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) visited = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct reading reading = {reader, functions, visited, 0, NULL};
    reader->callers = g_hash_table_new_full(NULL, NULL, NULL, passed_free);
    FOR_EACH (struct declaration, declaration, reader->chosen)
        g_hash_table_insert(functions, declaration->name, declaration);
    FOR_EACH (const char, header, reader->headers->set->paths)
        read_near(&reading, header);
    g_autoptr(GPtrArray) macros = headers_function_macros(reader->headers, reader->chosen);
    FOR_EACH (const char, macro, macros) {
        reading.macro = macro;
        read_text(&reading, macro);
    }
    GHashTableIter iterator;
    void *topic, *value;
    for (g_hash_table_iter_init(&iterator, reader->callers);
         g_hash_table_iter_next(&iterator, &topic, &value);) {
        const struct passed *passed = value;
        if (2 * passed->nulls >= passed->calls)
            evidence_add(topic, (struct fact){CLAIM_OPTIONAL, SOURCE_CALLER, LIKELY,
                                              .reason = intern_printf(
                                                  "%u of the library's own %u calls pass NULL",
                                                  passed->nulls, passed->calls)});
    }
}

const struct passed *callers_of(const struct reader *reader, const struct topic *topic)
{
    return g_hash_table_lookup(reader->callers, topic);
}
