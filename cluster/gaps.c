#include "cluster/gaps.h"

#include "base/bits.h"

#include <fnmatch.h>
#include <string.h>

#define HOW_TO_ACCEPT "To accept the gap, add to duet.json: "

static const char *const kind_names[GAP_KIND_COUNT] = {
    [GAP_NOTHING_RACED] = "nothing-raced", [GAP_INTERRUPTED] = "interrupted",
    [GAP_MISSING_SHARD] = "missing-shard", [GAP_UNCHECKED] = "unchecked",
    [GAP_UNCONFIRMED] = "unconfirmed",     [GAP_UNFINISHED] = "unfinished",
    [GAP_STALE_TEST] = "stale-test",       [GAP_LIMIT] = "limit",
    [GAP_UNREPEATABLE] = "unrepeatable",   [GAP_WORKER_DIED] = "worker-died",
    [GAP_UNMODELLED] = "unmodelled",       [GAP_OVERRUN] = "overrun",
    [GAP_UNJUDGED] = "unjudged",           [GAP_NOT_RACED] = "not-raced",
};

const char *gap_kind_name(enum gap_kind kind)
{
    return kind_names[kind];
}

bool gap_kind_parse(const char *name, enum gap_kind *kind)
{
    unsigned index = index_of(name, kind_names, GAP_KIND_COUNT);
    if (index < GAP_KIND_COUNT)
        *kind = index;
    return index < GAP_KIND_COUNT;
}

/* The others say that the run as a whole did not take place. */
static bool can_accept(enum gap_kind kind)
{
    return kind != GAP_NOTHING_RACED && kind != GAP_INTERRUPTED && kind != GAP_MISSING_SHARD;
}

/* Whether it says that some executions of a function were lost. */
static bool is_partial(enum gap_kind kind)
{
    return kind == GAP_WORKER_DIED || kind == GAP_UNMODELLED || kind == GAP_OVERRUN ||
           kind == GAP_UNJUDGED;
}

/* Returns the subject as a JSON string, with what is special in a glob escaped. */
static const char *quoted_pattern(const char *subject)
{
    g_autoptr(GString) pattern = g_string_new(NULL);
    for (const char *at = subject; *at; at++)
        g_string_append_printf(pattern, strchr("*?[\\", *at) ? "\\%c" : "%c", *at);
    g_autoptr(cJSON) json = cJSON_CreateString(pattern->str);
    g_autofree char *text = cJSON_PrintUnformatted(json);
    return g_intern_string(text);
}

const char *gaps_accepting_line(const GPtrArray *gaps)
{
    g_autoptr(GPtrArray) members = list_new();
    for (unsigned kind = 0; kind < GAP_KIND_COUNT; kind++) {
        g_autoptr(GPtrArray) patterns = list_new();
        FOR_EACH (const struct gap, gap, gaps)
            if (gap->kind == kind && can_accept(kind) &&
                !list_has(patterns, quoted_pattern(gap->subject)))
                list_add(patterns, quoted_pattern(gap->subject));
        g_autofree char *list = list_join(patterns, ", ");
        if (patterns->len)
            g_ptr_array_add(members, g_strdup_printf("\"%s\": [%s]", kind_names[kind], list));
    }
    g_autofree char *text = list_join(members, ", ");
    return members->len ? intern_printf("\"accept\": {%s}", text) : NULL;
}

struct gap *gaps_add(struct run *run, enum gap_kind kind, const char *subject,
                     struct obstacle obstacle)
{
    struct gap *gap = APPEND(run->gaps, struct gap);
    g_autoptr(GPtrArray) alone = g_ptr_array_new();
    *gap = (struct gap){.kind = kind,
                        .subject = g_intern_string(subject),
                        .reason = g_intern_string(obstacle.reason)};
    g_ptr_array_add(alone, gap);
    const char *line = gaps_accepting_line(alone), *advice = obstacle.advice ? obstacle.advice : "";
    gap->remedy = line ? intern_printf("%s%s" HOW_TO_ACCEPT "%s", advice, *advice ? " " : "", line)
                       : g_intern_string(advice);
    return gap;
}

const char *gap_advice(const struct gap *gap)
{
    const char *end = strstr(gap->remedy, HOW_TO_ACCEPT);
    g_autofree char *advice =
        g_strndup(gap->remedy, end ? (size_t)(end - gap->remedy) : strlen(gap->remedy));
    return g_intern_string(g_strchomp(advice));
}

const struct gap *gaps_find(const GPtrArray *gaps, enum gap_kind kind, const char *subject)
{
    FOR_EACH (const struct gap, gap, gaps)
        if (gap->kind == kind && g_str_equal(gap->subject, subject))
            return gap;
    return NULL;
}

