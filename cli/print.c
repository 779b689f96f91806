#include "cli/print.h"

#include <unistd.h>

enum { SHOWN_IN_FULL = 10 };

struct style print_style(const struct options *options)
{
    const char *no_colour = g_getenv("NO_COLOR");
    return (struct style){.colour = isatty(STDOUT_FILENO) && !(no_colour && *no_colour) &&
                                    g_strcmp0(g_getenv("TERM"), "dumb") != 0,
                          .out = options->out};
}

void print_finding(const struct finding *finding, const struct style *style)
{
    g_autoptr(GString) text = g_string_new(NULL);
    report_finding(text, finding, style);
    fputs(text->str, stdout);
}

void print_gone(const struct finding *finding)
{
    printf("finding %s no longer fails\n", finding->id);
}

static char *run_text(const struct run *run, const struct options *options)
{
    struct style style = print_style(options);
    GString *text = g_string_new(NULL);
    unsigned shown = 0;
    FOR_EACH (const struct finding, finding, run->findings) {
        if (finding->verdict != VERDICT_EXPECTED && shown < SHOWN_IN_FULL) {
            report_finding(text, finding, &style);
            shown++;
        }
    }
    if (run->findings->len + run->fixed->len + run->unchecked->len > MIN(shown, 1)) {
        report_list(text, run, &style);
        g_string_append_c(text, '\n');
    }
    report_summary(text, run, false);
    return g_string_free(text, false);
}

enum status print_run(struct run *run, const struct options *options)
{
    if (!run)
        return STATUS_BAD_INPUT;
    g_autofree char *text = options->tap ? report_tap(run) : run_text(run, options);
    enum status status = run_status(run);
    fputs(text, stdout);
    run_free(run);
    return status;
}

void print_mutants(struct mutant_results results, const struct options *options, GError **error)
{
    g_autoptr(GPtrArray) mutants = results.mutants;
    g_autofree char *text = mutants ? mutants_text(&results) : NULL;
    if (text)
        fputs(text, stdout);
    if (text && !*error && mutants->len)
        printf("They are shown on the source in %s/" MUTANTS_HTML "\n",
               text_printable(options->out));
}
