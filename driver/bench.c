#include "driver/bench.h"

#include "base/file.h"
#include "driver/collect.h"
#include "driver/failures.h"
#include "driver/pool.h"
#include "driver/trials.h"

#include <unistd.h>

enum { ID_DIGITS = 10 }; /* of a mutant */

static const struct {
    enum strategy strategy;
    struct shape shape;
} compared[] = {
    {STRATEGY_GUIDED, {0}},       {STRATEGY_BALLERINA, {0}},     {STRATEGY_RANDOM, {3, 2, 1}},
    {STRATEGY_RANDOM, {8, 2, 2}}, {STRATEGY_RANDOM, {40, 2, 1}}, {STRATEGY_RANDOM, {8, 3, 3}},
};

static const char *name_of(const struct search_settings *search)
{
    const struct shape *shape = &search->shape;
    return search->strategy == STRATEGY_RANDOM
               ? intern_printf("random %u,%u,%u", shape->prefix, shape->threads, shape->calls)
               : strategy_name(search->strategy);
}

/* Where the detections of one run of one strategy go. */
struct tally {
    struct comparison *comparison;
    unsigned strategy, run;
};

static void add_detection(struct tally tally, const char *id, const char *title,
                          struct first_failure first)
{
    *APPEND(tally.comparison->detections, struct detection) =
        (struct detection){tally.strategy, tally.run, id, title, first};
}

/* With `first`, a run has at most one detection: its earliest failure of any cause. */
static void add_findings(struct tally tally, const struct run *run, bool first)
{
    const struct finding *earliest = NULL;
    FOR_EACH (const struct finding, finding, run->findings) {
        if (finding->kind == KIND_DATA_RACE)
            continue;
        if (!first)
            add_detection(tally, finding->id, text_title(finding), finding->first);
        else if (!earliest || finding->first.executions < earliest->first.executions)
            earliest = finding;
    }
    if (earliest)
        add_detection(tally, "first", "failure of any cause", earliest->first);
}

static bool measure_run(struct tally tally, struct subject *subject,
                        const struct search_settings *search, GError **error)
{
    channel_reset(&subject->channel);
    if (!search_subject(subject, search, search_deadline(search), error))
        return false;
    if (pool_interrupted())
        return refuse(error, "interrupted, and a part of the runs would be no fair comparison");
    if (failures_overflowed(subject))
        return refuse(
            error, "there were more kinds of failure than one run keeps. Narrow it with --only.");
    struct run *run = run_new();
    collect_findings(run, subject, NULL);
    add_findings(tally, run, search->first);
    run_free(run);
    if (subject->channel.workers[0]->statistics.tests || search->strategy != STRATEGY_GUIDED)
        return true;
    g_set_error(error, DUET_ERROR, STATUS_GAPS, "nothing could be tested. See: duet api");
    return false;
}

/* Returns the settings of a run of the strategy with this index. */
static struct search_settings settings_of(const struct bench_settings *settings, unsigned strategy,
                                          unsigned run)
{
    struct search_settings search = trials_budget(&settings->search);
    search.seed += run;
    if (!settings->one_strategy) {
        search.strategy = compared[strategy].strategy;
        search.shape = compared[strategy].shape;
    }
    return search;
}

static bool measure_findings(struct comparison *comparison, struct subject *subject,
                             const struct bench_settings *settings, GError **error)
{
    for (unsigned strategy = 0; strategy < comparison->strategies->len; strategy++) {
        for (unsigned run = 0; run < comparison->runs; run++) {
            struct search_settings search = settings_of(settings, strategy, run);
            search.workers = 1;
            if (isatty(STDERR_FILENO))
                fprintf(stderr, "\r\033[K%s, run %u of %u", name_of(&search), run + 1,
                        comparison->runs);
            if (!measure_run((struct tally){comparison, strategy, run}, subject, &search, error))
                return false;
        }
    }
    fputs(isatty(STDERR_FILENO) ? "\r\033[K" : "", stderr);
    return true;
}

static void take_trial(void *context, struct mutant *mutant, const struct trial_result *result)
{
    if (!result->killed)
        return;
    g_autofree char *digest = g_compute_checksum_for_string(
        G_CHECKSUM_SHA1, intern_printf("%s %s", mutant->location.file, mutant_title(mutant)), -1);
    mutant->state = MUTANT_KILLED;
    add_detection(*(struct tally *)context, intern_printf("%.*s", ID_DIGITS, digest),
                  mutant_title(mutant), result->first);
}

/* Each strategy has a part in the survey, so that none has the mutants that suit it. */
static GPtrArray *find_mutants(const struct comparison *comparison, struct subject *subject,
                               const struct bench_settings *settings, GError **error)
{
    for (unsigned strategy = 0; strategy < comparison->strategies->len; strategy++) {
        struct search_settings search = settings_of(settings, strategy, comparison->runs);
        search.workers = 1;
        if (!mutants_survey(subject, &search, (struct deadline){0}, error))
            return NULL;
    }
    return mutants_list(subject, &settings->search, error);
}

/* A mutant that no strategy kills with the first seed gets no other: most such are harmless, and
 * each would take the whole budget again. */
static bool measure_mutants(struct comparison *comparison, struct subject *subject,
                            const struct bench_settings *settings, GError **error)
{
    g_autoptr(GPtrArray) mutants = find_mutants(comparison, subject, settings, error);
    for (unsigned run = 0; mutants && run < comparison->runs; run++) {
        for (unsigned strategy = 0; strategy < comparison->strategies->len; strategy++) {
            struct tally tally = {comparison, strategy, run};
            const struct trials trials = {mutants, settings_of(settings, strategy, run),
                                          .take = take_trial, .context = &tally};
            if (!trials_run(subject, &trials, error))
                return false;
        }
        for (unsigned i = mutants->len; i-- > 0;)
            if (((const struct mutant *)mutants->pdata[i])->state != MUTANT_KILLED)
                g_ptr_array_remove_index(mutants, i);
    }
    return mutants;
}

struct comparison *bench_measure(struct subject *subject, const struct bench_settings *settings,
                                 GError **error)
{
    struct comparison *comparison = g_new(struct comparison, 1);
    *comparison = (struct comparison){.strategies = list_new(),
                                      .detections = g_ptr_array_new_with_free_func(g_free),
                                      .runs = settings->runs,
                                      .first_seed = settings->search.seed,
                                      .seconds = trials_budget(&settings->search).cpu_seconds};
    for (unsigned i = 0; i < (settings->one_strategy ? 1 : G_N_ELEMENTS(compared)); i++) {
        const struct search_settings search = settings_of(settings, i, 0);
        list_add(comparison->strategies, name_of(&search));
    }
    if (!(settings->mutants ? measure_mutants : measure_findings)(comparison, subject, settings,
                                                                  error))
        g_clear_pointer(&comparison, bench_free);
    return comparison;
}

void bench_free(struct comparison *comparison)
{
    g_ptr_array_unref(comparison->strategies);
    g_ptr_array_unref(comparison->detections);
    g_free(comparison);
}

bool bench_write(const struct comparison *comparison, const char *out, GError **error)
{
    static const struct {
        const char *file;
        char *(*render)(const struct comparison *);
    } files[] = {{"duet-bench.json", comparison_json},
                 {"duet-bench.csv", comparison_csv},
                 {"duet-bench.svg", comparison_svg}};
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        g_autofree char *text = files[i].render(comparison);
        if (!file_write(intern_printf("%s/%s", out, files[i].file), text, error))
            return false;
    }
    return true;
}
