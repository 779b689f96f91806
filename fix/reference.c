#include "fix/reference.h"

#include "model/test_parse.h"
#include "model/test_print.h"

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
    unsigned compared;
};

/* An answer has the result of each call, with tabs between them. A result is "-" if there is
 * nothing to compare, and starts with '!' if the call failed. */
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
    if (!seen[at] || !expected[at] || *expected[at] == '!' ||
        !test_parse_sequence(api, text, test, reason) || at >= test->prefix)
        return;
    const char *function = g_intern_string(api->functions[test->calls[at].function].name);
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

static bool compare(struct comparing *comparing, const GPtrArray *tests, GError **error)
{
    const struct request request = {.job = JOB_TRANSCRIBE};
    g_autoptr(GPtrArray) own = pool_ask(comparing->subject, &request, tests, NULL, error);
    g_autoptr(GPtrArray) other =
        own ? pool_ask(comparing->reference->build, &request, tests, NULL, error) : NULL;
    for (unsigned i = 0; other && i < MIN(tests->len, MIN(own->len, other->len)); i++)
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
        const char *result = results[i] + (*results[i] == '!');
        bool silent =
            g_str_equal(result, "-") || (g_str_equal(result, "new") && i + 1 < difference->length);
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

/* `tests` are the sequences to compare. When it is NULL, they are made from `seed`, and shrunk. */
static unsigned find_differences(struct subject *subject, const struct reference *reference,
                                 const GPtrArray *tests, uint64_t seed, GPtrArray *findings,
                                 GError **error)
{
    g_autofree struct test *test = g_new(struct test, 1);
    g_autoptr(GHashTable) shortest = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    struct comparing comparing = {subject, reference, test, shortest, 0};
    const struct request compose = {.job = JOB_COMPOSE, .compose = {.seed = seed}};
    g_autoptr(GPtrArray) made =
        tests ? NULL : pool_ask(reference->build, &compose, NULL, NULL, error);
    if ((!tests && !made) || !compare(&comparing, tests ? tests : made, error))
        return 0;
    unsigned compared = comparing.compared;
    if (!tests && !shrink(&comparing, error))
        return 0;
    g_autoptr(GList) differences = g_hash_table_get_values(shortest);
    for (const GList *item = differences; item; item = item->next)
        g_ptr_array_add(findings, make_finding(&comparing, item->data));
    return compared;
}

unsigned reference_compare(struct subject *subject, const struct reference *reference,
                           uint64_t seed, GPtrArray *findings, GError **error)
{
    return find_differences(subject, reference, NULL, seed, findings, error);
}

static bool compare_with_sources(struct subject *subject, const GPtrArray *tests, uint64_t seed,
                                 GPtrArray *findings, GError **error)
{
    g_autoptr(cJSON) json = config_to_json(subject->config);
    cJSON_DeleteItemFromObject(json, "compile_commands");
    cJSON_DeleteItemFromObject(json, "sources");
    cJSON_AddItemToObject(json, "sources", json_from_list(subject->config->reference));
    struct reference reference = {.name = "the reference"};
    reference.build =
        subject_open(config_from_json(json, reference.name, error), subject->directory, error);
    if (reference.build && !find_differences(subject, &reference, tests, seed, findings, error) &&
        !*error)
        refuse(error, "no sequence of calls runs in both the reference and the subject");
    subject_close(reference.build);
    return !*error;
}

bool reference_check_subject(struct subject *subject, uint64_t seed, GPtrArray *findings,
                             GError **error)
{
    return compare_with_sources(subject, NULL, seed, findings, error);
}

struct finding *reference_replay(const struct stored_finding *stored, GError **error)
{
    g_autoptr(GPtrArray) tests = list_new(),
                         findings = g_ptr_array_new_with_free_func(finding_free);
    list_add(tests, stored->finding->test);
    return compare_with_sources(stored->subject, tests, 0, findings, error) && findings->len
               ? g_ptr_array_steal_index(findings, 0)
               : NULL;
}
