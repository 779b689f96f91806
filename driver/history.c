#include "driver/history.h"

#include "driver/directory.h"
#include "driver/failures.h"
#include "model/test_parse.h"
#include "report/report.h"

#include <fnmatch.h>

/* The test of a verdict or of a finding of the last run. */
struct stored_test {
    const char *unguarded; /* what its finding stands for; NULL or empty for an ordinary one */
    const char *id;
    struct posting posting;
    const cJSON *verdict;                /* or NULL for a finding */
    const struct failure_record *record; /* NULL unless it was posted */
    const char *problem;                 /* why it cannot be posted, or NULL */
};

struct run_history {
    struct run *last; /* or NULL */
    cJSON *verdicts;
    GPtrArray *tests;              /* of struct stored_test */
    const struct subject *subject; /* NULL until the tests are posted */
};

/* What has become of a stored test. For the tests of one id, each overrides those before it. */
enum fate { FATE_SEQUENTIAL, FATE_FORBIDDEN, FATE_PASSES, FATE_RENAMED, FATE_UNCHECKED };

struct test_fate {
    enum fate fate;
    const char *clause;
};

static bool has_headers(const cJSON *config, const cJSON *earlier)
{
    const cJSON *wanted, *header;
    const cJSON *program = cJSON_GetObjectItemCaseSensitive(config, "program"),
                *last_program = cJSON_GetObjectItemCaseSensitive(earlier, "program");
    if (program || last_program)
        return cJSON_Compare(program, last_program, true);
    cJSON_ArrayForEach (wanted, cJSON_GetObjectItemCaseSensitive(earlier, "headers")) {
        bool found = false;
        cJSON_ArrayForEach (header, cJSON_GetObjectItemCaseSensitive(config, "headers"))
            found |= cJSON_Compare(wanted, header, true) != 0;
        if (!found)
            return false;
    }
    return true;
}

static void list_findings(struct run_history *history, const GPtrArray *findings)
{
    FOR_EACH (const struct finding, finding, findings)
        *APPEND(history->tests, struct stored_test) =
            (struct stored_test){.id = finding->id,
                                 .unguarded = finding->unguarded,
                                 .posting = failures_posting(finding)};
}

/* All programs have the same test, so a verdict of one is matched by its id alone. */
static void list_tests(struct run_history *history, bool is_program)
{
    const cJSON *verdict;
    if (history->last) {
        verdicts_apply(history->verdicts, history->last);
        list_findings(history, history->last->findings);
        list_findings(history, history->last->unchecked);
    }
    cJSON_ArrayForEach (verdict, verdicts_list(history->verdicts)) {
        if (is_program || g_str_has_suffix(json_text(verdict, "test"), PROGRAM_TEST))
            continue;
        struct stored_test *test = APPEND(history->tests, struct stored_test);
        *test = (struct stored_test){.id = json_text(verdict, "id"),
                                     .unguarded = json_text(verdict, "unguarded"),
                                     .posting = {.test = json_text(verdict, "test"),
                                                 .schedule = "",
                                                 .verdict = verdicts_status(verdict)},
                                     .verdict = verdict};
        if (!kind_parse(json_text(verdict, "kind"), &test->posting.kind) || !*test->posting.test)
            test->problem = "its verdict has no test, or no kind that this duet knows";
    }
}

struct run_history *history_open(const char *out, const cJSON *config, GError **error)
{
    struct run_history *history = g_new0(struct run_history, 1);
    history->tests = g_ptr_array_new_with_free_func(g_free);
    if (directory_claim(out, &history->last, error))
        history->verdicts = verdicts_load(VERDICTS_FILE, error);
    if (history->last && !has_headers(config, history->last->config))
        g_clear_pointer(&history->last, run_free);
    if (!history->verdicts) {
        history_close(history);
        return NULL;
    }
    list_tests(history, cJSON_HasObjectItem(config, "program"));
    return history;
}

void history_close(struct run_history *history)
{
    run_free(history->last);
    cJSON_Delete(history->verdicts);
    g_ptr_array_unref(history->tests);
    g_free(history);
}

