#include "driver/mutate.h"

#include "base/file.h"
#include "driver/directory.h"
#include "driver/trials.h"

#include <unistd.h>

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

static void write_files(const struct mutant_results *results, const char *out, GError **error)
{
    g_autofree char *json = mutants_json(results), *html = mutants_html(results);
    if (file_write(intern_printf("%s/" MUTANTS_JSON, out), json, error))
        file_write(intern_printf("%s/" MUTANTS_HTML, out), html, error);
}

struct mutant_results mutate_subject(struct subject *subject, const struct run_settings *settings,
                                     GError **error)
{
    struct search_settings search = settings->search;
    g_autoptr(GPtrArray) lines = run_read_tests(subject->api, settings, &search, error);
    if (!lines)
        return (struct mutant_results){0};
    search = trials_budget(&search);
    const struct search_settings survey = trials_survey_budget(&search);
    g_autoptr(GPtrArray) mutants = mutants_survey(subject, &survey, (struct deadline){0}, error)
                                       ? mutants_list(subject, &search, error)
                                       : NULL;
    if (!mutants ||
        !trials_run(subject, &(struct trials){mutants, search, .take = take_result}, error))
        return (struct mutant_results){0};
    struct mutant_results results = {g_steal_pointer(&mutants), search.seed, search.shard,
                                     search.shards};
    write_files(&results, settings->out, error);
    return results;
}

/* Searches with other seeds may have the same mutant. It keeps the best that became of it. */
static void join_mutants(GPtrArray *whole, GHashTable *known, const GPtrArray *part)
{
    FOR_EACH (const struct mutant, mutant, part) {
        struct mutant *same = g_hash_table_lookup(known, mutant_key(mutant));
        if (same && same->state <= mutant->state)
            continue;
        same = same ? same : APPEND(whole, struct mutant);
        *same = *mutant;
        g_hash_table_insert(known, (void *)mutant_key(mutant), same);
    }
}

static bool has_every_shard(GHashTable *numbers, uint32_t shards, GError **error)
{
    for (uint32_t shard = 1; shard <= shards; shard++) {
        if (g_hash_table_contains(numbers, GUINT_TO_POINTER(shard)))
            continue;
        g_set_error(
            error, DUET_ERROR, STATUS_GAPS,
            "the mutants of shard %u of %u are missing, so there is no score. Run the shard "
            "again, and give merge its directory too.",
            shard, shards);
        return false;
    }
    return true;
}

struct mutant_results mutate_merge(const GPtrArray *directories, const char *out, GError **error)
{
    g_autoptr(GPtrArray) mutants = g_ptr_array_new_with_free_func(mutant_free);
    g_autoptr(GHashTable) known = g_hash_table_new(NULL, NULL),
                          numbers = g_hash_table_new(NULL, NULL);
    struct mutant_results whole = {0};
    FOR_EACH (const char, directory, directories) {
        const char *path = intern_printf("%s/" MUTANTS_JSON, directory);
        if (!g_file_test(path, G_FILE_TEST_EXISTS))
            continue;
        struct mutant_results part = mutants_load(path, error);
        g_autoptr(GPtrArray) own = part.mutants;
        if (own && whole.shards && whole.shards != part.shards)
            refuse(error, "%s is from another search: its number of shards differs", directory);
        if (!own || *error)
            return (struct mutant_results){0};
        whole = (struct mutant_results){NULL, part.seed, part.shard, part.shards};
        g_hash_table_add(numbers, GUINT_TO_POINTER(part.shard));
        join_mutants(mutants, known, own);
    }
    int lock = whole.shards && has_every_shard(numbers, whole.shards, error)
                   ? directory_lock(out, error)
                   : -1;
    if (lock < 0)
        return whole;
    mutants_sort(mutants);
    whole = (struct mutant_results){g_steal_pointer(&mutants), whole.seed, 1, 1};
    write_files(&whole, out, error);
    close(lock);
    return whole;
}
