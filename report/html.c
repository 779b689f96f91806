/* All text from the subject goes through text_markup. */
#include "report/html.h"

#include "base/bits.h"
#include "report/html_finding.h"
#include "report/terminal.h"

#include <inttypes.h>

EMBED(page_style, "report/page.css");
EMBED(page_script, "report/page.js");

enum { OPEN_ROWS = 40, MAX_PAIRS = 2000 };

#define PUT(...) g_string_append_printf(out, __VA_ARGS__)

/* A long table starts folded. */
static void begin_table(GString *out, const char *anchor, const char *heading, unsigned rows,
                        const char *columns)
{
    PUT("<details id=%s%s><summary><h2>%s <span class=dim>%u</span></h2></summary>\n<div "
        "class=scroll><table><thead><tr>%s</thead>\n",
        anchor, rows <= OPEN_ROWS ? " open" : "", heading, rows, columns);
}

static void end_table(GString *out)
{
    PUT("</table></div></details>\n");
}

static void put_filters(GString *out, const struct run *run)
{
    unsigned kinds = 0;
    FOR_EACH (const struct finding, finding, run->findings) {
        kinds |= bit(finding->unguarded ? KIND_COUNT : finding->kind);
        FOR_EACH (const struct cluster, cluster, finding->clusters)
            kinds |= bit(cluster->kind);
    }
    PUT("<form id=filters autocomplete=off hidden><label>Words <input type=search "
        "name=words></label>\n"
        "<label>Kind <select name=kind><option value=\"\">all");
    FOR_EACH_BIT (kind, kinds)
        PUT("<option>%s", kind < KIND_COUNT ? kind_name(kind) : UNGUARDED_KIND);
    PUT("</select></label>\n<label>Status <select name=status><option value=\"\">all");
    for (unsigned verdict = 0; verdict < VERDICT_COUNT; verdict++)
        PUT("<option>%s", verdict_name(verdict));
    PUT("</select></label>\n<output name=shown></output></form>\n");
}

static void put_past_findings(GString *out, const GPtrArray *findings, const char *status)
{
    FOR_EACH (const struct finding, finding, findings)
        PUT("<li class=past id=\"%s\"><code>%s</code> %s <span class=dim>%s; %s</span>\n",
            text_markup(finding->id), text_markup(finding->id), text_markup(text_title(finding)),
            text_markup(location_text(finding->location)), status);
}

static void put_index(GString *out, const struct run *run)
{
    if (run->findings->len)
        put_filters(out, run);
    PUT("<ul id=index>\n");
    FOR_EACH (const struct finding, finding, run->findings)
        PUT("<li data-status=%s><a href=\"#%s\"><code>%s</code> <b>%s</b></a> <span class=dim>%s; "
            "%s</span>\n",
            verdict_name(finding->verdict), text_markup(finding->id), text_markup(finding->id),
            text_markup(text_title(finding)), text_markup(location_text(finding->location)),
            text_status(finding));
    put_past_findings(out, run->unchecked, "unchecked");
    put_past_findings(out, run->fixed, "fixed");
    PUT("</ul>\n");
}

static void put_files(GString *out, const struct run *run, const char *key, const char *name)
{
    const cJSON *files = cJSON_GetObjectItemCaseSensitive(run->config, key), *file;
    if (!cJSON_GetArraySize(files))
        return;
    PUT("<dt>%s<dd class=files>", name);
    cJSON_ArrayForEach (file, files)
        if (cJSON_IsString(file))
            PUT("<code>%s</code> ", text_markup(file->valuestring));
}