static bool is_sequence(const struct api *api, const char *text)
{
    g_autofree struct test *test = g_new(struct test, 1);
    char problem[MESSAGE_SIZE];
    return test_parse_sequence(api, text, test, problem) && test->prefix;
}

void history_post(struct run_history *history, struct subject *subject)
{
    history->subject = subject;
    FOR_EACH (const struct stored_test, test, history->tests)
        if (test->unguarded && *test->unguarded)
            list_add(subject->unguarded, test->unguarded);
    FOR_EACH (struct stored_test, test, history->tests)
        test->record = test->problem || is_sequence(subject->api, test->posting.test)
                           ? NULL
                           : failures_post(subject, &test->posting, &test->problem);
}

void history_post_to_old_code(struct run_history *history, struct subject *subject)
{
    const char *problem;
    FOR_EACH (struct stored_test, test, history->tests)
        if (!test->problem)
            test->record = failures_post(subject, &test->posting, &problem);
    for (unsigned i = 0; history->last && i < history->last->fixed->len; i++) {
        struct posting posting = failures_posting(history->last->fixed->pdata[i]);
        failures_post(subject, &posting, &problem);
    }
}

GPtrArray *history_sequences(const struct run_history *history, const struct api *api)
{
    GPtrArray *sequences = list_new();
    FOR_EACH (const struct stored_test, test, history->tests)
        if (is_sequence(api, test->posting.test))
            list_add(sequences, test->posting.test);
    return sequences;
}

static bool matches_any(const GPtrArray *patterns, const char *name)
{
    FOR_EACH (const char, pattern, patterns)
        if (fnmatch(pattern, name, 0) == 0)
            return true;
    return false;
}

static bool api_has(const struct api *api, const char *name)
{
    for (uint32_t i = 0; i < api->function_count; i++)
        if (g_str_equal(api->functions[i].name, name))
            return true;
    return false;
}

/* Returns a function of the test that `skip` or `only` keeps out of the API, or NULL. Such a test
 * cannot be parsed, so this looks for the names that start its calls. */
