#include "fix/reference.h"

#include "model/test_parse.h"
#include "model/test_print.h"
#include "report/report.h"

/* A test, up to and including the first call that differs. */
struct difference {
    const char *test, *function;
    unsigned length;
    const char *results, *expected;
};

struct comparing {
    struct subject *subject;
    const struct reference *reference;
    struct test *test;
    GHashTable *shortest; /* the shortest struct difference of each function */
    GHashTable *unsteady; /* the names of the functions whose results follow addresses */
    struct run *run;      /* for the findings and the gaps */
    unsigned compared;
};

/* The shares of the time that is left. */
#define COMPOSE_SHARE 0.25
#define FIRST_ANSWERS_SHARE 0.4

static void add_gap(const struct comparing *comparing, enum gap_kind kind, uint32_t function,
                    const char *why)
{
    const char *name = comparing->subject->api->functions[function].name;
    if (!gaps_find(comparing->run->gaps, kind, name))
        gaps_add(comparing->run, kind, name,
                 (struct obstacle){intern_printf("could not be compared with %s: %s",
                                                 comparing->reference->name, why),
                                   NULL});
}

/* An answer has the result of each call, with tabs between them. A result is "-" if there is
 * nothing to compare. It starts with '~' if it follows addresses, with '!' if the call failed, and
 * with '?' if duet could not run it to its end. */
static void compare_answers(struct comparing *comparing, const char *text, const char *own,
                            const char *other)
{
    const struct api *api = comparing->subject->api;
    g_auto(GStrv) seen = g_strsplit(own, "\t", 0), expected = g_strsplit(other, "\t", 0);
    struct test *test = comparing->test;
    char reason[MESSAGE_SIZE];
    unsigned at = 0;
    while (seen[at] && expected[at] && g_str_equal(seen[at], expected[at]))
        at++;
    comparing->compared += *seen && *expected;
    if (!seen[at] || !expected[at] || *expected[at] == '!' || *expected[at] == '?' ||
        !test_parse_sequence(api, text, test, reason) || at >= test->prefix)
        return;
    if (*seen[at] == '?') {
        add_gap(comparing, GAP_UNJUDGED, test->calls[at].function,
                intern_printf("it %s", seen[at] + 1));
        return;
    }
    const char *function = g_intern_string(api->functions[test->calls[at].function].name);
    if (*seen[at] != '!' && g_hash_table_contains(comparing->unsteady, function))
        return;
    struct difference *known = g_hash_table_lookup(comparing->shortest, function);
    if (known && known->length <= at + 1)
        return;
    test->prefix = at + 1;
    g_autofree char *cut = test_text(api, test);
    struct difference difference = {g_intern_string(cut), function, at + 1, g_intern_string(own),
                                    g_intern_string(expected[at])};
    g_hash_table_insert(comparing->shortest, (void *)function,
                        g_memdup2(&difference, sizeof difference));
}

/* A result with few values may follow addresses and yet be the same in two layouts. So once a
 * function has been seen to follow them, none of its results shows a difference. */
static void note_unsteady(struct comparing *comparing, const char *text, const char *answer)
{
    const struct api *api = comparing->subject->api;
    char reason[MESSAGE_SIZE];
    if (!strchr(answer, '~') || !test_parse_sequence(api, text, comparing->test, reason))
        return;
    g_auto(GStrv) results = g_strsplit(answer, "\t", 0);
    for (unsigned i = 0; i < comparing->test->prefix && results[i]; i++) {
        const char *name = g_intern_string(api->functions[comparing->test->calls[i].function].name);
        if (*results[i] == '~' && g_hash_table_add(comparing->unsteady, (void *)name))
            list_add(comparing->run->notes,
                     intern_printf("the results of %s follow addresses, so they are not compared "
                                   "with %s",
                                   name, comparing->reference->name));
    }
}

static bool compare(struct comparing *comparing, const GPtrArray *tests, GError **error)
{
    const struct request request = {.job = JOB_TRANSCRIBE};
    struct deadline deadline = comparing->reference->deadline;
    g_autoptr(GPtrArray) own = pool_ask(comparing->subject, &request, tests,
                                        deadline_part(deadline, FIRST_ANSWERS_SHARE), NULL, error);
    g_autoptr(GPtrArray) other =
        own ? pool_ask(comparing->reference->build, &request, tests,
                       deadline_part(deadline, 2 * FIRST_ANSWERS_SHARE), NULL, error)
            : NULL;
    unsigned count = other ? MIN(tests->len, MIN(own->len, other->len)) : 0;
    for (unsigned i = 0; i < count; i++) {
        note_unsteady(comparing, list_at(tests, i), list_at(own, i));
        note_unsteady(comparing, list_at(tests, i), list_at(other, i));
    }
    for (unsigned i = 0; i < count; i++)
        compare_answers(comparing, list_at(tests, i), list_at(own, i), list_at(other, i));
    return other;
}

/* Each variant lacks one stretch of the calls before the last. */
static void add_variants(GPtrArray *variants, const struct comparing *comparing,
                         const struct difference *difference)
{
    const struct api *api = comparing->subject->api;
    char reason[MESSAGE_SIZE];
    for (unsigned size = difference->length - 1; size; size /= 2) {
        for (unsigned start = 0; start + size < difference->length; start += size) {
            test_parse_sequence(api, difference->test, comparing->test, reason);
            for (unsigned i = start + size; i-- > start;)
                test_remove(api, comparing->test, i);
            g_ptr_array_add(variants, test_text(api, comparing->test));
        }
    }
}