bool gaps_check_config(const cJSON *config, GError **error)
{
    g_autoptr(GPtrArray) names = list_new();
    const cJSON *member;
    for (unsigned kind = 0; kind < GAP_KIND_COUNT; kind++)
        if (can_accept(kind))
            list_add(names, kind_names[kind]);
    g_autofree char *all = list_join(names, ", ");
    cJSON_ArrayForEach (member, cJSON_GetObjectItemCaseSensitive(config, "accept"))
        if (!list_has(names, member->string))
            return refuse(error, "\"accept\" names \"%s\", and the kinds that it takes are: %s",
                          member->string, all);
    return true;
}

static bool is_accepted(const struct run *run, const struct gap *gap)
{
    const cJSON *accept = cJSON_GetObjectItemCaseSensitive(run->config, "accept"), *member,
                *pattern;
    cJSON_ArrayForEach (member, accept)
        if (can_accept(gap->kind) && g_strcmp0(member->string, kind_names[gap->kind]) == 0)
            cJSON_ArrayForEach (pattern, member)
                if (cJSON_IsString(pattern) && fnmatch(pattern->valuestring, gap->subject, 0) == 0)
                    return true;
    return false;
}

static bool is_all_judged(const char *code, GHashTable *judged)
{
    g_auto(GStrv) places = g_strsplit(code, " ", 0);
    for (char **place = places; *place; place++)
        if (!g_hash_table_contains(judged, *place))
            return false;
    return *places;
}

/* Whether some part of the run has done what the gap says was not done. */
static bool is_closed(const struct run *run, const struct gap *gap, GHashTable *judged)
{
    int function = run_function_index(run, gap->subject);
    switch (gap->kind) {
    case GAP_NOTHING_RACED:
        return true; /* gaps_settle decides it anew */
    case GAP_NOT_RACED:
        return function != NO_FUNCTION &&
               ((const struct function_result *)run->functions->pdata[function])->raced;
    case GAP_UNCHECKED:
        return run_finding(run, gap->subject) || findings_with_id(run->fixed, gap->subject);
    default:
        return gap->code && is_all_judged(gap->code, judged);
    }
}

/* Returns the gaps of all three lists that are not closed, each of them once. */
static GPtrArray *take_unclosed(struct run *run)
{
    GPtrArray *lists[] = {run->gaps, run->deferred_gaps, run->accepted_gaps};
    GPtrArray *unclosed = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) judged = g_hash_table_new(g_str_hash, g_str_equal);
    FOR_EACH (char, place, run->judged_code)
        g_hash_table_add(judged, place);
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        FOR_EACH (const struct gap, gap, lists[i]) {
            /* Shards may see one cause at different lines. */
            bool by_cause = gap->kind != GAP_NOT_RACED && gap->kind != GAP_UNCHECKED &&
                            !(gap->code && run->shards == 1);
            const char *key =
                intern_printf("%u %s %s", gap->kind, gap->subject, by_cause ? gap->reason : "");
            if (!is_closed(run, gap, judged) && g_hash_table_add(seen, (void *)key))
                *APPEND(unclosed, struct gap) = *gap;
        }
        g_ptr_array_set_size(lists[i], 0);
    }
    return unclosed;
}

static int compare_gaps(const void *a, const void *b)
{
    return (int)(*(struct gap *const *)a)->kind - (int)(*(struct gap *const *)b)->kind;
}

static void add_if_nothing_raced(struct run *run)
{
    FOR_EACH (const struct function_result, function, run->functions)
        if (function->raced)
            return;
    if (run_status(run) == STATUS_FINDINGS)
        return;
    bool is_program = cJSON_GetArraySize(cJSON_GetObjectItem(run->config, "program")) > 0;
    gaps_add(run, GAP_NOTHING_RACED, WHOLE_SEARCH,
             is_program ? (struct obstacle){"judged no execution of the program", NULL}
                        : (struct obstacle){"judged no two calls that ran at the same time",
                                            "`duet api` shows how each function is called."});
}

void gaps_settle(struct run *run)
{
    g_autoptr(GPtrArray) unclosed = take_unclosed(run);
    FOR_EACH (const struct gap, gap, unclosed) {
        bool deferred = run->shards > 1 && (gap->kind == GAP_NOT_RACED || gap->code);
        if (run->shards == 1 && is_partial(gap->kind) &&
            gaps_find(unclosed, GAP_NOT_RACED, gap->subject))
            continue;
        GPtrArray *list = deferred                ? run->deferred_gaps
                          : is_accepted(run, gap) ? run->accepted_gaps
                                                  : run->gaps;
        *APPEND(list, struct gap) = *gap;
    }
    add_if_nothing_raced(run);
    g_ptr_array_sort(run->gaps, compare_gaps);
    if (run->shards == 1)
        g_ptr_array_set_size(run->judged_code, 0);
}
