/* duet bench. Each run has one worker and an empty board, and only confirmed failures count. */
#include "base/file.h"
#include "cli/collect.h"
#include "cli/commands.h"
#include "cli/search.h"
#include "cli/workers.h"
#include "report/comparison.h"
#include "report/text.h"

#include <unistd.h>

#define DEFAULT_SECONDS 2.0

static const struct contender {
    enum strategy strategy;
    struct shape shape;
} contenders[] = {
    {STRATEGY_GUIDED, {0}},       {STRATEGY_BALLERINA, {0}},     {STRATEGY_RANDOM, {3, 2, 1}},
    {STRATEGY_RANDOM, {8, 2, 2}}, {STRATEGY_RANDOM, {40, 2, 1}}, {STRATEGY_RANDOM, {8, 3, 3}},
};

static const char *name_of(const struct options *options)
{
    const struct shape *shape = &options->shape;
    return options->strategy == STRATEGY_RANDOM
               ? intern_printf("random %u,%u,%u", shape->prefix, shape->threads, shape->calls)
               : strategy_name(options->strategy);
}

static bool measure_run(struct comparison *comparison, struct session *session,
                        const struct options *options, unsigned number, GError **error)
{
    struct sighting *earliest = NULL;
    session_reset(session);
    if (!search_subject(session, options, error))
        return false;
    if (workers_interrupted())
        return refuse(error, "interrupted, and a part of the runs would be no fair comparison");
    struct run *run = run_new();
    collect_findings(run, session, NULL);
    FOR_EACH (const struct finding, finding, run->findings) {
        struct sighting sighting = {comparison->contenders->len - 1, number, finding->id,
                                    text_title(finding), finding->first};
        if (finding->kind == KIND_DATA_RACE)
            continue;
        if (!options->first)
            *APPEND(comparison->sightings, struct sighting) = sighting;
        else if (!earliest)
            *(earliest = APPEND(comparison->sightings, struct sighting)) = (struct sighting){
                sighting.contender, number, "first", "failure of any cause", finding->first};
        else if (finding->first.executions < earliest->first.executions)
            earliest->first = finding->first;
    }
    run_free(run);
    if (session->board->tallies->tests || options->strategy != STRATEGY_GUIDED)
        return true;
    g_set_error(error, DUET_ERROR, STATUS_NOTHING_TESTED, "nothing could be tested. See: duet api");
    return false;
}

static bool measure(struct comparison *comparison, struct session *session,
                    const struct options *given, GError **error)
{
    struct options options = *given;
    options.workers = 1;
    options.seconds = 0;
    options.cpu_seconds = comparison->seconds;
    for (size_t i = 0; i < (given->strategy_given ? 1 : G_N_ELEMENTS(contenders)); i++) {
        options.strategy = given->strategy_given ? given->strategy : contenders[i].strategy;
        options.shape = given->strategy_given ? given->shape : contenders[i].shape;
        list_add(comparison->contenders, name_of(&options));
        for (unsigned run = 0; run < comparison->runs; run++) {
            options.seed = comparison->first_seed + run;
            if (isatty(STDERR_FILENO))
                fprintf(stderr, "\r\033[K%s, run %u of %u", name_of(&options), run + 1,
                        comparison->runs);
            if (!measure_run(comparison, session, &options, run, error))
                return false;
        }
    }
    fputs(isatty(STDERR_FILENO) ? "\r\033[K" : "", stderr);
    return true;
}

static void publish(const struct comparison *comparison, const char *out, GError **error)
{
    static const struct {
        const char *file;
        char *(*render)(const struct comparison *);
    } files[] = {{"duet-bench.json", comparison_json},
                 {"duet-bench.csv", comparison_csv},
                 {"duet-bench.svg", comparison_svg}};
    g_autofree char *table = comparison_table(comparison);
    fputs(table, stdout);
    for (size_t i = 0; i < G_N_ELEMENTS(files) && !*error; i++) {
        g_autofree char *text = files[i].render(comparison);
        file_write(intern_printf("%s/%s", out, files[i].file), text, error);
    }
    printf("\nMedians of %u seeds from %lu. The data and a plot are in %s/duet-bench.*\n",
           comparison->runs, comparison->first_seed, out);
}

enum status command_bench(const struct options *options, GError **error)
{
    bool budgeted = options->seconds > 0 || options->tests || options->executions;
    g_autoptr(GPtrArray) names = list_new(), sightings = g_ptr_array_new_with_free_func(g_free);
    struct comparison comparison = {names, sightings, options->runs, options->seed,
                                    budgeted ? options->seconds : DEFAULT_SECONDS};
    struct session session;
    if (session_open(&session, options_config(options, error), options->out, error) &&
        measure(&comparison, &session, options, error))
        publish(&comparison, options->out, error);
    session_close(&session);
    return STATUS_CLEAN;
}
