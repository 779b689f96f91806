/* duet verify */
#include "cli/print.h"
#include "fix/fix.h"

static void print_change(const char *change, const struct finding *finding)
{
    printf("%-12s %s  %s\n", change, finding->id, text_printable(text_title(finding)));
}

static void print_verification(const struct verification *result, const struct options *options)
{
    g_autoptr(GString) summary = g_string_new(NULL);
    struct style style = print_style(options);
    style.unstored = true;
    FOR_EACH (const struct finding, finding, result->after->findings)
        if (finding->verdict != VERDICT_EXPECTED &&
            (!list_has(result->unchanged, finding->id) || list_has(result->unmasked, finding->id)))
            print_finding(finding, &style);
    report_summary(summary, result->after, true);
    printf("%scompared %s with the old code\n\n", summary->str,
           text_counted(result->sequences, "sequential test"));
    FOR_EACH (const struct finding, finding, result->before->findings)
        if (!run_finding(result->after, finding->id))
            print_change(list_has(result->gone, finding->id) ? "gone" : "not proven", finding);
    FOR_EACH (const struct finding, finding, result->after->findings)
        print_change(list_has(result->unmasked, finding->id)    ? "unmasked"
                     : list_has(result->unchanged, finding->id) ? "still there"
                     : finding->verdict == VERDICT_EXPECTED     ? "expected"
                     : finding->sequential                      ? "changed"
                     : finding->seen_before                     ? "worse"
                                                                : "new",
                     finding);
    if (result->objection)
        printf("The patch is rejected: %s.\n", text_printable(result->objection));
    else
        puts("The patch is accepted.");
}

static enum status verify(const struct options *options, GError **error)
{
    if (!options->before) {
        refuse(error, "name the code before the patch: --before DIR_OR_GIT_REV");
        return STATUS_BAD_INPUT;
    }
    const struct verify_settings settings = {
        .before = options->before, .out = options->out, .search = options->search};
    struct subject *subject = options_subject(options, error);
    struct verification *result = subject ? verify_patch(subject, &settings, error) : NULL;
    subject_close(subject);
    if (!result)
        return STATUS_BAD_INPUT;
    enum status status = result->objection ? STATUS_FINDINGS : STATUS_CLEAN;
    print_verification(result, options);
    verify_free(result);
    return status;
}

const struct command verify_command = {
    .name = "verify",
    .operands = SUBJECT_OPERANDS,
    .summary = "Judge a patch against the code before it.",
    .groups =
        GROUP_SUBJECT | GROUP_SEARCH | GROUP_GENERATION | GROUP_JOBS | GROUP_OUT | GROUP_VERIFY,
    .least = 0,
    .most = UINT_MAX,
    .run = verify,
};
