#include "report/checks.h"

#include "report/terminal.h"
#include "report/text.h"

enum check_state { CHECK_PASSED, CHECK_FAILED, CHECK_SKIPPED, CHECK_STATE_COUNT };

struct check {
    enum check_state state;
    const char *name, *reason, *detail;
};

static void add_check(GPtrArray *checks, struct check check)
{
    *APPEND(checks, struct check) = check;
}

static void add_gaps(GPtrArray *checks, const GPtrArray *gaps, enum check_state state,
                     const char *lead, GPtrArray *involved)
{
    FOR_EACH (const struct gap, gap, gaps) {
        add_check(checks,
                  (struct check){
                      state, intern_printf("gap (%s): %s", gap_kind_name(gap->kind), gap->subject),
                      intern_printf("%s%s", lead, text_gap(gap)),
                      intern_printf("%s\n%s\n", text_gap(gap), gap->remedy)});
        list_add(involved, gap->subject);
    }
}

/* Returns a check for each finding and each gap, and one for each function that is in neither. */
static GPtrArray *list_checks(const struct run *run)
{
    GPtrArray *checks = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) involved = list_new();
    FOR_EACH (const struct finding, finding, run->findings) {
        g_autoptr(GString) detail = g_string_new(NULL);
        bool expected = finding->verdict == VERDICT_EXPECTED;
        report_finding(detail, finding, &(struct style){0});
        add_check(checks, (struct check){expected ? CHECK_SKIPPED : CHECK_FAILED,
                                         intern_printf("%s %s", finding->id, text_title(finding)),
                                         expected ? intern_printf("expected: %s", finding->why)
                                                  : text_title(finding),
                                         g_intern_string(detail->str)});
        FOR_EACH (const struct cluster, cluster, finding->clusters)
            list_add_all(involved, cluster->functions);
    }
    add_gaps(checks, run->gaps, CHECK_FAILED, "", involved);
    add_gaps(checks, run->accepted_gaps, CHECK_SKIPPED, "accepted: ", involved);
    add_gaps(checks, run->deferred_gaps, CHECK_SKIPPED, "for duet merge to decide: ", involved);
    FOR_EACH (const struct function_result, function, run->functions)
        if (!list_has(involved, function->name))
            add_check(checks,
                      (struct check){function->raced ? CHECK_PASSED : CHECK_SKIPPED, function->name,
                                     function->why_not ? function->why_not : "was not raced", ""});
    return checks;
}

char *report_junit(const struct run *run)
{
    g_autoptr(GPtrArray) checks = list_checks(run);
    unsigned counts[CHECK_STATE_COUNT] = {0};
    FOR_EACH (const struct check, check, checks)
        counts[check->state]++;
    GString *out = g_string_new("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n");
    g_string_append_printf(out,
                           "<testsuite name=\"duet\" tests=\"%u\" failures=\"%u\" errors=\"0\" "
                           "skipped=\"%u\" time=\"%.3f\">\n",
                           checks->len, counts[CHECK_FAILED], counts[CHECK_SKIPPED],
                           run->stats.search_cpu_seconds);
    FOR_EACH (const struct check, check, checks) {
        const char *element = check->state == CHECK_FAILED ? "failure" : "skipped";
        g_string_append_printf(out, "  <testcase classname=\"duet\" name=\"%s\">",
                               text_markup(check->name));
        if (check->state != CHECK_PASSED)
            g_string_append_printf(out, "<%s message=\"%s\">%s</%s>", element,
                                   text_markup(check->reason), text_markup(check->detail), element);
        g_string_append(out, "</testcase>\n");
    }
    g_string_append(out, "</testsuite>\n</testsuites>\n");
    return g_string_free(out, false);
}

/* In TAP a newline would start another result, and # would start a directive. */
static void put_description(GString *out, const char *text)
{
    for (const char *at = text_printable(text); *at; at++)
        g_string_append_c(out, *at == '\n' || *at == '#' ? ' ' : *at);
}

static void put_comments(GString *out, const char *text)
{
    g_auto(GStrv) lines = g_strsplit(text_printable(text), "\n", 0);
    for (char **line = lines; *line; line++)
        if (**line)
            g_string_append_printf(out, "# %s\n", *line);
}

char *report_tap(const struct run *run)
{
    g_autoptr(GPtrArray) checks = list_checks(run);
    g_autoptr(GString) summary = g_string_new(NULL);
    GString *out = g_string_new(NULL);
    unsigned number = 0;
    g_string_append_printf(out, "1..%u\n", checks->len);
    FOR_EACH (const struct check, check, checks) {
        g_string_append_printf(out, "%sok %u - ", check->state == CHECK_FAILED ? "not " : "",
                               ++number);
        put_description(out, check->name);
        if (check->state == CHECK_SKIPPED) {
            g_string_append(out, " # SKIP ");
            put_description(out, check->reason);
        }
        g_string_append_c(out, '\n');
        if (check->state == CHECK_FAILED)
            put_comments(out, check->detail);
    }
    report_summary(summary, run, false);
    put_comments(out, summary->str);
    return g_string_free(out, false);
}
