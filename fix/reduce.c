#include "fix/reduce.h"

#include "fix/cover.h"

enum { DEFAULT_TESTS = 3000 };

#define SEARCH_SHARE                                                                               \
    0.5 /* of the time; running the tests again for their blocks takes the rest                    \
         */

/* Returns each distinct test that the search runs, or NULL on error. */
static GPtrArray *search_for_tests(struct subject *subject, const struct search_settings *search,
                                   struct deadline deadline, bool *overflowed, GError **error)
{
    if (!search_subject(subject, search, deadline_part(deadline, SEARCH_SHARE), error))
        return NULL;
    GPtrArray *tests = list_new();
    g_autoptr(GPtrArray) lines = pool_take_lines(subject, overflowed, error);
    g_autoptr(GHashTable) known = g_hash_table_new(g_str_hash, g_str_equal);
    FOR_EACH (char, line, lines)
        if (g_hash_table_add(known, line))
            list_add(tests, line);
    return tests;
}

bool reduce_suite(struct subject *subject, const struct reduce_settings *settings,
                  struct reduction *reduction, GError **error)
{
    const struct request cover = {.job = JOB_COVER};
    *reduction = (struct reduction){
        .depth =
            settings->depth ? settings->depth : cover_depth(settings->loss, settings->confidence)};
    struct search_settings search = settings->search;
    search.workers = 1;
    search.lists_tests = true;
    if (!search_has_budget(&search))
        search.tests = DEFAULT_TESTS;
    struct deadline deadline = search_deadline(&search);
    g_autoptr(GPtrArray) tests =
        search_for_tests(subject, &search, deadline, &reduction->overflowed, error);
    g_autoptr(GPtrArray) covered =
        tests ? pool_ask(subject, &cover, tests, deadline, &reduction->overflowed, error) : NULL;
    if (!covered)
        return false;
    if (!covered->len || pool_interrupted()) {
        g_set_error(error, DUET_ERROR, STATUS_GAPS, "the search %s, so no suite is written",
                    covered->len ? "was interrupted" : "made no test");
        return false;
    }
    g_autofree bool *chosen = cover_choose(covered, reduction->depth);
    g_autoptr(GPtrArray) kept = list_new();
    for (unsigned i = 0; i < MIN(covered->len, tests->len); i++)
        if (chosen[i])
            list_add(kept, list_at(tests, i));
    reduction->tests = MIN(covered->len, tests->len);
    reduction->kept = kept->len;
    return saved_write(settings->path, kept, error);
}
