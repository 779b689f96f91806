/* A verification takes long. So each patch must first pass the finding's test, and each test by
 * which an earlier patch has been rejected. A search seldom passes NULL for an object, so those
 * tests are also run with NULL: a lock that is taken too early would come before the check for it.
 */
#include "fix/mend.h"

#include "fix/patch/proposal.h"
#include "fix/patched_tree.h"
#include "fix/reference.h"
#include "fix/sequences.h"
#include "report/report.h"

enum { MAX_TRIED = 200, MAX_VERIFICATIONS = 12 };

struct candidate {
    const struct proposal *proposal;
    char *diff;
    unsigned size; /* the lines that it adds, or those that it removes if they are more */
};

struct mender {
    const struct stored_finding *stored;
    const struct verify_settings *settings;
    GPtrArray *tests;     /* of struct posting */
    GPtrArray *sequences; /* on which a patch must change nothing */
    unsigned verifications;
    const char *objection; /* to the last patch that was verified */
};

static void free_candidate(void *candidate)
{
    g_free(((struct candidate *)candidate)->diff);
    g_free(candidate);
}

/* A new lock is one for all objects, so it is the last resort however small its patch is. Of
 * two patches of one size, the narrower holds a lock for less long. */
static int class_of(const struct proposal *proposal)
{
    return 2 * proposal->adds_lock + proposal->is_long_shot;
}

static int compare_sizes(const void *left, const void *right)
{
    const struct candidate *a = *(const struct candidate *const *)left,
                           *b = *(const struct candidate *const *)right;
    int by_class = class_of(a->proposal) - class_of(b->proposal);
    int by_size = (int)a->size - (int)b->size;
    return by_class ? by_class : by_size ? by_size : (int)a->proposal->span - (int)b->proposal->span;
}

static unsigned size_of(const char *diff)
{
    unsigned added = 0, removed = 0;
    for (const char *at = strstr(diff, "\n@@"); at; at = strchr(at + 1, '\n')) {
        added += at[1] == '+';
        removed += at[1] == '-';
    }
    return MAX(added, removed);
}

static GPtrArray *rank(const struct subject *subject, const GPtrArray *proposals, GError **error)
{
    g_autoptr(GPtrArray) candidates = g_ptr_array_new_with_free_func(free_candidate);
    FOR_EACH (const struct proposal, proposal, proposals) {
        struct candidate *candidate = APPEND(candidates, struct candidate);
        *candidate = (struct candidate){
            proposal, patched_tree_diff(subject, proposal->path, proposal->text, error), 0};
        if (!candidate->diff)
            return NULL;
        candidate->size = size_of(candidate->diff);
    }
    g_ptr_array_sort(candidates, compare_sizes);
    return g_steal_pointer(&candidates);
}

static bool passes_tests(const struct mender *mender, struct subject *patched, GError **error)
{
    const char *problem;
    FOR_EACH (const struct posting, test, mender->tests) {
        const struct failure_record *record = failures_post(patched, test, &problem);
        if (!record ||
            !pool_run(patched, &(struct pool_job){.request = {.job = JOB_REPLAY}, .workers = 1},
                      error) ||
            record_is_confirmed(record) || failures_problem(record))
            return false;
    }
    const struct reference original = {
        .build = mender->stored->subject, .name = "the old code", .sequences = mender->sequences};
    return !mender->sequences->len || reference_agrees(patched, &original, error);
}

static void learn_test(struct mender *mender, const struct finding *finding)
{
    if (finding->sequential) {
        list_add(mender->sequences, finding->test);
        return;
    }
    *APPEND(mender->tests, struct posting) = failures_posting(finding);
    sequences_add_with_null(mender->stored->subject->api, finding->test, mender->sequences);
}

static void learn_tests(struct mender *mender, const struct verification *result)
{
    FOR_EACH (const struct finding, finding, result->after->findings)
        if (finding->id == mender->stored->finding->id || !list_has(result->unchanged, finding->id))
            learn_test(mender, finding);
}

static bool is_verified(struct mender *mender, struct subject *patched, GError **error)
{
    struct subject *original = mender->stored->subject;
    mender->verifications++;
    channel_reset(&original->channel);
    channel_reset(&patched->channel);
    struct verify_settings settings = *mender->settings;
    settings.target = mender->stored->finding;
    struct verification *result = verify_builds(original, patched, &settings, error);
    if (!result)
        return false;
    mender->objection = result->objection;
    learn_tests(mender, result);
    verify_free(result);
    return !mender->objection;
}

/* A patch that does not build, or whose subject does not load, is only a bad guess. */
static bool is_proven(struct mender *mender, const struct proposal *proposal, GError **error)
{
    g_autoptr(GError) flaw = NULL;
    struct subject *patched =
        patched_tree_open(mender->stored->subject, proposal->path, proposal->text, &flaw);
    bool passes = patched && passes_tests(mender, patched, &flaw);
    bool proven = passes && is_verified(mender, patched, error);
    g_debug("%s: %s", proposal->summary,
            flaw      ? flaw->message
            : !passes ? "a test fails"
            : proven  ? "proven"
                      : mender->objection);
    subject_close(patched);
    return proven;
}

static const char *why_none(const struct mender *mender, unsigned tried)
{
    if (pool_interrupted())
        return "duet was interrupted";
    if (!tried)
        return "none of duet's repairs fits it. They need its sources, below the working directory";
    if (!mender->verifications)
        return intern_printf("its test does not pass with any of %s",
                             text_counted(tried, "proposal"));
    return intern_printf(
        "of %s, %u passed its test and then failed verification. With the last, %s",
        text_counted(tried, "proposal"), mender->verifications, mender->objection);
}

static struct mending try_all(struct mender *mender, const GPtrArray *candidates, GError **error)
{
    unsigned tried = 0;
    while (tried < MIN(candidates->len, MAX_TRIED) && mender->verifications < MAX_VERIFICATIONS &&
           !*error && !pool_interrupted()) {
        struct candidate *candidate = candidates->pdata[tried++];
        if (is_proven(mender, candidate->proposal, error))
            return (struct mending){g_steal_pointer(&candidate->diff),
                                    candidate->proposal->summary};
    }
    return (struct mending){NULL, *error ? NULL : why_none(mender, tried)};
}

struct mending mend_finding(const struct stored_finding *stored,
                            const struct verify_settings *settings, GError **error)
{
    if (stored->finding->sequential)
        return (struct mending){
            NULL, "it is a sequential difference, and duet repairs only synchronisation"};
    if (stored->subject->api->is_program)
        return (struct mending){NULL,
                                "it is a program's, and duet verifies patches only against an API"};
    struct advice *advice = explain_finding(stored, settings->search.workers, error);
    if (!advice)
        return (struct mending){NULL, *error ? NULL : "it no longer fails"};
    struct evidence evidence = evidence_gather(stored->finding, advice);
    g_autoptr(GPtrArray) proposals = proposals_make(&evidence, stored->subject->recipe);
    evidence_clear(&evidence);
    explain_free(advice);
    g_autoptr(GPtrArray) candidates = rank(stored->subject, proposals, error);
    g_autoptr(GPtrArray) tests = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) sequences = list_new();
    struct mender mender = {stored, settings, tests, sequences, 0, NULL};
    learn_test(&mender, stored->finding);
    return candidates ? try_all(&mender, candidates, error) : (struct mending){0};
}
