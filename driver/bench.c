#include "driver/bench.h"

#include "base/file.h"
#include "driver/collect.h"
#include "driver/failures.h"
#include "driver/pool.h"

#include <unistd.h>

#define DEFAULT_SECONDS 2.0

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

/* With `first`, a run has at most one detection: its earliest failure of any cause. */
static void add_detections(struct comparison *comparison, const struct run *run, unsigned number,
                           bool first)
{
    unsigned strategy = comparison->strategies->len - 1;
    const struct finding *earliest = NULL;
    FOR_EACH (const struct finding, finding, run->findings) {
        if (finding->kind == KIND_DATA_RACE)
            continue;
        if (!first)
            *APPEND(comparison->detections, struct detection) = (struct detection){
                strategy, number, finding->id, text_title(finding), finding->first};
        else if (!earliest || finding->first.executions < earliest->first.executions)
            earliest = finding;
    }
    if (earliest)
        *APPEND(comparison->detections, struct detection) =
            (struct detection){strategy, number, "first", "failure of any cause", earliest->first};
}

static bool measure_run(struct comparison *comparison, struct subject *subject,
                        const struct search_settings *search, unsigned number, GError **error)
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
    add_detections(comparison, run, number, search->first);
    run_free(run);
    if (subject->channel.workers[0]->statistics.tests || search->strategy != STRATEGY_GUIDED)
        return true;
    g_set_error(error, DUET_ERROR, STATUS_GAPS, "nothing could be tested. See: duet api");
    return false;
}

static bool measure(struct comparison *comparison, struct subject *subject,
                    const struct bench_settings *settings, GError **error)
{
    struct search_settings search = settings->search;
    search.workers = 1;
    search.seconds = 0;
    search.cpu_seconds = comparison->seconds;
    for (size_t i = 0; i < (settings->one_strategy ? 1 : G_N_ELEMENTS(compared)); i++) {
        if (!settings->one_strategy) {
            search.strategy = compared[i].strategy;
            search.shape = compared[i].shape;
        }
        list_add(comparison->strategies, name_of(&search));
        for (unsigned run = 0; run < comparison->runs; run++) {
            search.seed = comparison->first_seed + run;
            if (isatty(STDERR_FILENO))
                fprintf(stderr, "\r\033[K%s, run %u of %u", name_of(&search), run + 1,
                        comparison->runs);
            if (!measure_run(comparison, subject, &search, run, error))
                return false;
        }
    }
    fputs(isatty(STDERR_FILENO) ? "\r\033[K" : "", stderr);
    return true;
}

struct comparison *bench_measure(struct subject *subject, const struct bench_settings *settings,
                                 GError **error)
{
    struct comparison *comparison = g_new(struct comparison, 1);
    *comparison = (struct comparison){.strategies = list_new(),
                                      .detections = g_ptr_array_new_with_free_func(g_free),
                                      .runs = settings->runs,
                                      .first_seed = settings->search.seed,
                                      .seconds = search_has_budget(&settings->search)
                                                     ? settings->search.seconds
                                                     : DEFAULT_SECONDS};
    if (!measure(comparison, subject, settings, error))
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
