#include "fix/verify.h"

#include "fix/old_tree.h"
#include "fix/reference.h"
#include "fix/sequences.h"
#include "model/test_parse.h"
#include "report/report.h"

/* The shares of the time that is left, for the search of the old code and then of the new. */
#define OLD_SHARE 0.35
#define NEW_SHARE 0.75
#define REPLAY_SHARE 0.5 /* and for the new code's tests in the old */

/* A failure of the old code, to be replayed in the new. */
struct old_failure {
    const struct finding *finding;
    const struct failure_record *record; /* in the new code's log; NULL if it did not fit */
    const char *problem;                 /* why it did not */
};

/* A failure of the new code, to be replayed in the old. */
struct retrial {
    const struct finding *finding;
    enum kind kind;
    const struct failure_record *record; /* in the old code's log; NULL if it did not fit */
};

struct verifier {
    struct subject *before, *after;
    struct verification *result;
    struct run_history *history;
    const struct finding *target;
    const struct finding
        *old_target; /* what its test shows in the old code, which may be another id */
    struct search_settings settings;
    struct deadline deadline;
    GPtrArray *old_failures;
    GPtrArray *seeds;
    struct finding *finding_of[MAX_FAILURES]; /* for the search that ended last */
};

/* Has each failing test of the old code explored again in the new. They become seeds too, so that
 * the search tries the tests near them. */
static void post_old_failures(struct verifier *verifier)
{
    const struct subject *before = verifier->before;
    g_autofree struct test *test = g_new(struct test, 1);
    char problem[MESSAGE_SIZE];
    for (struct failure_record *record = failures_begin(before); record < failures_end(before);
         record++) {
        const struct finding *finding = verifier->finding_of[record - failures_begin(before)];
        if (!finding || !test_parse(before->api, record->test, test, problem))
            continue;
        struct old_failure *old = APPEND(verifier->old_failures, struct old_failure);
        const struct posting posting = {record->test, record->schedule, record->kind,
                                        finding->verdict, finding->preemptions};
        old->finding = finding;
        old->record = failures_post(verifier->after, &posting, &old->problem);
        g_ptr_array_add(verifier->seeds, sequences_flatten(before->api, test));
    }
}

static bool search_old_code(struct verifier *verifier, GError **error)
{
    struct run *run = verifier->result->before;
    const char *problem;
    if (verifier->target) {
        const struct posting posting = failures_posting(verifier->target);
        failures_post(verifier->before, &posting, &problem);
    }
    history_post_to_old_code(verifier->history, verifier->before);
    if (!search_subject(verifier->before, &verifier->settings,
                        deadline_part(verifier->deadline, OLD_SHARE), error))
        return false;
    collect_findings(run, verifier->before, verifier->finding_of);
    verifier->old_target = verifier->finding_of[0];
    history_match_verdicts(verifier->history, verifier->before, run, verifier->finding_of);
    collect_coverage(run, verifier->before, &verifier->settings);
    run_rank(run);
    post_old_failures(verifier);
    if (failures_overflowed(verifier->before))
        list_add(verifier->result->after->notes,
                 "the old code has more kinds of failure than one run keeps");
    return true;
}

/* Returns why the replay does not show that the failure is gone, or NULL if it does or if it shows
 * only another finding that was there before. */
static const char *why_not_gone(const struct verifier *verifier, const struct old_failure *old)
{
    if (!old->record)
        return old->problem;
    if (!record_is_confirmed(old->record))
        return failures_problem(old->record);
    const struct finding *now = verifier->finding_of[old->record - failures_begin(verifier->after)];
    if (!now)
        return "its test still fails";
    return list_has(verifier->result->unchanged, now->id)
               ? NULL
               : intern_printf("its test now fails as %s", now->id);
}

/* A finding is gone if no test of it stands in the way, and at least one passes. */
static void judge_finding(const struct verifier *verifier, const struct finding *finding)
{
    struct verification *result = verifier->result;
    const char *problem = NULL;
    bool passes = false;
    FOR_EACH (const struct old_failure, old, verifier->old_failures) {
        if (old->finding != finding || problem)
            continue;
        problem = why_not_gone(verifier, old);
        passes |= !problem && !record_is_confirmed(old->record);
    }
    result->unproven = problem ? problem : result->unproven;
    if (!problem && passes)
        list_add(result->gone, finding->id);
    else if (problem)
        gaps_add(
            result->after, GAP_UNCHECKED, finding->id,
            (struct obstacle){
                intern_printf("(%s) is not proven gone: %s", text_title(finding), problem), NULL});
}

