/* All text from the subject goes through text_markup. */
#include "report/html.h"

#include "base/bits.h"
#include "report/terminal.h"
#include "report/text.h"

#include <inttypes.h>

EMBED(page_style, "report/page.css");
EMBED(page_script, "report/page.js");

enum { MAX_MATRIX = 200, OPEN_FINDINGS = 5 };

#define PUT(...) g_string_append_printf(out, __VA_ARGS__)

static void put_sequential(GString *out, const struct finding *finding, bool observers,
                           unsigned columns)
{
    FOR_EACH (const struct shown_call, call, finding->calls)
        if (!call->thread && call->observer == observers)
            PUT("<tr><td colspan=%u>%s</td></tr>\n", columns, text_markup(text_call(call)));
}

static void put_calls(GString *out, const struct finding *finding)
{
    unsigned columns = 1;
    FOR_EACH (const struct shown_call, call, finding->calls)
        columns = CLAMP(call->thread, columns, MAX_TEST_THREADS);
    PUT("<h3>Test and outcome</h3><table class=calls>\n");
    put_sequential(out, finding, false, columns);
    PUT("<tr>");
    for (unsigned thread = 1; thread <= columns; thread++)
        PUT("<th scope=col>thread %u</th>", thread);
    PUT("</tr><tr>");
    for (unsigned thread = 1; thread <= columns; thread++) {
        PUT("<td class=own>");
        FOR_EACH (const struct shown_call, call, finding->calls)
            if (call->thread == thread)
                PUT("<div>%s</div>", text_markup(text_call(call)));
        PUT("</td>");
    }
    PUT("</tr>\n");
    put_sequential(out, finding, true, columns);
    PUT("</table>\n");
}

static void put_steps(GString *out, const struct finding *finding)
{
    g_autoptr(GPtrArray) threads = list_new();
    const char *last = NULL;
    FOR_EACH (const struct shown_step, step, finding->steps)
        if (!list_has(threads, step->thread))
            list_add(threads, step->thread);
    list_sort(threads);
    PUT("<h3>Schedule</h3><table class=steps><tr>");
    FOR_EACH (const char, thread, threads)
        PUT("<th scope=col>thread %s</th>", text_markup(thread));
    PUT("</tr>\n");
    FOR_EACH (const struct shown_step, step, finding->steps) {
        if (last && !g_str_equal(last, step->thread))
            PUT("<tr class=switch><td colspan=%u>switch from thread %s to thread %s</td></tr>\n",
                threads->len, text_markup(last), text_markup(step->thread));
        last = step->thread;
        PUT("<tr>");
        FOR_EACH (const char, thread, threads) {
            if (g_str_equal(thread, step->thread))
                PUT("<td>%s<div class=dim>%s in %s</div><code>%s</code></td>",
                    text_markup(step->action), text_markup(location_text(step->location)),
                    text_markup(step->location.function), text_markup(step->source));
            else
                PUT("<td></td>");
        }
        PUT("</tr>\n");
    }
    PUT("</table>\n");
}

static void put_finding(GString *out, const struct finding *finding, bool open)
{
    const char *id = text_markup(finding->id), *lead = "at";
    PUT("<details class=finding id=\"%s\" data-kind=%s data-status=%s%s>\n", id,
        finding_kind_name(finding), verdict_name(finding->verdict), open ? " open" : "");
    PUT("<summary><code>%s</code> <b>%s</b> <span class=dim>%s; %s; %s</span></summary>\n", id,
        text_markup(text_title(finding)), text_markup(location_text(finding->location)),
        text_status(finding), text_counted(finding_failures(finding), "failure"));
    put_calls(out, finding);
    FOR_EACH (const char, sentence, finding->explanation)
        PUT("<p>%s</p>\n", text_markup(sentence));
    if (*finding->why)
        PUT("<p>Marked %s: %s</p>\n", verdict_name(finding->verdict), text_markup(finding->why));
    if (finding->steps->len)
        put_steps(out, finding);
    FOR_EACH (const struct location, frame, finding->stack) {
        PUT("<div><code>%s %s (%s)</code></div>\n", lead, text_markup(frame->function),
            text_markup(location_text(*frame)));
        lead = "called by";
    }
    PUT("<h3>Clusters</h3><ul>\n");
    FOR_EACH (const struct cluster, cluster, finding->clusters) {
        g_autofree char *functions = list_join(cluster->functions, ", ");
        PUT("<li>%s of %s: %s</li>\n", kind_name(cluster->kind), text_markup(functions),
            text_counted(cluster->failures, "failure"));
    }
    PUT("</ul><pre>duet replay %s</pre></details>\n", id);
}

