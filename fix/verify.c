#include "fix/verify.h"

#include "fix/old_tree.h"
#include "fix/reference.h"
#include "model/test_parse.h"
#include "model/test_print.h"

static bool search(struct run *run, struct subject *subject, const struct search_settings *settings,
                   GError **error)
{
    if (!search_subject(subject, settings, error))
        return false;
    collect_findings(run, subject, NULL);
    collect_coverage(run, subject, settings);
    return true;
}

/* Returns the text of a seed that makes the test's prefix and concurrent calls one after another.
 * It changes `test`. */
static char *seed_from(const struct api *api, struct test *test)
{
    test->prefix = MIN(test->prefix + test->concurrent, MAX_PREFIX);
    test->concurrent = test->observers = 0;
    for (uint32_t i = 0; i < test->prefix; i++)
        test->calls[i].thread = 0;
    return test_text(api, test);
}

/* Has each failing test of the old code explored again in the new. Returns them as seeds too, so
 * that the search tries the tests near them. */
static GPtrArray *post_old_failures(struct subject *after, const struct subject *before,
                                    GPtrArray *notes)
{
    GPtrArray *seeds = list_new();
    g_autofree struct test *test = g_new(struct test, 1);
    char reason[MESSAGE_SIZE];
    const char *problem;
    for (struct failure_record *record = failures_begin(before); record < failures_end(before);
         record++) {
        if (!record_is_confirmed(record) || !test_parse(before->api, record->test, test, reason))
            continue;
        if (!failures_post(after, record->test, record->schedule, record->kind, &problem)) {
            const char *note =
                intern_printf("some failures of the old code were not replayed: %s", problem);
            if (!list_has(notes, note))
                list_add(notes, note);
        }
        g_ptr_array_add(seeds, seed_from(before->api, test));
    }
    if (failures_reached_limit(before))
        list_add(notes, "the old code has more kinds of failure than one run keeps");
    return seeds;
}

/* Whether the test of an old finding was replayed in the new code. If not, the finding cannot be
 * called gone. A replay that fails rewrites the test in its record, so that test may be absent from
 * the log even if it was posted. */
static bool ran_again(const struct subject *after, const struct finding *old, bool all_posted)
{
    bool posted = all_posted;
    for (struct failure_record *record = failures_begin(after); record < failures_end(after);
         record++) {
        if (!record->stored || !g_str_equal(record->test, old->test))
            continue;
        if (failures_problem(record))
            return false;
        posted = true;
    }
    return posted;
}

static void judge(struct verification *result, const struct subject *after, bool all_posted)
{
    FOR_EACH (struct finding, finding, result->after->findings)
        finding->seen_before = run_finding(result->before, finding->id);
    FOR_EACH (const struct finding, finding, result->before->findings)
        if (!ran_again(after, finding, all_posted))
            list_add(result->unchecked, finding->id);
    run_rank(result->after);
    result->status = run_status(result->after);
    if (result->status == STATUS_CLEAN && result->unchecked->len)
        result->status = STATUS_FINDINGS;
}

static bool compare(struct verification *result, struct subject *before, struct subject *after,
                    struct search_settings settings, GError **error)
{
    g_autoptr(cJSON) verdicts = verdicts_load(VERDICTS_FILE, error);
    if (!verdicts || !search(result->before, before, &settings, error))
        return false;
    g_autoptr(GPtrArray) seeds = post_old_failures(after, before, result->after->notes);
    bool all_posted = failure_log_count(failures_log(after)) == seeds->len;
    settings.lines = seeds;
    if (!search(result->after, after, &settings, error))
        return false;
    result->sequences = reference_compare(after, &(struct reference){before, "the old code"},
                                          settings.seed, result->after->findings, error);
    if (*error)
        return false;
    if (pool_interrupted())
        return refuse(error, "interrupted, so the patch is not judged");
    result->after->seed = settings.seed;
    verdicts_apply(verdicts, result->after);
    judge(result, after, all_posted);
    return true;
}

struct verification *verify_patch(struct subject *subject, const struct verify_settings *settings,
                                  GError **error)
{
    struct subject *before =
        subject_open(old_tree_config(subject, settings->before, error), subject->directory, error);
    if (!before)
        return NULL;
    struct verification *result = g_new(struct verification, 1);
    *result =
        (struct verification){.before = run_new(), .after = run_new(), .unchecked = list_new()};
    if (!compare(result, before, subject, settings->search, error))
        g_clear_pointer(&result, verify_free);
    subject_close(before);
    return result;
}

void verify_free(struct verification *verification)
{
    run_free(verification->before);
    run_free(verification->after);
    g_ptr_array_unref(verification->unchecked);
    g_free(verification);
}
