#include "report/mutants.h"

#include "base/file.h"
#include "report/text.h"

#include <inttypes.h>

EMBED(mutants_style, "report/mutants.css");

enum { CONTEXT_LINES = 4, SHOWN_BARRIERS = 20 };

#define MAX_COUNT 0x1p53 /* the largest that JSON holds exactly */
#define PUT(...) g_string_append_printf(out, __VA_ARGS__)

static const char *const state_names[] = {"killed", "survived", "unreached"};

struct score {
    unsigned counts[G_N_ELEMENTS(state_names)], total;
};

const char *mutation_name(enum mutation mutation)
{
    static const char *const names[MUTATION_COUNT] = {
        [MUTATION_SKIP_LOCK] = "skip-lock",       [MUTATION_SPLIT_SECTION] = "split-section",
        [MUTATION_SPLIT_UPDATE] = "split-update", [MUTATION_WEAKEN_ORDER] = "weaken-order",
        [MUTATION_DROP_FENCE] = "drop-fence",     [MUTATION_DROP_SIGNAL] = "drop-signal",
        [MUTATION_WAKE_ONE] = "wake-one"};
    return names[mutation];
}

bool mutation_parse(const char *name, enum mutation *mutation)
{
    for (unsigned i = 0; i < MUTATION_COUNT; i++) {
        *mutation = i;
        if (g_str_equal(name, mutation_name(*mutation)))
            return true;
    }
    return false;
}

void mutant_free(void *data)
{
    struct mutant *mutant = data;
    g_clear_pointer(&mutant->places, g_array_unref);
    g_free(mutant);
}

const char *mutant_key(const struct mutant *mutant)
{
    return intern_printf("%u %u %s", mutant->mutation, mutant->location.line,
                         mutant->location.file);
}

static int compare_mutants(const void *a, const void *b)
{
    const struct mutant *first = *(const struct mutant *const *)a,
                        *second = *(const struct mutant *const *)b;
    int order = strcmp(first->location.file, second->location.file);
    if (!order && first->location.line != second->location.line)
        order = first->location.line < second->location.line ? -1 : 1;
    return order ? order : (int)first->mutation - (int)second->mutation;
}

void mutants_sort(GPtrArray *mutants)
{
    g_ptr_array_sort(mutants, compare_mutants);
}

const char *mutant_place_text(struct location location, bool has_source)
{
    g_autofree char *library = g_path_get_basename(location.file);
    return intern_printf("%s%s%s",
                         has_source ? location_text(location)
                                    : intern_printf("%s+0x%x", library, location.line),
                         *location.function ? " in " : "", location.function);
}

static const char *place_of(const struct mutant *mutant)
{
    return mutant_place_text(mutant->location, mutant->has_source);
}

const char *mutant_title(const struct mutant *mutant)
{
    return intern_printf("%s at %s", mutation_name(mutant->mutation), place_of(mutant));
}

static const char *fate_of(const struct mutant *mutant)
{
    return mutant->state == MUTANT_KILLED ? intern_printf("killed: %s", kind_name(mutant->kind))
           : mutant->state == MUTANT_UNREACHED ? "never reached"
           : mutant->hidden                    ? "behind a finding"
           : mutant->cut_short                 ? "search cut short"
                                               : "made no difference";
}

static void put_score(GString *out, const GPtrArray *mutants, uint64_t seed)
{
    struct score scores[MUTATION_COUNT] = {0};
    unsigned killed = 0;
    FOR_EACH (const struct mutant, mutant, mutants) {
        scores[mutant->mutation].counts[mutant->state]++;
        scores[mutant->mutation].total++;
        killed += mutant->state == MUTANT_KILLED;
    }
    if (!mutants->len) {
        PUT("There is no mutant: duet saw no lock, atomic operation or signal to change.\n");
        return;
    }
    PUT("%-14s %9s %9s %9s\n", "operator", state_names[0], state_names[1], state_names[2]);
    for (unsigned i = 0; i < MUTATION_COUNT; i++)
        if (scores[i].total)
            PUT("%-14s %9u %9u %9u\n", mutation_name(i), scores[i].counts[0], scores[i].counts[1],
                scores[i].counts[2]);
    PUT("killed %u of %s: %u%% (seed %" PRIu64 ")\n", killed, text_counted(mutants->len, "mutant"),
        100 * killed / mutants->len, seed);
}

struct barrier {
    const char *text;
    unsigned mutants;
};

static int compare_barriers(const void *a, const void *b)
{
    return (int)((const struct barrier *)b)->mutants - (int)((const struct barrier *)a)->mutants;
}