static void put_filters(GString *out, const struct run *run)
{
    unsigned kinds = 0;
    FOR_EACH (const struct finding, finding, run->findings)
        kinds |= bit(finding->unguarded ? KIND_COUNT : finding->kind);
    PUT("<form id=filters><label>Kind <select name=kind><option value=\"\">all");
    for (unsigned kind = 0; kind <= KIND_COUNT; kind++)
        if (has_bit(kinds, kind))
            PUT("<option>%s", kind < KIND_COUNT ? kind_name(kind) : UNGUARDED_KIND);
    PUT("</select></label>\n<label>Status <select name=status><option value=\"\">all");
    for (unsigned verdict = 0; verdict < VERDICT_COUNT; verdict++)
        PUT("<option>%s", verdict_name(verdict));
    PUT("</select></label>\n<label>Text <input type=search name=words></label>"
        "<output name=shown></output></form>\n");
}

static void put_matrix(GString *out, const struct run *run)
{
    static const char *const marks[PAIR_STATE_COUNT] = {"&middot;", "&check;", "~", "&cross;"};
    g_autoptr(GPtrArray) names = list_new();
    g_autofree unsigned *places = g_new(unsigned, run->functions->len);
    for (unsigned i = 0; i < run->functions->len; i++) {
        const struct function_result *function = run->functions->pdata[i];
        places[names->len] = i;
        if (function->raced)
            list_add(names, function->name);
    }
    unsigned count = MIN(names->len, MAX_MATRIX);
    PUT("<h2>Pairs of functions</h2><p><span class=failed>&cross; failed</span> &nbsp; "
        "<span class=explored>&check; explored in full</span> &nbsp; <span class=sampled>~ "
        "sampled</span> &nbsp; <span class=skipped>&middot; skipped</span></p>\n");
    if (count < names->len)
        PUT("<p>These are the first %u functions of %u. report.json has all.</p>", count,
            names->len);
    PUT("<div class=scroll tabindex=0><table class=matrix><thead><tr><th></th>");
    for (unsigned i = 0; i < count; i++)
        PUT("<th scope=col title=\"%s\">%u</th>", text_markup(list_at(names, i)), i + 1);
    PUT("</tr></thead>\n");
    for (unsigned i = 0; i < count; i++) {
        PUT("<tr><th scope=row>%u %s</th>", i + 1, text_markup(list_at(names, i)));
        for (unsigned j = 0; j <= i; j++) {
            enum pair_state state = pairs_state(run, places[i], places[j]);
            PUT("<td class=%s>%s", pair_state_name(state), marks[state]);
        }
        PUT("</tr>\n");
    }
    PUT("</table></div>\n");
}

static void put_gaps(GString *out, const char *heading, const GPtrArray *gaps)
{
    if (!gaps->len)
        return;
    PUT("<h2>%s</h2><table class=gaps><tr><th>Kind<th>Subject<th>Reason<th>Remedy</tr>\n", heading);
    FOR_EACH (const struct gap, gap, gaps)
        PUT("<tr><td>%s<td><code>%s</code><td>%s<td>%s</tr>\n", gap_kind_name(gap->kind),
            text_markup(gap->subject), text_markup(gap->reason), text_markup(gap->remedy));
    PUT("</table>\n");
}

static void put_functions(GString *out, const struct run *run)
{
    PUT("<h2>Functions</h2><table><tr><th>Name<th>Raced<th>Calls<th>Lines run<th>Scheduling "
        "points<th>Note</tr>\n");
    FOR_EACH (const struct function_result, function, run->functions) {
        const char *note = function->why_not ? function->why_not : function->note;
        PUT("<tr><td><code>%s</code><td>%s<td>%" PRIu64 "<td>%s<td>%" PRIu64 "<td>%s</tr>\n",
            text_markup(function->name), function->raced ? "yes" : "no", function->calls,
            function->lines ? intern_printf("%u of %u", function->lines_covered, function->lines)
                            : "",
            function->points, text_markup(note ? note : ""));
    }
    PUT("</table>\n");
}

char *report_html(const struct run *run)
{
    GString *out = g_string_new(NULL);
    g_autoptr(GString) summary = g_string_new(NULL);
    const char *headline = text_counted(run->findings->len, "finding");
    if (run->gaps->len)
        headline = intern_printf("%s, %s", headline, text_counted(run->gaps->len, "gap"));
    unsigned shown = 0;
    report_summary(summary, run, false);
    PUT("<!doctype html>\n<html lang=en><meta charset=utf-8>\n<meta name=viewport "
        "content=\"width=device-width\">\n<title>duet: %s</title>\n<style>\n%s</style>\n"
        "<h1>duet: %s</h1>\n<pre>%s</pre>\n",
        headline, page_style, headline, text_markup(summary->str));
    if (run->findings->len)
        put_filters(out, run);
    FOR_EACH (const struct finding, finding, run->findings)
        put_finding(out, finding, shown++ < OPEN_FINDINGS && finding->verdict != VERDICT_EXPECTED);
    FOR_EACH (const struct finding, finding, run->fixed)
        PUT("<p>Fixed: <code>%s</code> %s</p>\n", text_markup(finding->id),
            text_markup(text_title(finding)));
    put_gaps(out, "Gaps", run->gaps);
    put_gaps(out, "Accepted gaps", run->accepted_gaps);
    put_matrix(out, run);
    put_functions(out, run);
    PUT("<script>\n%s</script>\n</html>\n", page_script);
    return g_string_free(out, false);
}