static bool was_there(const struct finding *now, const struct finding *old)
{
    return old && old->id == now->id && finding_worst_kind(old) <= finding_worst_kind(now);
}

static void post_retrial(struct verifier *verifier, const struct failure_record *record,
                         const struct finding *finding, GPtrArray *retrials)
{
    const char *problem;
    const struct posting posting = {record->test, record->schedule, record->kind, finding->verdict,
                                    finding->preemptions};
    *APPEND(retrials, struct retrial) = (struct retrial){
        finding, record->kind, failures_post(verifier->before, &posting, &problem)};
}

/* Returns the text of a function, up to a brace that starts a line, or NULL. The caller frees it.
 */
static char *function_text(struct subject *subject, const char *name)
{
    struct location location =
        debuginfo_function(subject_debuginfo(subject), g_intern_string(name));
    g_autofree char *text = NULL;
    if (!location.line || !g_file_get_contents(location.file, &text, NULL, NULL))
        return NULL;
    const char *start = text;
    for (unsigned line = 1; line < location.line && strchr(start, '\n'); line++)
        start = strchr(start, '\n') + 1;
    const char *end = strstr(start, "\n}");
    return end ? g_strndup(start, (size_t)(end - start)) : g_strdup(start);
}

static bool is_patched(const struct verifier *verifier, const char *function)
{
    g_autofree char *old = function_text(verifier->before, function),
                    *now = function_text(verifier->after, function);
    return !old || !now || !g_str_equal(old, now);
}

/* Another bug has hidden a finding if none of its tests passes in the old code, and the patch is
 * not to blame. So that a patch cannot trade one kind of harm for another, one test must fail in
 * the same way there, or be cut short by a misused lock or by a failure in a serial order. If the
 * old code showed the finding with less harm, that must be a test of the worst harm. Unless all
 * fail in the same way, the patch must not even be a suspect. */
static bool was_hidden(const struct verifier *verifier, const struct finding *finding,
                       const GPtrArray *retrials)
{
    bool shown = false, all_alike = true,
         is_worse = run_finding(verifier->result->before, finding->id);
    FOR_EACH (const struct retrial, retrial, retrials) {
        const struct failure_record *record = retrial->record;
        if (retrial->finding != finding)
            continue;
        bool is_void = record && result_has_reason(record->result, REASON_MISUSE);
        if (!is_void && !(record && record_is_confirmed(record)))
            return false;
        if (!is_worse || retrial->kind == finding_worst_kind(finding))
            shown |= is_void || record->kind == retrial->kind || record->kind == KIND_LOCK_MISUSE;
        all_alike &= !is_void && record->kind == retrial->kind;
    }
    FOR_EACH (const char, suspect, finding->suspected)
        shown &= all_alike || !is_patched(verifier, suspect);
    return shown && !is_patched(verifier, finding->location.function);
}

/* The search of the old code may have missed a finding, so it gets the tests of each one too. */
static bool find_unchanged(struct verifier *verifier, GError **error)
{
    struct verification *result = verifier->result;
    struct subject *before = verifier->before, *after = verifier->after;
    g_autoptr(GPtrArray) retrials = g_ptr_array_new_with_free_func(g_free);
    for (const struct failure_record *record = failures_begin(after); record < failures_end(after);
         record++) {
        const struct finding *finding = verifier->finding_of[record - failures_begin(after)];
        if (finding && !was_there(finding, run_finding(result->before, finding->id)))
            post_retrial(verifier, record, finding, retrials);
    }
    const struct pool_job replay = {.request = {.job = JOB_REPLAY},
                                    .workers = verifier->settings.workers,
                                    .deadline = deadline_part(verifier->deadline, REPLAY_SHARE)};
    if (retrials->len && !pool_run(before, &replay, error))
        return false;
    struct run *again = run_new();
    if (retrials->len)
        collect_findings(again, before, NULL);
    FOR_EACH (const struct finding, finding, result->after->findings) {
        bool is_old = was_there(finding, run_finding(result->before, finding->id)) ||
                      was_there(finding, run_finding(again, finding->id));
        if (!is_old && was_hidden(verifier, finding, retrials))
            list_add(result->unmasked, finding->id);
        if (is_old || list_has(result->unmasked, finding->id))
            list_add(result->unchanged, finding->id);
    }
    run_free(again);
    return true;
}

