#include "cli/output.h"

#include "cluster/verdicts.h"

#include <string.h>
#include <unistd.h>

enum { SHOWN_IN_FULL = 10 };

char *output_report_path(const char *out)
{
    return g_build_filename(out, "report.json", NULL);
}

struct run *output_load(const struct options *options, GError **error)
{
    g_autofree char *path = output_report_path(options->out);
    if (!g_file_test(path, G_FILE_TEST_EXISTS)) {
        refuse(
            error,
            "there is no run in %s. Start one with `duet run`, or name its directory with --out.",
            options->out);
        return NULL;
    }
    struct run *run = report_load(path, error);
    g_autoptr(cJSON) verdicts = run ? verdicts_load(VERDICTS_FILE, error) : NULL;
    if (!verdicts) {
        run_free(run);
        return NULL;
    }
    verdicts_apply(verdicts, run);
    run_rank(run);
    return run;
}

bool output_write(const struct run *run, const char *out, GError **error)
{
    g_autofree char *path = output_report_path(out);
    g_autoptr(cJSON) json = report_to_json(run);
    return json_write(path, json, error);
}

struct style output_style(const struct options *options, bool full)
{
    const char *no_colour = g_getenv("NO_COLOR");
    return (struct style){isatty(STDOUT_FILENO) && !(no_colour && *no_colour) &&
                              g_strcmp0(g_getenv("TERM"), "dumb") != 0,
                          full, strcmp(options->out, DEFAULT_OUT) == 0 ? NULL : options->out};
}

void output_finding(const struct finding *finding, const struct options *options, bool full)
{
    struct style style = output_style(options, full);
    g_autoptr(GString) text = g_string_new(NULL);
    report_finding(text, finding, &style);
    fputs(text->str, stdout);
}

void output_run(const struct run *run, const struct options *options)
{
    struct style style = output_style(options, false);
    g_autoptr(GString) text = g_string_new(NULL);
    unsigned shown = 0;
    FOR_EACH (const struct finding, finding, run->findings) {
        if (finding->verdict != VERDICT_EXPECTED && shown < SHOWN_IN_FULL) {
            report_finding(text, finding, &style);
            shown++;
        }
    }
    if (run->findings->len + run->fixed->len > MIN(shown, 1)) {
        report_list(text, run, &style);
        g_string_append_c(text, '\n');
    }
    report_summary(text, run);
    fputs(text->str, stdout);
}
