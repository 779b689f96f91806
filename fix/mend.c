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

/* A test may meet two bugs. One that still shows the other says nothing of the patch, which is then
 * verified only after those that pass. */
enum screening { SCREENING_PASSES, SCREENING_SHOWS_OTHER, SCREENING_FAILS };

struct candidate {
    const struct proposal *proposal;
    char *diff;
    unsigned size; /* the lines that it adds, or those that it removes if they are more */
    enum screening screening;
};

struct mender {
    const struct stored_finding *stored;
    const struct verify_settings *settings;
    GPtrArray *tests;     /* of struct posting */
    GPtrArray *sequences; /* on which a patch must change nothing */
    unsigned tried, verifications;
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
    return by_class  ? by_class
           : by_size ? by_size
                     : (int)a->proposal->span - (int)b->proposal->span;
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
            proposal, patched_tree_diff(subject, proposal->path, proposal->text, error), 0,
            SCREENING_PASSES};
        if (!candidate->diff)
            return NULL;
        candidate->size = size_of(candidate->diff);
    }
    g_ptr_array_sort(candidates, compare_sizes);
    return g_steal_pointer(&candidates);
}

/* Whether the last test that was replayed shows another finding of the stored run. */
static bool shows_other_finding(const struct stored_finding *stored, struct subject *patched,
                                const struct failure_record *record)
{
    struct finding *finding_of[MAX_FAILURES] = {NULL};
    struct run *run = run_new();
    collect_findings(run, patched, finding_of);
    const struct finding *shown = finding_of[record - failures_begin(patched)];
    bool is_other =
        shown && shown->id != stored->finding->id && run_finding(stored->run, shown->id);
    run_free(run);
    return is_other;
}

static enum screening screen(const struct mender *mender, struct subject *patched, GError **error)
{
    enum screening result = SCREENING_PASSES;
    const char *problem;
    FOR_EACH (const struct posting, test, mender->tests) {
        const struct failure_record *record = failures_post(patched, test, &problem);
        if (!record ||
            !pool_run(patched, &(struct pool_job){.request = {.job = JOB_REPLAY}, .workers = 1},
                      error))
            return SCREENING_FAILS;
        if (record_is_confirmed(record) ? !shows_other_finding(mender->stored, patched, record)
                                        : failures_problem(record) != NULL)
            return SCREENING_FAILS;
        if (record_is_confirmed(record))
            result = SCREENING_SHOWS_OTHER;
    }
    const struct reference original = {
        .build = mender->stored->subject, .name = "the old code", .sequences = mender->sequences};
    return !mender->sequences->len || reference_agrees(patched, &original, error) ? result
                                                                                  : SCREENING_FAILS;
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
static bool is_proven(struct mender *mender, struct candidate *candidate, enum screening enough,
                      GError **error)
{
    g_autoptr(GError) flaw = NULL;
    const struct proposal *proposal = candidate->proposal;
    struct subject *patched =
        patched_tree_open(mender->stored->subject, proposal->path, proposal->text, &flaw);
    candidate->screening = patched ? screen(mender, patched, &flaw) : SCREENING_FAILS;
    bool passes = candidate->screening <= enough;
    bool proven = passes && is_verified(mender, patched, error);
    g_debug("%s: %s", proposal->summary,
            flaw      ? flaw->message
            : !passes ? (candidate->screening == SCREENING_FAILS ? "a test fails"
                                                                 : "a test shows another finding")
            : proven  ? "proven"
                      : mender->objection);
    subject_close(patched);
    return proven;
}

static const char *why_none(const struct mender *mender)
{
    unsigned tried = mender->tried;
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

static bool may_go_on(const struct mender *mender, const GError *error)
{
    return mender->verifications < MAX_VERIFICATIONS && !error && !pool_interrupted();
}

/* Tries the candidates that add a lock, or else the others. */
static struct candidate *find_proven(struct mender *mender, const GPtrArray *candidates,
                                     bool adds_lock, GError **error)
{
    for (enum screening enough = SCREENING_PASSES; enough < SCREENING_FAILS; enough++) {
        for (unsigned i = 0; i < MIN(candidates->len, MAX_TRIED) && may_go_on(mender, *error);
             i++) {
            struct candidate *candidate = candidates->pdata[i];
            if (candidate->proposal->adds_lock != adds_lock || candidate->screening != enough)
                continue;
            mender->tried = MAX(mender->tried, i + 1);
            if (is_proven(mender, candidate, enough, error))
                return candidate;
        }
    }
    return NULL;
}

static struct mending try_all(struct mender *mender, const GPtrArray *candidates, GError **error)
{
    struct candidate *proven = find_proven(mender, candidates, false, error);
    proven = proven ? proven : find_proven(mender, candidates, true, error);
    return proven ? (struct mending){g_steal_pointer(&proven->diff), proven->proposal->summary}
                  : (struct mending){NULL, *error ? NULL : why_none(mender)};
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
    struct mender mender = {stored, settings, tests, sequences, 0, 0, NULL};
    learn_test(&mender, stored->finding);
    return candidates ? try_all(&mender, candidates, error) : (struct mending){0};
}