static bool search_new_code(struct verifier *verifier, GError **error)
{
    struct verification *result = verifier->result;
    struct run *run = result->after;
    verifier->settings.lines = verifier->seeds;
    history_post(verifier->history, verifier->after);
    if (!search_subject(verifier->after, &verifier->settings,
                        deadline_part(verifier->deadline, NEW_SHARE), error))
        return false;
    memset(verifier->finding_of, 0, sizeof verifier->finding_of);
    collect_findings(run, verifier->after, verifier->finding_of);
    if (!find_unchanged(verifier, error))
        return false;
    const struct reference reference = {verifier->before, "the old code", NULL,
                                        verifier->settings.seed, verifier->deadline};
    result->sequences = reference_compare(verifier->after, &reference, run, error);
    if (*error)
        return false;
    history_apply(verifier->history, run, verifier->finding_of);
    /* The last run may have been of either code, so only the old code's findings count. */
    g_ptr_array_set_size(run->fixed, 0);
    FOR_EACH (struct finding, finding, run->findings)
        finding->seen_before =
            list_has(result->unchanged, finding->id) || run_finding(result->before, finding->id);
    FOR_EACH (const struct finding, finding, result->before->findings)
        if (!run_finding(run, finding->id))
            judge_finding(verifier, finding);
    collect_coverage(run, verifier->after, &verifier->settings);
    run_rank(run);
    return true;
}

static const struct gap *find_new_gap(const struct verification *result)
{
    FOR_EACH (const struct gap, gap, result->after->gaps)
        if (gap->kind == GAP_UNCHECKED || gap->kind == GAP_UNCONFIRMED ||
            !gaps_find(result->before->gaps, gap->kind, gap->subject))
            return gap;
    return NULL;
}

static const char *find_objection(const struct verification *result)
{
    if (result->after->interrupted)
        return "duet was interrupted";
    FOR_EACH (const struct finding, finding, result->after->findings)
        if (finding->verdict != VERDICT_EXPECTED && !list_has(result->unchanged, finding->id))
            return intern_printf("the new code has a finding that is new or worse: %s",
                                 text_title(finding));
    if (!result->before->findings->len)
        return "the old code showed no failure, so nothing proves that the patch fixes one";
    if (result->unproven)
        return intern_printf("a finding of the old code is not proven gone: %s", result->unproven);
    if (find_new_gap(result))
        return intern_printf("the check of the new code has gaps of its own: %s",
                             text_gap(find_new_gap(result)));
    return result->gone->len ? NULL : "it removes no finding";
}

static bool compare(struct verification *result, struct subject *before, struct subject *after,
                    const struct verify_settings *settings, GError **error)
{
    g_autoptr(GPtrArray) old_failures = g_ptr_array_new_with_free_func(g_free), seeds = list_new();
    struct verifier verifier = {.before = before,
                                .after = after,
                                .result = result,
                                .target = settings->target,
                                .history =
                                    history_open(settings->out, result->after->config, error),
                                .settings = settings->search,
                                .deadline = search_deadline(&settings->search),
                                .old_failures = old_failures,
                                .seeds = seeds};
    bool compared =
        verifier.history && search_old_code(&verifier, error) && search_new_code(&verifier, error);
    if (compared)
        result->objection = find_objection(result);
    if (compared && !result->objection && settings->target &&
        !(verifier.old_target && list_has(result->gone, verifier.old_target->id)))
        result->objection = "the finding is still there";
    g_clear_pointer(&verifier.history, history_close);
    return compared;
}

struct verification *verify_builds(struct subject *before, struct subject *after,
                                   const struct verify_settings *settings, GError **error)
{
    struct verification *result = g_new(struct verification, 1);
    *result = (struct verification){.before = collect_start(before, &settings->search, error),
                                    .gone = list_new(),
                                    .unchanged = list_new(),
                                    .unmasked = list_new()};
    result->after = result->before ? collect_start(after, &settings->search, error) : NULL;
    if (!result->after || !compare(result, before, after, settings, error))
        g_clear_pointer(&result, verify_free);
    return result;
}

struct verification *verify_patch(struct subject *subject, const struct verify_settings *settings,
                                  GError **error)
{
    if (subject->api->is_program) {
        refuse(error, "verify needs an API. Take \"program\" out of the configuration.");
        return NULL;
    }
    struct subject *before = old_tree_open(subject, settings->before, error);
    struct verification *result = before ? verify_builds(before, subject, settings, error) : NULL;
    subject_close(before);
    return result;
}

void verify_free(struct verification *verification)
{
    run_free(verification->before);
    run_free(verification->after);
    g_ptr_array_unref(verification->gone);
    g_ptr_array_unref(verification->unchanged);
    g_ptr_array_unref(verification->unmasked);
    g_free(verification);
}