/* Lists the branches that keep the most mutants unreached. */
static void put_barriers(GString *out, const GPtrArray *mutants)
{
    g_autoptr(GArray) barriers = g_array_new(false, true, sizeof(struct barrier));
    FOR_EACH (const struct mutant, mutant, mutants) {
        if (mutant->state != MUTANT_UNREACHED || !mutant->barrier)
            continue;
        unsigned at = 0;
        while (at < barriers->len &&
               g_array_index(barriers, struct barrier, at).text != mutant->barrier)
            at++;
        g_array_set_size(barriers, MAX(barriers->len, at + 1));
        g_array_index(barriers, struct barrier, at).text = mutant->barrier;
        g_array_index(barriers, struct barrier, at).mutants++;
    }
    g_array_sort(barriers, compare_barriers);
    if (barriers->len)
        PUT("\nNo test went the other way at these branches:\n");
    for (unsigned i = 0; i < MIN(barriers->len, SHOWN_BARRIERS); i++) {
        const struct barrier *barrier = &g_array_index(barriers, struct barrier, i);
        PUT("%12s  %s\n", text_counted(barrier->mutants, "mutant"), text_printable(barrier->text));
    }
    if (barriers->len > SHOWN_BARRIERS)
        PUT("%12s  and %u more\n", "", barriers->len - SHOWN_BARRIERS);
}

char *mutants_text(const struct mutant_results *results)
{
    const GPtrArray *mutants = results->mutants;
    GString *out = g_string_new(NULL);
    for (enum mutant_state state = MUTANT_UNREACHED; state > MUTANT_KILLED; state--)
        FOR_EACH (const struct mutant, mutant, mutants)
            if (mutant->state == state)
                PUT("%-18s  %-13s  %s\n", fate_of(mutant), mutation_name(mutant->mutation),
                    text_printable(place_of(mutant)));
    put_barriers(out, mutants);
    g_string_append(out, out->len ? "\n" : "");
    put_score(out, mutants, results->seed);
    return g_string_free(out, false);
}

char *mutants_json(const struct mutant_results *results)
{
    g_autoptr(cJSON) json = cJSON_CreateObject();
    cJSON_AddNumberToObject(json, "format", MUTANTS_FORMAT);
    cJSON_AddNumberToObject(json, "seed", (double)results->seed);
    cJSON_AddNumberToObject(json, "shard", results->shard);
    cJSON_AddNumberToObject(json, "shards", results->shards);
    cJSON *list = cJSON_AddArrayToObject(json, "mutants");
    FOR_EACH (const struct mutant, mutant, results->mutants) {
        cJSON *entry = json_append_object(list);
        cJSON_AddStringToObject(entry, "file", text_printable(mutant->location.file));
        cJSON_AddNumberToObject(entry, "line", mutant->location.line);
        cJSON_AddStringToObject(entry, "function", text_printable(mutant->location.function));
        cJSON_AddStringToObject(entry, "operator", mutation_name(mutant->mutation));
        cJSON_AddStringToObject(entry, "state", state_names[mutant->state]);
        cJSON_AddNumberToObject(entry, "search_cpu_seconds", mutant->first.search_cpu_seconds);
        cJSON_AddNumberToObject(entry, "executions", (double)mutant->first.executions);
        if (!mutant->has_source)
            cJSON_AddTrueToObject(entry, "prebuilt");
        if (mutant->state == MUTANT_UNREACHED && mutant->barrier)
            cJSON_AddStringToObject(entry, "branch", text_printable(mutant->barrier));
        if (mutant->hidden)
            cJSON_AddTrueToObject(entry, "behind_a_finding");
        if (mutant->cut_short)
            cJSON_AddTrueToObject(entry, "cut_short");
        if (mutant->state == MUTANT_KILLED) {
            cJSON_AddStringToObject(entry, "kind", kind_name(mutant->kind));
            cJSON_AddStringToObject(entry, "test", text_printable(mutant->test));
        }
    }
    return cJSON_Print(json);
}

static const char *text_in(const cJSON *entry, const char *key)
{
    return g_intern_string(json_text(entry, key));
}

/* Returns false if the entry has an operator or a state that this release does not know. */
static bool read_mutant(const cJSON *entry, struct mutant *mutant)
{
    enum mutation mutation;
    bool is_known = mutation_parse(json_text(entry, "operator"), &mutation);
    unsigned state = 0, kind = 0;
    while (state < G_N_ELEMENTS(state_names) &&
           !g_str_equal(state_names[state], json_text(entry, "state")))
        state++;
    while (kind + 1 < KIND_COUNT && !g_str_equal(kind_name(kind), json_text(entry, "kind")))
        kind++;
    *mutant =
        (struct mutant){mutation,
                        {text_in(entry, "file"), text_in(entry, "function"),
                         (unsigned)CLAMP(json_number(entry, "line"), 0, INT_MAX)},
                        !cJSON_IsTrue(cJSON_GetObjectItem(entry, "prebuilt")),
                        .state = state,
                        .barrier = *json_text(entry, "branch") ? text_in(entry, "branch") : NULL,
                        .hidden = cJSON_IsTrue(cJSON_GetObjectItem(entry, "behind_a_finding")),
                        .cut_short = cJSON_IsTrue(cJSON_GetObjectItem(entry, "cut_short")),
                        .first = {(uint64_t)CLAMP(json_number(entry, "executions"), 0, MAX_COUNT),
                                  json_number(entry, "search_cpu_seconds")},
                        .test = text_in(entry, "test"),
                        .kind = kind};
    return is_known && state < G_N_ELEMENTS(state_names);
}

