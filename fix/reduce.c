#include "fix/reduce.h"

#include "fix/cover.h"
#include "model/test_parse.h"

enum {
    DEFAULT_TESTS = 3000,
    MAX_SAMPLE = 128, /* mutants; each costs a run of all the tests */
    FOLDS = 5,
};

#define SMALL_SHARE 0.045 /* of the tests */

/* Shares of the time that is left. */
#define SEARCH_SHARE 0.15
#define COVER_SHARE 0.15
#define TRIALS_SHARE 0.8

struct candidates {
    GPtrArray *tests;  /* their texts */
    GPtrArray *blocks; /* for each block or conflict that some test has, an array of those tests */
    GPtrArray *kills;  /* the same for each mutant that some test kills */
    GArray *folds;     /* the fold of each of those mutants */
    const struct mutant *last;
    unsigned places;
};

/* Returns each distinct test that the search runs, or NULL on error. */
static GPtrArray *search_for_tests(struct subject *subject, struct search_settings search,
                                   struct deadline deadline, bool *overflowed, GError **error)
{
    search.workers = 1;
    search.lists_tests = true;
    if (!mutants_survey(subject, &search, deadline_part(deadline, SEARCH_SHARE), error))
        return NULL;
    GPtrArray *tests = list_new();
    g_autoptr(GPtrArray) lines = pool_take_lines(subject, overflowed, error);
    g_autoptr(GHashTable) known = g_hash_table_new(g_str_hash, g_str_equal);
    FOR_EACH (char, line, lines)
        if (tests->len < MAX_TRIAL_TESTS && g_hash_table_add(known, line))
            list_add(tests, line);
    *overflowed |= tests->len == MAX_TRIAL_TESTS;
    return tests;
}

/* The mutants of one line are held out together, since one would give the others away. */
static void take_killers(void *context, struct mutant *mutant, const struct trial_result *result)
{
    struct candidates *candidates = context;
    if (!result->killed)
        return;
    GArray *killers = g_array_new(false, false, sizeof(unsigned));
    for (unsigned test = 0; test < candidates->tests->len; test++)
        if (result->killers[test / 8] >> test % 8 & 1)
            g_array_append_val(killers, test);
    const struct location *last = candidates->last ? &candidates->last->location : NULL;
    candidates->places +=
        !last || last->file != mutant->location.file || last->line != mutant->location.line;
    candidates->last = mutant;
    unsigned fold = candidates->places % FOLDS;
    g_ptr_array_add(candidates->kills, killers);
    g_array_append_val(candidates->folds, fold);
}

/* Returns reached mutants from all over the subject. The array owns none of them. */
static GPtrArray *sample_of(const GPtrArray *mutants)
{
    g_autoptr(GPtrArray) reached = mutants_reached(mutants);
    GPtrArray *sample = g_ptr_array_new();
    unsigned count = MIN(reached->len, MAX_SAMPLE);
    for (unsigned i = 0; i < count; i++)
        g_ptr_array_add(sample, reached->pdata[i * reached->len / count]);
    return sample;
}

static bool find_killers(struct subject *subject, const struct search_settings *search,
                         struct deadline deadline, struct candidates *candidates, GError **error)
{
    g_autoptr(GPtrArray) mutants =
        mutants_list(subject, &(struct search_settings){.shard = 1, .shards = 1}, error);
    if (!mutants)
        return false;
    g_autoptr(GPtrArray) sample = sample_of(mutants);
    struct trials trials = {sample,       *search,   true, deadline_part(deadline, TRIALS_SHARE),
                            take_killers, candidates};
    trials.search.source = TESTS_SUITE;
    trials.search.lines = candidates->tests;
    trials.search.tests = trials.search.executions = 0;
    if (deadline.stop > 0 && sample->len)
        trials.search.cpu_seconds = MAX(trials.deadline.stop - deadline_now(), 0.001) *
                                    MIN(search->workers, sample->len) / sample->len;
    return trials_run(subject, &trials, error);
}

static bool gather(struct subject *subject, struct search_settings search,
                   struct candidates *candidates, bool *overflowed, GError **error)
{
    if (!search_has_budget(&search))
        search.tests = DEFAULT_TESTS;
    struct deadline deadline = search_deadline(&search);
    candidates->tests = search_for_tests(subject, search, deadline, overflowed, error);
    g_autoptr(GPtrArray) covered =
        candidates->tests
            ? pool_ask(subject, &(struct request){.job = JOB_COVER}, candidates->tests,
                       deadline_part(deadline, COVER_SHARE), overflowed, error)
            : NULL;
    if (!covered)
        return false;
    if (!covered->len || pool_interrupted()) {
        g_set_error(error, DUET_ERROR, STATUS_GAPS, "the search %s, so no suite is written",
                    covered->len ? "was interrupted" : "made no test");
        return false;
    }
    g_ptr_array_set_size(candidates->tests, (int)MIN(covered->len, candidates->tests->len));
    g_ptr_array_extend_and_steal(candidates->blocks, cover_sets_of_words(covered));
    return find_killers(subject, &search, deadline, candidates, error);
}

