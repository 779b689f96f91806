#include "report/pairs.h"

#include <string.h>

enum { MAX_LISTED = 2500 };

static const char letters[PAIR_STATE_COUNT + 1] = {[PAIR_STATE_SKIPPED] = '.',
                                                   [PAIR_STATE_COMPLETE] = 'e',
                                                   [PAIR_STATE_SAMPLED] = 's',
                                                   [PAIR_STATE_FAILED] = 'f'};

static const char *name_at(const struct run *run, unsigned index)
{
    return ((const struct function_result *)run->functions->pdata[index])->name;
}

/* Lists the pairs whose state is `least` or overrides it. */
static void add_list(cJSON *list, const struct run *run, enum pair_state least)
{
    unsigned listed = 0;
    for (unsigned i = 0; i < run->functions->len; i++) {
        for (unsigned j = 0; j <= i; j++) {
            enum pair_state state = pairs_state(run, i, j);
            if (state < least || listed++ >= MAX_LISTED)
                continue;
            cJSON *pair = json_append_object(list);
            cJSON_AddStringToObject(pair, "first", name_at(run, j));
            cJSON_AddStringToObject(pair, "second", name_at(run, i));
            cJSON_AddStringToObject(pair, "state", pair_state_name(state));
        }
    }
}

static void add_matrix(cJSON *rows, const struct run *run)
{
    g_autofree char *row = g_malloc0(run->functions->len + 1);
    for (unsigned i = 0; i < run->functions->len; i++) {
        for (unsigned j = 0; j <= i; j++)
            row[j] = letters[pairs_state(run, i, j)];
        cJSON_AddItemToArray(rows, cJSON_CreateString(row));
    }
}

void pairs_to_json(cJSON *report, const struct run *run)
{
    bool all = pairs_count(run, PAIR_STATE_COMPLETE) + pairs_count(run, PAIR_STATE_SAMPLED) +
                   pairs_count(run, PAIR_STATE_FAILED) <=
               MAX_LISTED;
    add_list(cJSON_AddArrayToObject(report, "pairs"), run,
             all ? PAIR_STATE_COMPLETE : PAIR_STATE_FAILED);
    if (!all)
        add_matrix(cJSON_AddArrayToObject(report, "pair_matrix"), run);
}

static bool read_list(struct run *run, const cJSON *list)
{
    const cJSON *pair;
    cJSON_ArrayForEach (pair, list) {
        int a = run_function_index(run, json_text(pair, "first")),
            b = run_function_index(run, json_text(pair, "second"));
        enum pair_state state;
        if (a == NO_FUNCTION || b == NO_FUNCTION ||
            !pair_state_parse(json_text(pair, "state"), &state))
            return false;
        pairs_raise(run, (unsigned)a, (unsigned)b, state);
    }
    return true;
}

static bool read_matrix(struct run *run, const cJSON *rows)
{
    const cJSON *row;
    unsigned i = 0;
    cJSON_ArrayForEach (row, rows) {
        const char *text = cJSON_GetStringValue(row);
        if (!text || i == run->functions->len || strlen(text) != i + 1 ||
            strspn(text, letters) != i + 1)
            return false;
        for (unsigned j = 0; j <= i; j++)
            pairs_raise(run, i, j, (enum pair_state)(strchr(letters, text[j]) - letters));
        i++;
    }
    return true;
}

bool pairs_from_json(struct run *run, const cJSON *report)
{
    return run->functions->len <= API_MAX_FUNCTIONS &&
           read_list(run, cJSON_GetObjectItemCaseSensitive(report, "pairs")) &&
           read_matrix(run, cJSON_GetObjectItemCaseSensitive(report, "pair_matrix"));
}
