#include "report/mutants.h"

#include "base/file.h"
#include "report/text.h"

#include <inttypes.h>

EMBED(mutants_style, "report/mutants.css");

enum { CONTEXT_LINES = 4 };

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

static const char *place_of(const struct mutant *mutant)
{
    const struct location *location = &mutant->location;
    g_autofree char *library = g_path_get_basename(location->file);
    return intern_printf("%s%s%s",
                         mutant->has_source ? location_text(*location)
                                            : intern_printf("%s+0x%x", library, location->line),
                         *location->function ? " in " : "", location->function);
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

char *mutants_text(const GPtrArray *mutants, uint64_t seed)
{
    GString *out = g_string_new(NULL);
    for (enum mutant_state state = MUTANT_UNREACHED; state > MUTANT_KILLED; state--)
        FOR_EACH (const struct mutant, mutant, mutants)
            if (mutant->state == state)
                PUT("%-18s  %-13s  %s\n", fate_of(mutant), mutation_name(mutant->mutation),
                    text_printable(place_of(mutant)));
    g_string_append(out, out->len ? "\n" : "");
    put_score(out, mutants, seed);
    return g_string_free(out, false);
}

char *mutants_json(const GPtrArray *mutants, uint64_t seed)
{
    g_autoptr(cJSON) json = cJSON_CreateObject();
    cJSON_AddNumberToObject(json, "format", MUTANTS_FORMAT);
    cJSON_AddNumberToObject(json, "seed", (double)seed);
    cJSON *list = cJSON_AddArrayToObject(json, "mutants");
    FOR_EACH (const struct mutant, mutant, mutants) {
        cJSON *entry = json_append_object(list);
        cJSON_AddStringToObject(entry, "file", text_printable(mutant->location.file));
        cJSON_AddNumberToObject(entry, "line", mutant->location.line);
        cJSON_AddStringToObject(entry, "function", text_printable(mutant->location.function));
        cJSON_AddStringToObject(entry, "operator", mutation_name(mutant->mutation));
        cJSON_AddStringToObject(entry, "state", state_names[mutant->state]);
        cJSON_AddNumberToObject(entry, "search_cpu_seconds", mutant->first.search_cpu_seconds);
        cJSON_AddNumberToObject(entry, "executions", (double)mutant->first.executions);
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

static void put_fate(GString *out, const struct mutant *mutant, const char *title)
{
    PUT("<div class=%s><b>%s</b>: %s", state_names[mutant->state], text_markup(title),
        fate_of(mutant));
    if (mutant->state == MUTANT_KILLED)
        PUT("<details><summary>test</summary>%s</details>", text_markup(mutant->test));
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

char *mutants_html(const GPtrArray *mutants, uint64_t seed)
{
    GString *out = g_string_new(NULL);
    PUT("<!doctype html>\n<html lang=en><meta charset=utf-8>\n<meta name=viewport "
        "content=\"width=device-width\">\n<title>duet: mutants</title>\n<style>\n%s</style>\n"
        "<h1>duet: mutants</h1>\n<pre>",
        mutants_style);
    put_score(out, mutants, seed);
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
