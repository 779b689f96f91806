/* All text from the subject goes through text_markup. */
#include "report/html_finding.h"

#include "base/bits.h"

enum { SHOWN_CLUSTERS = 4 };

#define PUT(...) g_string_append_printf(out, __VA_ARGS__)

void html_command(GString *out, const char *command)
{
    PUT("<div class=command><code>%s</code></div>\n", text_markup(command));
}

static void put_calls_of(GString *out, const struct finding *finding, unsigned thread,
                         bool observers)
{
    FOR_EACH (const struct shown_call, call, finding->calls)
        if (call->thread == thread && call->observer == observers)
            PUT("<div>%s</div>", text_markup(text_call(call)));
}

static void put_calls(GString *out, const struct finding *finding)
{
    unsigned threads = 0;
    FOR_EACH (const struct shown_call, call, finding->calls)
        threads = CLAMP(call->thread, threads, MAX_TEST_THREADS);
    PUT("<h4>Test and outcome</h4><div class=calls>");
    put_calls_of(out, finding, 0, false);
    PUT("<div class=threads>");
    for (unsigned thread = 1; thread <= threads; thread++) {
        PUT("<div><b>thread %u</b>", thread);
        put_calls_of(out, finding, thread, false);
        PUT("</div>");
    }
    PUT("</div>");
    put_calls_of(out, finding, 0, true);
    PUT("</div>\n");
}

/* Each thread has a lane, which the style sheet lays out. */
static void put_steps(GString *out, const struct finding *finding)
{
    g_autoptr(GPtrArray) threads = list_new();
    const char *last = NULL;
    FOR_EACH (const struct shown_step, step, finding->steps)
        if (!list_has(threads, step->thread))
            list_add(threads, step->thread);
    list_sort(threads);
    PUT("<h4>Schedule</h4><ol class=steps style=\"--lanes:%u\">\n", MAX(threads->len, 2));
    FOR_EACH (const struct shown_step, step, finding->steps) {
        unsigned lane = 0;
        bool switches = g_strcmp0(last, step->thread) != 0;
        g_ptr_array_find_with_equal_func(threads, step->thread, g_str_equal, &lane);
        PUT("<li style=\"--lane:%u\"%s>", lane, switches && last ? " class=switch" : "");
        if (switches)
            PUT("<b>thread %s</b>", text_markup(step->thread));
        PUT("<div>%s <span class=dim>%s in %s</span></div><code>%s</code>\n",
            text_markup(step->action), text_markup(location_text(step->location)),
            text_markup(step->location.function), text_markup(step->source));
        last = step->thread;
    }
    PUT("</ol>\n");
}

static void put_clusters(GString *out, const struct finding *finding)
{
    PUT("<details%s><summary>%s in %s</summary><ul>\n",
        finding->clusters->len <= SHOWN_CLUSTERS ? " open" : "",
        text_counted(finding_failures(finding), "failure"),
        text_counted(finding->clusters->len, "cluster"));
    FOR_EACH (const struct cluster, cluster, finding->clusters) {
        g_autofree char *functions = list_join(cluster->functions, ", ");
        PUT("<li>%s of <code>%s</code>: %s\n", kind_name(cluster->kind), text_markup(functions),
            text_counted(cluster->failures, "failure"));
    }
    PUT("</ul></details>\n");
}

static void put_commands(GString *out, const struct finding *finding, const char *directory)
{
    const char *option = text_out_option(directory);
    if (!finding->sequential)
        html_command(out, intern_printf("duet replay %s%s", finding->id, option));
    for (enum verdict verdict = VERDICT_BUG; verdict <= VERDICT_EXPECTED; verdict++)
        if (verdict != finding->verdict)
            html_command(out, intern_printf("duet mark %s %s%s --why 'REASON'", finding->id,
                                            verdict_name(verdict), option));
}

void html_finding(GString *out, const struct finding *finding, const char *directory)
{
    const char *id = text_markup(finding->id), *lead = "at";
    unsigned kinds = bit(finding->kind);
    FOR_EACH (const struct cluster, cluster, finding->clusters)
        kinds |= bit(cluster->kind);
    PUT("<article id=\"%s\" data-status=%s data-kinds=\"%s", id, verdict_name(finding->verdict),
        finding->unguarded ? UNGUARDED_KIND : "");
    FOR_EACH_BIT (kind, kinds)
        PUT(" %s", kind_name(kind));
    PUT("\" data-aliases=\"");
    FOR_EACH (const char, alias, finding->aliases)
        PUT("%s ", text_markup(alias));
    PUT("\">\n<h3><a href=\"#%s\"><code>%s</code></a> <b>%s</b> <span class=dim>%s; "
        "%s</span></h3>\n",
        id, id, text_markup(text_title(finding)), text_markup(location_text(finding->location)),
        text_status(finding));
    if (finding->calls->len)
        put_calls(out, finding);
    FOR_EACH (const char, sentence, finding->explanation)
        PUT("<p>%s</p>\n", text_markup(sentence));
    if (*text_verdict(finding))
        PUT("<p class=verdict>%s</p>\n", text_markup(text_verdict(finding)));
    if (finding->steps->len)
        put_steps(out, finding);
    FOR_EACH (const struct location, frame, finding->stack) {
        PUT("<div><code>%s %s (%s)</code></div>\n", lead, text_markup(frame->function),
            text_markup(location_text(*frame)));
        lead = "called by";
    }
    put_clusters(out, finding);
    put_commands(out, finding, directory);
    PUT("</article>\n");
}
