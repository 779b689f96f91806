#include "cli/history.h"

#include "cli/output.h"
#include "cluster/verdicts.h"

#include <string.h>

static bool same_headers(const cJSON *a, const cJSON *b)
{
    return cJSON_Compare(cJSON_GetObjectItemCaseSensitive(a, "headers"),
                         cJSON_GetObjectItemCaseSensitive(b, "headers"), true);
}

bool history_open(struct history *history, const struct options *options, const cJSON *config,
                  GError **error)
{
    *history = (struct history){.witnesses = g_hash_table_new(NULL, NULL)};
    if (!output_claim(options->out, &history->last, error))
        return false;
    if (history->last && (options->test || !same_headers(history->last->config, config)))
        g_clear_pointer(&history->last, run_free);
    history->verdicts = verdicts_load(VERDICTS_FILE, error);
    return history->verdicts;
}

void history_close(struct history *history)
{
    run_free(history->last);
    cJSON_Delete(history->verdicts);
    g_hash_table_unref(history->witnesses);
}

static void post(struct history *history, struct session *session, const void *owner,
                 const char *test, const char *schedule, enum kind kind, bool expected)
{
    int index = session_post(session, test, schedule, kind);
    if (index < 0)
        return;
    session->board->witnesses[index].expected = expected;
    g_hash_table_insert(history->witnesses, (void *)owner, &session->board->witnesses[index]);
}

void history_post(struct history *history, struct session *session)
{
    const cJSON *verdict;
    if (history->last) {
        verdicts_apply(history->verdicts, history->last);
        FOR_EACH (const struct finding, finding, history->last->findings)
            post(history, session, finding, finding->test, finding->schedule, finding->kind,
                 finding->verdict == VERDICT_EXPECTED);
    }
    cJSON_ArrayForEach (verdict, verdicts_list(history->verdicts))
        post(history, session, verdict, json_text(verdict, "test"), "",
             kind_named(json_text(verdict, "kind")),
             verdict_named(json_text(verdict, "status")) == VERDICT_EXPECTED);
}

static void compare_with_last(const struct history *history, struct run *run)
{
    GPtrArray *before = history->last->findings;
    for (unsigned i = before->len; i-- > 0;) {
        const struct finding *old = before->pdata[i];
        const struct witness *witness = g_hash_table_lookup(history->witnesses, old);
        struct finding *same = run_finding(run, old->id);
        if (same)
            same->seen_before = true;
        if (same || !witness)
            continue;
        if (witness->error[0] && !old->sequential)
            g_ptr_array_add(run->notes,
                            g_strdup_printf("%s of the last run could not be checked: %.*s",
                                            old->id, REASON_SIZE, witness->error));
        else if (!witness->error[0] &&
                 (witness->state == WITNESS_GONE || witness->state == WITNESS_REFOUND))
            g_ptr_array_insert(run->fixed, 0, g_ptr_array_steal_index(before, i));
    }
}

/* A verdict is for its id alone. When its test now fails with another cause, that may be the same
 * bug renamed or a second one behind it, so the run asks rather than hides it. */
void history_apply(const struct history *history, struct run *run, const struct board *board,
                   struct finding *const *homes)
{
    const cJSON *verdict;
    verdicts_apply(history->verdicts, run);
    cJSON_ArrayForEach (verdict, verdicts_list(history->verdicts)) {
        const char *id = json_text(verdict, "id");
        const struct witness *witness = g_hash_table_lookup(history->witnesses, verdict);
        struct finding *home = witness ? homes[witness - board->witnesses] : NULL;
        if (run_finding(run, id) || board->request.test[0])
            continue;
        g_ptr_array_add(run->notes,
                        g_strdup_printf("the verdict on %s (%s in %s) matches no finding; %s%s", id,
                                        json_text(verdict, "kind"), json_text(verdict, "function"),
                                        home ? "its test now fails as "
                                        : witness && !witness->error[0]
                                            ? "its test passes"
                                            : "its test does not fit this API",
                                        home ? home->id : ""));
    }
    if (history->last)
        compare_with_last(history, run);
}