static void put_run(GString *out, const struct run *run, const struct invocation *invocation)
{
    g_autoptr(GString) summary = g_string_new(NULL);
    report_totals(summary, run);
    PUT("<section id=run><h2>What was run</h2><dl><dt>Command<dd>");
    html_command(out, invocation->command);
    PUT("<dt>Seed<dd>%" PRIu64 "\n", run->seed);
    put_files(out, run, "program", "Program");
    put_files(out, run, "headers", "Headers");
    put_files(out, run, "sources", "Sources");
    put_files(out, run, "packages", "Packages");
    put_files(out, run, "libs", "Libraries");
    put_files(out, run, "cflags", "Flags");
    PUT("<dt>Search<dd class=lines>%s", text_markup(summary->str));
    FOR_EACH (const char, note, run->notes)
        PUT("<dt>Note<dd>%s\n", text_markup(note));
    PUT("<dt>A pass covers<dd>%s A pass says nothing of the gaps, or of lines that never "
        "raced.</dl></section>\n",
        cJSON_HasObjectItem(run->config, "program")
            ? "The schedules of the program that were run; all of them only if it was explored in "
              "full."
            : "The tests that were run: a few calls on a few threads, with the arguments that duet "
              "chose. A pair is "
              "explored in full if every schedule of its tests was run and judged, and sampled if "
              "only some were.");
}

static void put_gaps(GString *out, const char *anchor, const char *heading, const GPtrArray *gaps)
{
    if (!gaps->len)
        return;
    begin_table(out, anchor, heading, gaps->len, "<th>Kind<th>Subject<th>Reason<th>Remedy");
    FOR_EACH (const struct gap, gap, gaps)
        PUT("<tr><td class=word>%s<td><code>%s</code><td class=prose>%s<td class=prose>%s\n",
            gap_kind_name(gap->kind), text_markup(gap->subject), text_markup(gap->reason),
            text_markup(gap->remedy));
    end_table(out);
}

static void free_text(void *text)
{
    g_string_free(text, true);
}

static const char *pair_name(const char *a, const char *b)
{
    return strcmp(a, b) < 0 ? intern_printf("%s || %s", a, b) : intern_printf("%s || %s", b, a);
}

static void add_link(GHashTable *links, const char *pair, const char *link)
{
    if (!g_hash_table_contains(links, pair))
        g_hash_table_insert(links, (void *)pair, g_string_new(NULL));
    GString *text = g_hash_table_lookup(links, pair);
    if (!g_str_has_suffix(text->str, link))
        g_string_append(text, link);
}

/* Returns the links to the findings of each pair, by its name. A cluster of more calls counts for
 * each pair among them. */
static GHashTable *link_pairs(const struct run *run)
{
    GHashTable *links = g_hash_table_new_full(NULL, NULL, NULL, free_text);
    FOR_EACH (const struct finding, finding, run->findings) {
        const char *link = intern_printf("<a href=\"#%s\"><code>%s</code></a> ",
                                         text_markup(finding->id), text_markup(finding->id));
        FOR_EACH (const struct cluster, cluster, finding->clusters) {
            unsigned count = cluster->functions->len;
            for (unsigned i = 0; i < count; i++)
                for (unsigned j = 0; j < count; j++)
                    if (i != j || count == 1)
                        add_link(links,
                                 pair_name(list_at(cluster->functions, i),
                                           list_at(cluster->functions, j)),
                                 link);
        }
    }
    return links;
}

static const struct function_result *function_at(const struct run *run, unsigned index)
{
    return run->functions->pdata[index];
}

static void put_failed_pairs(GString *out, const struct run *run)
{
    g_autoptr(GHashTable) links = link_pairs(run);
    unsigned count = pairs_count(run, PAIR_STATE_FAILED), shown = 0;
    if (!count)
        return;
    begin_table(out, "pairs", "Failed pairs", count, "<th>Functions<th>Findings");
    for (unsigned i = 0; i < run->functions->len; i++) {
        for (unsigned j = i; j < run->functions->len && shown < MAX_PAIRS; j++) {
            if (pairs_state(run, i, j) != PAIR_STATE_FAILED)
                continue;
            const char *name = pair_name(function_at(run, i)->name, function_at(run, j)->name);
            const GString *text = g_hash_table_lookup(links, name);
            PUT("<tr><td><code>%s</code><td>%s\n", text_markup(name),
                text ? text->str : "<span class=dim>counted with another pair</span>");
            shown++;
        }
    }
    if (shown < count)
        PUT("<tr><td colspan=2>report.json has the other %u.\n", count - shown);
    end_table(out);
}