/* Returns a flag for each test. The mutants of one fold have no say; FOLDS leaves none out. */
static bool *choose(const struct candidates *candidates, unsigned depth, unsigned held_out)
{
    g_autoptr(GPtrArray) sets = g_ptr_array_new();
    g_ptr_array_extend(sets, candidates->blocks, NULL, NULL);
    for (unsigned i = 0; i < candidates->kills->len; i++)
        if (g_array_index(candidates->folds, unsigned, i) != held_out)
            g_ptr_array_add(sets, candidates->kills->pdata[i]);
    return cover_choose(sets, candidates->tests->len, depth);
}

/* Cross-validation: each mutant is run against a suite that was chosen without it. */
static unsigned count_missed(const struct candidates *candidates, unsigned depth)
{
    unsigned missed = 0;
    for (unsigned fold = 0; fold < FOLDS; fold++) {
        g_autofree bool *chosen = NULL;
        for (unsigned i = 0; i < candidates->kills->len; i++) {
            if (g_array_index(candidates->folds, unsigned, i) != fold)
                continue;
            chosen = chosen ? chosen : choose(candidates, depth, fold);
            missed += !cover_has_any(candidates->kills->pdata[i], chosen);
        }
    }
    return missed;
}

static bool is_small(const struct candidates *candidates, unsigned depth)
{
    g_autofree bool *chosen = choose(candidates, depth, FOLDS);
    unsigned kept = 0;
    for (unsigned i = 0; i < candidates->tests->len; i++)
        kept += chosen[i];
    return kept <= SMALL_SHARE * candidates->tests->len;
}

/* Doubles the depth until the bound is within the loss. Few mutants can never show that. Then it
 * goes on until none is missed, and for a margin as long as the suite stays small. */
static void settle_depth(const struct candidates *candidates,
                         const struct reduce_settings *settings, struct reduction *reduction)
{
    reduction->mutants = candidates->kills->len;
    reduction->depth = MAX(settings->depth, 1);
    for (;; reduction->depth *= 2) {
        reduction->missed = count_missed(candidates, reduction->depth);
        reduction->bound = 100 * statistics_most_share(reduction->missed, reduction->mutants,
                                                       settings->confidence / 100.0);
        if (settings->depth || reduction->bound <= settings->loss ||
            reduction->depth >= candidates->tests->len ||
            (!reduction->missed && !is_small(candidates, 2 * reduction->depth)))
            return;
    }
}

/* A verdict whose test has no threads, or no longer fits the API, would make the suite unreadable.
 */
static bool add_verdicts(GPtrArray *suite, const struct api *api, GError **error)
{
    g_autoptr(cJSON) verdicts = verdicts_load(VERDICTS_FILE, error);
    g_autofree struct test *test = g_new(struct test, 1);
    const cJSON *verdict;
    char reason[MESSAGE_SIZE];
    cJSON_ArrayForEach (verdict, verdicts_list(verdicts)) {
        g_autofree char *text = g_strdelimit(g_strdup(json_text(verdict, "test")), "\r\n", ' ');
        if (test_parse(api, text, test, reason) && !list_has(suite, text))
            list_add(suite, text);
    }
    return verdicts;
}

bool reduce_suite(struct subject *subject, const struct reduce_settings *settings,
                  struct reduction *reduction, GError **error)
{
    g_autoptr(GPtrArray) suite = list_new();
    g_autoptr(GPtrArray) kills = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    g_autoptr(GArray) folds = g_array_new(false, false, sizeof(unsigned));
    g_autoptr(GPtrArray) blocks = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    struct candidates candidates = {.blocks = blocks, .kills = kills, .folds = folds};
    *reduction = (struct reduction){0};
    bool gathered = add_verdicts(suite, subject->api, error) &&
                    gather(subject, settings->search, &candidates, &reduction->overflowed, error);
    g_autoptr(GPtrArray) tests = candidates.tests;
    if (!gathered)
        return false;
    settle_depth(&candidates, settings, reduction);
    g_autofree bool *chosen = choose(&candidates, reduction->depth, FOLDS);
    reduction->verdicts = suite->len;
    for (unsigned i = 0; i < tests->len; i++)
        if (chosen[i])
            list_add(suite, list_at(tests, i));
    reduction->tests = tests->len;
    reduction->kept = suite->len - reduction->verdicts;
    return saved_write(settings->path, suite, error);
}
