#include "driver/history.h"

#include "driver/directory.h"
#include "driver/failures.h"

struct run_history {
    struct run *last; /* or NULL */
    cJSON *verdicts;
    const struct failure_log *log; /* NULL until the tests are posted */
    GHashTable *records;           /* from a finding or a verdict to its record in the log */
    GHashTable *unposted;          /* from one that is past a limit to a clause that says so */
};

static bool same_headers(const cJSON *a, const cJSON *b)
{
    return cJSON_Compare(cJSON_GetObjectItemCaseSensitive(a, "headers"),
                         cJSON_GetObjectItemCaseSensitive(b, "headers"), true);
}

struct run_history *history_open(const char *out, const cJSON *config, GError **error)
{
    struct run_history *history = g_new0(struct run_history, 1);
    history->records = g_hash_table_new(NULL, NULL);
    history->unposted = g_hash_table_new(NULL, NULL);
    if (directory_claim(out, &history->last, error))
        history->verdicts = verdicts_load(VERDICTS_FILE, error);
    if (history->last && !same_headers(history->last->config, config))
        g_clear_pointer(&history->last, run_free);
    if (history->verdicts)
        return history;
    history_close(history);
    return NULL;
}

void history_close(struct run_history *history)
{
    run_free(history->last);
    cJSON_Delete(history->verdicts);
    g_hash_table_unref(history->records);
    g_hash_table_unref(history->unposted);
    g_free(history);
}

static void post(struct run_history *history, struct subject *subject, const void *owner,
                 const char *test, const char *schedule, enum kind kind, enum verdict verdict)
{
    const char *problem;
    struct failure_record *record = failures_post(subject, test, schedule, kind, &problem);
    if (!record) {
        g_hash_table_insert(history->unposted, (void *)owner, (void *)problem);
        return;
    }
    record->expected = verdict == VERDICT_EXPECTED;
    g_hash_table_insert(history->records, (void *)owner, record);
}

void history_post(struct run_history *history, struct subject *subject)
{
    const cJSON *verdict;
    enum kind kind;
    history->log = failures_log(subject);
    if (history->last) {
        verdicts_apply(history->verdicts, history->last);
        FOR_EACH (const struct finding, finding, history->last->findings)
            post(history, subject, finding, finding->test, finding->schedule, finding->kind,
                 finding->verdict);
    }
    cJSON_ArrayForEach (verdict, verdicts_list(history->verdicts))
        if (kind_parse(json_text(verdict, "kind"), &kind))
            post(history, subject, verdict, json_text(verdict, "test"), "", kind,
                 verdicts_status(verdict));
}

/* A finding is fixed if its schedule no longer fails and its id is gone. A sequential finding has
 * no schedule, so it is expected that a replay cannot run it. */
static void compare_with_last(const struct run_history *history, struct run *run)
{
    GPtrArray *before = history->last->findings;
    for (unsigned i = before->len; i-- > 0;) {
        const struct finding *old = before->pdata[i];
        struct finding *same = run_finding(run, old->id);
        if (same) {
            same->seen_before = true;
            continue;
        }
        const struct failure_record *record = g_hash_table_lookup(history->records, old);
        const char *problem =
            record ? failures_problem(record) : g_hash_table_lookup(history->unposted, old);
        if (problem && !old->sequential)
            list_add(run->notes, intern_printf("%s of the last run could not be checked: %s",
                                               old->id, problem));
        else if (record && !problem && (result_passed(record->result) || record->refound))
            g_ptr_array_insert(run->fixed, 0, g_ptr_array_steal_index(before, i));
    }
}

/* Returns a clause on what became of the test of a verdict that matches no finding. */
static const char *test_fate(const struct run_history *history, const cJSON *verdict,
                             struct finding *const *finding_of)
{
    const struct failure_record *record = g_hash_table_lookup(history->records, verdict);
    const struct finding *finding = record ? finding_of[record - history->log->records] : NULL;
    const char *limit = g_hash_table_lookup(history->unposted, verdict);
    if (record && result_has_reason(record->result, REASON_LIMIT))
        limit = failures_problem(record);
    if (finding)
        return intern_printf("its test now fails as %s", finding->id);
    if (limit)
        return intern_printf("it could not be checked: %s", limit);
    return record && !failures_problem(record) ? "its test passes"
                                               : "its test does not fit this API";
}

/* A verdict covers only its id. When its test now fails with another cause, that may be the same
 * bug under a new name or a second bug behind it. So the run notes it, and does not hide the
 * finding. */
void history_apply(const struct run_history *history, struct run *run,
                   struct finding *const *finding_of)
{
    const cJSON *verdict;
    verdicts_apply(history->verdicts, run);
    if (!history->log)
        return;
    cJSON_ArrayForEach (verdict, verdicts_list(history->verdicts))
        if (!run_finding(run, json_text(verdict, "id")))
            list_add(run->notes,
                     intern_printf("the verdict on %s (%s in %s) matches no finding; %s",
                                   json_text(verdict, "id"), json_text(verdict, "kind"),
                                   json_text(verdict, "function"),
                                   test_fate(history, verdict, finding_of)));
    if (history->last)
        compare_with_last(history, run);
}