static const char *find_left_out(const struct subject *subject, const char *test)
{
    const struct config *config = subject->config;
    g_autoptr(GRegex) call = g_regex_new(
        "\"(?:[^\"\\\\]|\\\\.)*\"|(?:^|[;{]) *(?:\\w+ = )?(\\w+)\\(", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(call, test, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *name = g_match_info_fetch(match, 1);
        if (name && *name && !api_has(subject->api, name) &&
            (matches_any(config->skip, name) ||
             (config->only->len && !matches_any(config->only, name))))
            return g_intern_string(name);
    }
    return NULL;
}

static struct test_fate judge_test(const struct run_history *history,
                                   const struct stored_test *test,
                                   struct finding *const *finding_of)
{
    const struct failure_record *record = test->record;
    if (!record)
        return test->problem ? (struct test_fate){FATE_UNCHECKED, test->problem}
                             : (struct test_fate){FATE_SEQUENTIAL, "its test has no threads"};
    const char *problem = failures_problem(record), *left_out;
    if (record_is_confirmed(record)) {
        const struct finding *finding = finding_of[record - failures_begin(history->subject)];
        return finding ? (struct test_fate){FATE_RENAMED,
                                            intern_printf("its test now fails as %s", finding->id)}
                       : (struct test_fate){FATE_UNCHECKED, "its test still fails"};
    }
    if (!problem)
        return (struct test_fate){FATE_PASSES, "its test passes"};
    if (result_has_reason(record->result, REASON_FORBIDDEN))
        return (struct test_fate){FATE_FORBIDDEN, problem};
    if (result_has_reason(record->result, REASON_INVALID) &&
        (left_out = find_left_out(history->subject, test->posting.test)))
        return (struct test_fate){
            FATE_FORBIDDEN,
            intern_printf("its test calls %s, which this run leaves out", left_out)};
    return (struct test_fate){FATE_UNCHECKED, problem};
}

static struct test_fate judge_id(const struct run_history *history, const char *id,
                                 struct finding *const *finding_of)
{
    struct test_fate worst = {FATE_SEQUENTIAL, NULL};
    FOR_EACH (const struct stored_test, test, history->tests) {
        if (!g_str_equal(test->id, id))
            continue;
        struct test_fate outcome = judge_test(history, test, finding_of);
        worst = !worst.clause || outcome.fate > worst.fate ? outcome : worst;
    }
    return worst;
}

static void add_gap(struct run *run, const char *id, const char *title, const char *problem)
{
    gaps_add(run, GAP_UNCHECKED, id,
             (struct obstacle){intern_printf("(%s) could not be checked again: %s", title, problem),
                               "Make its test run again. If it no longer applies, remove its "
                               "verdict and the last report."});
}

/* Returns the finding that has this id or this alias, or NULL. */
static struct finding *find_heir(const struct run *run, const char *id)
{
    FOR_EACH (struct finding, finding, run->findings)
        if (list_has(finding->aliases, id))
            return finding;
    return run_finding(run, id);
}

/* Moves the findings that are fixed or unchecked from `before` into the run. */
static void compare_with_last(const struct run_history *history, GPtrArray *before, struct run *run,
                              struct finding *const *finding_of)
{
    for (unsigned i = 0; i < before->len;) {
        const struct finding *old = before->pdata[i];
        struct finding *same = find_heir(run, old->id);
        struct test_fate outcome = judge_id(history, old->id, finding_of);
        if (same) {
            same->seen_before = !same->accepted || old->accepted;
        } else if (outcome.fate == FATE_PASSES) {
            g_ptr_array_add(run->fixed, g_ptr_array_steal_index(before, i));
            continue;
        } else if (outcome.fate == FATE_UNCHECKED) {
            add_gap(run, old->id, text_title(old), outcome.clause);
            g_ptr_array_add(run->unchecked, g_ptr_array_steal_index(before, i));
            continue;
        } else if (outcome.fate != FATE_SEQUENTIAL && old->verdict == VERDICT_NEW) {
            list_add(run->notes, intern_printf("%s of the last run is dropped, but not fixed: %s",
                                               old->id, outcome.clause));
        }
        i++;
    }
}

static struct finding *finding_of_test(const struct subject *subject,
                                       const struct failure_record *record,
                                       struct finding *const *finding_of)
{
    return record && record_is_confirmed(record) ? finding_of[record - failures_begin(subject)]
                                                 : NULL;
}

void history_match_verdicts(const struct run_history *history, const struct subject *subject,
                            struct run *run, struct finding *const *finding_of)
{
    FOR_EACH (const struct stored_test, test, history->tests) {
        struct finding *heir =
            test->verdict ? finding_of_test(subject, test->record, finding_of) : NULL;
        if (heir && !run_finding(run, test->id) && !list_has(heir->aliases, test->id) &&
            verdicts_may_pass_to(test->verdict, heir))
            list_add(heir->aliases, test->id);
    }
    verdicts_apply(history->verdicts, run);
}

static void compare_with_verdicts(const struct run_history *history, struct run *run,
                                  struct finding *const *finding_of)
{
    FOR_EACH (const struct stored_test, test, history->tests) {
        if (!test->verdict || find_heir(run, test->id))
            continue;
        struct test_fate outcome = judge_id(history, test->id, finding_of);
        const char *title = intern_printf("%s in %s", json_text(test->verdict, "kind"),
                                          json_text(test->verdict, "function"));
        if (outcome.fate == FATE_UNCHECKED)
            add_gap(run, test->id, title, outcome.clause);
        else
            list_add(run->notes, intern_printf("the verdict on %s (%s) matches no finding; %s",
                                               test->id, title, outcome.clause));
    }
}

void history_apply(const struct run_history *history, struct run *run,
                   struct finding *const *finding_of)
{
    history_match_verdicts(history, history->subject, run, finding_of);
    if (!history->subject) {
        /* They wait for a run that tries them. */
        while (history->last && history->last->unchecked->len) {
            struct finding *old = g_ptr_array_steal_index(history->last->unchecked, 0);
            if (run_finding(run, old->id))
                finding_free(old);
            else
                g_ptr_array_add(run->unchecked, old);
        }
        return;
    }
    compare_with_verdicts(history, run, finding_of);
    if (history->last) {
        compare_with_last(history, history->last->findings, run, finding_of);
        compare_with_last(history, history->last->unchecked, run, finding_of);
    }
}