static void put_lines(GString *out, const struct run *run)
{
    if (!run->missed_lines->len)
        return;
    begin_table(out, "lines", "Files with lines that never raced", run->missed_lines->len,
                "<th>File<th>Never ran<th>Never ran in a concurrent call");
    FOR_EACH (const struct missed_lines, missed, run->missed_lines)
        PUT("<tr><td><code>%s</code><td class=prose>%s<td class=prose>%s\n",
            text_markup(missed->file), text_markup(missed->unrun), text_markup(missed->unraced));
    end_table(out);
}

static void put_functions(GString *out, const struct run *run)
{
    begin_table(out, "functions", "Functions", run->functions->len,
                "<th>Name<th>Raced<th>Calls<th>Lines run<th>Scheduling points<th>Pairs "
                "failed<th>Explored in full<th>Sampled<th>Note");
    for (unsigned i = 0; i < run->functions->len; i++) {
        const struct function_result *function = function_at(run, i);
        const char *note = function->why_not ? function->why_not : function->note;
        unsigned pairs[PAIR_STATE_COUNT] = {0};
        for (unsigned j = 0; j < run->functions->len; j++)
            pairs[pairs_state(run, i, j)]++;
        PUT("<tr><td><code>%s</code><td>%s<td>%" PRIu64 "<td class=word>%s<td>%" PRIu64
            "<td>%u<td>%u<td>%u<td%s>%s\n",
            text_markup(function->name), function->raced ? "yes" : "no", function->calls,
            function->lines ? intern_printf("%u of %u", function->lines_covered, function->lines)
                            : "",
            function->points, pairs[PAIR_STATE_FAILED], pairs[PAIR_STATE_COMPLETE],
            pairs[PAIR_STATE_SAMPLED], note ? " class=prose" : "", text_markup(note ? note : ""));
    }
    end_table(out);
}

static void put_contents(GString *out, const struct run *run)
{
    const struct {
        const char *anchor, *name;
        bool present;
    } parts[] = {{"run", "What was run", true},
                 {"gaps", "Gaps", run->gaps->len},
                 {"accepted", "Accepted gaps", run->accepted_gaps->len},
                 {"pairs", "Failed pairs", pairs_count(run, PAIR_STATE_FAILED)},
                 {"lines", "Lines that never raced", run->missed_lines->len},
                 {"functions", "Functions", true}};
    PUT("<nav>");
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        if (parts[i].present)
            PUT("<a href=\"#%s\">%s</a> ", parts[i].anchor, parts[i].name);
    PUT("</nav>\n");
}

char *report_html(const struct run *run, const struct invocation *invocation)
{
    GString *out = g_string_new(NULL);
    const char *headline = text_counted(run->findings->len, "finding"),
               *accepting = gaps_accepting_line(run->gaps);
    if (run->gaps->len)
        headline = intern_printf("%s, %s", headline, text_counted(run->gaps->len, "gap"));
    PUT("<!doctype html>\n<html lang=en><meta charset=utf-8>\n<meta name=viewport "
        "content=\"width=device-width\">\n<title>duet: %s</title>\n<style>\n%s</style>\n"
        "<main><h1>duet: %s</h1>\n",
        headline, page_style, headline);
    put_index(out, run);
    put_contents(out, run);
    FOR_EACH (const struct finding, finding, run->findings)
        html_finding(out, finding, invocation->out);
    put_run(out, run, invocation);
    put_gaps(out, "gaps", "Gaps", run->gaps);
    if (accepting) {
        PUT("<p>To accept the gaps, add to duet.json:</p>");
        html_command(out, accepting);
    }
    put_gaps(out, "accepted", "Accepted gaps", run->accepted_gaps);
    put_failed_pairs(out, run);
    put_lines(out, run);
    put_functions(out, run);
    PUT("</main><script>\n%s</script>\n</html>\n", page_script);
    return g_string_free(out, false);
}
