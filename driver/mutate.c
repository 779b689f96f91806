#include "driver/mutate.h"

#include "base/file.h"
#include "driver/trials.h"

static void take_result(void *unused, struct mutant *mutant, const struct trial_result *result)
{
    (void)unused;
    mutant->state = result->killed ? MUTANT_KILLED : MUTANT_SURVIVED;
    mutant->cut_short = !result->killed && !result->finished;
    mutant->hidden = !result->killed && result->hidden;
    mutant->kind = result->kind;
    mutant->first = result->first;
    mutant->test = intern_printf("%.*s", TEST_TEXT_SIZE, result->test);
}

static void write_files(const GPtrArray *mutants, const struct run_settings *settings,
                        GError **error)
{
    g_autofree char *json = mutants_json(mutants, settings->search.seed),
                    *html = mutants_html(mutants, settings->search.seed);
    if (file_write(intern_printf("%s/" MUTANTS_JSON, settings->out), json, error))
        file_write(intern_printf("%s/" MUTANTS_HTML, settings->out), html, error);
}

GPtrArray *mutate_subject(struct subject *subject, const struct run_settings *settings,
                          GError **error)
{
    struct search_settings search = settings->search;
    g_autoptr(GPtrArray) lines = run_read_tests(subject->api, settings, &search, error);
    if (!lines)
        return NULL;
    search = trials_budget(&search);
    const struct search_settings survey = trials_survey_budget(&search);
    g_autoptr(GPtrArray) mutants = mutants_survey(subject, &survey, (struct deadline){0}, error)
                                       ? mutants_list(subject, search.shard, search.shards, error)
                                       : NULL;
    if (!mutants ||
        !trials_run(subject, &(struct trials){mutants, search, .take = take_result}, error))
        return NULL;
    write_files(mutants, settings, error);
    return g_steal_pointer(&mutants);
}