static bool shrink(struct comparing *comparing, GError **error)
{
    g_autoptr(GHashTable) tried = g_hash_table_new(NULL, NULL);
    for (;;) {
        g_autoptr(GPtrArray) variants = list_new();
        g_autoptr(GList) differences = g_hash_table_get_values(comparing->shortest);
        for (const GList *item = differences; item; item = item->next)
            if (g_hash_table_add(tried, (void *)((const struct difference *)item->data)->test))
                add_variants(variants, comparing, item->data);
        if (!variants->len || pool_interrupted())
            return true;
        if (!compare(comparing, variants, error))
            return false;
    }
}

static struct finding *make_finding(const struct comparing *comparing,
                                    const struct difference *difference)
{
    const struct api *api = comparing->subject->api;
    g_auto(GStrv) results = g_strsplit(difference->results, "\t", 0);
    g_autoptr(GPtrArray) functions = list_new();
    char reason[MESSAGE_SIZE];
    struct finding *finding = finding_new();
    finding->id = findings_id(intern_printf("%s, sequentially", difference->function), 0);
    finding->kind = *results[difference->length - 1] == '!' ? KIND_CRASH : KIND_WRONG_RESULT;
    finding->sequential = true;
    finding->location = (struct location){"", difference->function, 0};
    finding->test = difference->test;
    finding->field = finding->schedule = "";
    test_parse_sequence(api, difference->test, comparing->test, reason);
    for (unsigned i = 0; i < difference->length; i++) {
        const char *result = results[i] + (*results[i] == '!' || *results[i] == '~');
        bool silent = g_str_equal(result, "-") ||
                      (g_str_equal(result, "a new object") && i + 1 < difference->length);
        *APPEND(finding->calls, struct shown_call) =
            (struct shown_call){shown_call_text(api, comparing->test, i),
                                silent ? "" : g_intern_string(result), 0, false};
    }
    list_add(finding->explanation,
             intern_printf("No thread is involved. In %s, the last call %s%s.",
                           comparing->reference->name,
                           g_str_equal(difference->expected, "-") ? "returns" : "gives ",
                           g_str_equal(difference->expected, "-") ? "" : difference->expected));
    list_add(functions, difference->function);
    finding_count(finding, functions, finding->kind, 1, 1);
    return finding;
}

/* With `composes`, it adds new sequences to those of the reference, and shrinks the differences. */
static unsigned find_differences(struct subject *subject, const struct reference *reference,
                                 bool composes, struct run *run, GError **error)
{
    g_autofree struct test *test = g_new(struct test, 1);
    g_autoptr(GHashTable) shortest = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GHashTable) unsteady = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) tests = list_new();
    struct comparing comparing = {subject, reference, test, shortest, unsteady, run, 0};
    const struct request compose = {.job = JOB_COMPOSE, .compose = {.seed = reference->seed}};
    if (reference->sequences)
        list_add_all(tests, reference->sequences);
    g_autoptr(GPtrArray) made =
        composes ? pool_ask(reference->build, &compose, NULL,
                            deadline_part(reference->deadline, COMPOSE_SHARE), NULL, error)
                 : list_new();
    if (!made)
        return 0;
    list_add_all(tests, made);
    if (!compare(&comparing, tests, error))
        return 0;
    unsigned compared = comparing.compared;
    if (composes && !shrink(&comparing, error))
        return 0;
    g_autoptr(GList) differences = g_hash_table_get_values(shortest);
    for (const GList *item = differences; item; item = item->next)
        g_ptr_array_add(run->findings, make_finding(&comparing, item->data));
    return compared;
}

unsigned reference_compare(struct subject *subject, const struct reference *reference,
                           struct run *run, GError **error)
{
    unsigned compared = find_differences(subject, reference, true, run, error);
    if (!compared && !*error && !pool_interrupted())
        gaps_add(run, GAP_UNFINISHED, reference->name,
                 (struct obstacle){"was not compared: no sequence of calls ran in both builds",
                                   reference->deadline.end > 0 ? "If time was short, raise --time."
                                                               : NULL});
    return compared;
}

bool reference_agrees(struct subject *subject, const struct reference *reference, GError **error)
{
    struct run *run = run_new();
    find_differences(subject, reference, false, run, error);
    bool agrees = !*error && !run->findings->len && !run->gaps->len;
    run_free(run);
    return agrees;
}

struct finding *reference_replay(const struct stored_finding *stored, GError **error)
{
    g_autoptr(GPtrArray) tests = list_new();
    list_add(tests, stored->finding->test);
    struct reference reference = {.build = subject_open_reference(stored->subject, error),
                                  .name = "the reference",
                                  .sequences = tests};
    if (!reference.build)
        return NULL;
    struct run *run = run_new();
    unsigned compared = find_differences(stored->subject, &reference, false, run, error);
    struct finding *finding = run->findings->len ? g_ptr_array_steal_index(run->findings, 0) : NULL;
    if (!finding && !*error && (!compared || run->gaps->len))
        g_set_error(error, DUET_ERROR, STATUS_GAPS, "%s could not be checked again: %s",
                    stored->finding->id,
                    run->gaps->len ? text_gap(run->gaps->pdata[0])
                                   : "its test does not run in both builds");
    run_free(run);
    subject_close(reference.build);
    return finding;
}