struct mutant_results mutants_load(const char *path, GError **error)
{
    g_autoptr(cJSON) json = json_read(path, MUTANTS_FORMAT, error);
    g_autoptr(GPtrArray) mutants = g_ptr_array_new_with_free_func(mutant_free);
    const cJSON *list = cJSON_GetObjectItem(json, "mutants"), *entry;
    bool valid = cJSON_IsArray(list);
    cJSON_ArrayForEach (entry, list)
        valid &= read_mutant(entry, APPEND(mutants, struct mutant));
    if (json && !valid)
        refuse(error, "%s is no list of mutants", path);
    return (struct mutant_results){valid ? g_steal_pointer(&mutants) : NULL,
                                   (uint64_t)CLAMP(json_number(json, "seed"), 0, MAX_COUNT),
                                   (uint32_t)CLAMP(json_number(json, "shard"), 1, INT_MAX),
                                   (uint32_t)CLAMP(json_number(json, "shards"), 1, INT_MAX)};
}

static void put_fate(GString *out, const struct mutant *mutant, const char *title)
{
    PUT("<div class=%s><b>%s</b>: %s", state_names[mutant->state], text_markup(title),
        fate_of(mutant));
    if (mutant->state == MUTANT_KILLED)
        PUT("<details><summary>test</summary>%s</details>", text_markup(mutant->test));
    if (mutant->state == MUTANT_UNREACHED && mutant->barrier)
        PUT(", behind %s", text_markup(mutant->barrier));
    PUT("</div>");
}

static void put_line(GString *out, unsigned number, const char *text, const GPtrArray *mutants)
{
    PUT("<tr><th scope=row>%u</th><td>%s</td><td>", number, text_markup(text));
    FOR_EACH (const struct mutant, mutant, mutants)
        if (mutant->location.line == number)
            put_fate(out, mutant, mutation_name(mutant->mutation));
    PUT("</td></tr>\n");
}

/* Shows the lines around each mutant of one file. */
static void put_source(GString *out, const GPtrArray *mutants, char **lines)
{
    unsigned next = 1, count = g_strv_length(lines);
    PUT("<table>\n");
    FOR_EACH (const struct mutant, mutant, mutants) {
        unsigned line = mutant->location.line;
        if (line > next + CONTEXT_LINES) {
            PUT("<tr class=gap><td colspan=3>&vellip;</td></tr>\n");
            next = line - CONTEXT_LINES;
        }
        for (; next <= MAX(line, MIN(line + CONTEXT_LINES, count)); next++)
            put_line(out, next, next <= count ? lines[next - 1] : "", mutants);
    }
    PUT("</table>\n");
}

/* Shows the mutants of the file that `first` is in. */
static void put_file(GString *out, const GPtrArray *all, const struct mutant *first)
{
    g_autoptr(GPtrArray) mutants = g_ptr_array_new();
    FOR_EACH (struct mutant, mutant, all)
        if (mutant->location.file == first->location.file)
            g_ptr_array_add(mutants, mutant);
    g_auto(GStrv) lines = first->has_source ? file_read_lines(first->location.file, NULL) : NULL;
    PUT("<h2>%s</h2>\n", text_markup(first->location.file));
    if (lines)
        put_source(out, mutants, lines);
    else
        FOR_EACH (const struct mutant, mutant, mutants)
            put_fate(out, mutant, mutant_title(mutant));
}

char *mutants_html(const struct mutant_results *results)
{
    const GPtrArray *mutants = results->mutants;
    GString *out = g_string_new(NULL);
    PUT("<!doctype html>\n<html lang=en><meta charset=utf-8>\n<meta name=viewport "
        "content=\"width=device-width\">\n<title>duet: mutants</title>\n<style>\n%s</style>\n"
        "<h1>duet: mutants</h1>\n<pre>",
        mutants_style);
    put_score(out, mutants, results->seed);
    PUT("</pre>\n<p>A mutant that is not killed shows a gap in the tests, or synchronisation that "
        "is not needed.</p>\n");
    const char *file = NULL;
    FOR_EACH (const struct mutant, mutant, mutants) {
        if (mutant->location.file != file)
            put_file(out, mutants, mutant);
        file = mutant->location.file;
    }
    PUT("</html>\n");
    return g_string_free(out, false);
}
