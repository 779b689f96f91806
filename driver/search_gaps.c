#include "driver/search_gaps.h"

#include "driver/failures.h"
#include "driver/obstacles.h"
#include "report/report.h"

#include <inttypes.h>

#define NARROW_ADVICE "Split the run with --only."

/* Whether the user has had the search end early, so that it is no news what it did not reach. */
static bool was_ended(const struct run *run, const struct searched *searched)
{
    return run->interrupted || (searched->settings->first && run_status(run) == STATUS_FINDINGS);
}

static void add_functions(struct run *run, const struct searched *searched)
{
    /* A verdict may yet excuse the finding at which a shard has stopped. */
    bool ended = run->shards == 1 && was_ended(run, searched);
    for (uint32_t i = 0; i < searched->api->function_count; i++) {
        const struct function_statistics *counts = &searched->total.functions[i];
        const char *name = searched->api->functions[i].name;
        if (!counts->raced && (!ended || obstacles_are_certain(searched, i)) &&
            (searched_must_race(searched, i) || searched_never_started(searched, i)))
            gaps_add(run, GAP_NOT_RACED, name, obstacles_find(searched, i));
        if (counts->unrepeatable)
            gaps_add(run, GAP_UNREPEATABLE, name,
                     (struct obstacle){"gave different results when the same calls ran again from "
                                       "the same state, so it has state that duet does not restore",
                                       NULL});
    }
    FOR_EACH (const struct worker_loss, loss, searched->subject->losses)
        gaps_add(run, loss->stalled ? GAP_OVERRUN : GAP_WORKER_DIED,
                 searched->api->functions[loss->function].name,
                 (struct obstacle){loss->reason,
                                   loss->stalled ? obstacles_advice(searched->api, REASON_BUDGET)
                                                 : NULL});
}

/* The line is part of the word so that shards which were built differently hardly share any. */
static const char *code_word(struct debuginfo *debuginfo, code_address code)
{
    return intern_printf("%" PRIx64 ":%u", code, debuginfo_locate(debuginfo, code).line);
}

/* The places of one function that went unjudged for one reason. */
struct unjudged_group {
    const struct unjudged_code *example; /* the first of those that say most */
    GHashTable *places;
};

static void free_group(void *data)
{
    g_hash_table_unref(((struct unjudged_group *)data)->places);
    g_free(data);
}

/* A line of the subject says more than a prebuilt library, and that more than one of duet's stubs.
 */
static unsigned rank_place(const struct searched *searched, code_address code,
                           struct debuginfo *debuginfo)
{
    struct location location = debuginfo_locate(debuginfo, code);
    g_autofree char *path = g_canonicalize_filename(location.file, NULL);
    return g_str_has_prefix(path, searched->subject->directory) ? 0 : location.line ? 2 : 1;
}

static GPtrArray *group_unjudged(const struct searched *searched, GHashTable *judged,
                                 struct debuginfo *debuginfo)
{
    const struct feedback *feedback = &searched->output->feedback;
    GPtrArray *groups = g_ptr_array_new_with_free_func(free_group);
    g_autoptr(GHashTable) by_cause = g_hash_table_new(NULL, NULL);
    for (uint32_t i = 0; i < MIN(feedback->unjudged_count, MAX_UNJUDGED); i++) {
        const struct unjudged_code *entry = &feedback->unjudged[i];
        if (entry->reason == REASON_NONE || entry->function >= searched->api->function_count ||
            g_hash_table_contains(judged, GSIZE_TO_POINTER(entry->code)))
            continue;
        void *key = GUINT_TO_POINTER(entry->function * REASON_COUNT + entry->reason);
        struct unjudged_group *group = g_hash_table_lookup(by_cause, key);
        if (!group) {
            group = APPEND(groups, struct unjudged_group);
            *group = (struct unjudged_group){entry, g_hash_table_new(NULL, NULL)};
            g_hash_table_insert(by_cause, key, group);
        }
        if (rank_place(searched, entry->code, debuginfo) >
            rank_place(searched, group->example->code, debuginfo))
            group->example = entry;
        g_hash_table_add(group->places, GSIZE_TO_POINTER(entry->code));
    }
    return groups;
}

static void add_code_words(GPtrArray *words, GHashTable *places, struct debuginfo *debuginfo)
{
    GHashTableIter iterator;
    void *code;
    g_hash_table_iter_init(&iterator, places);
    while (g_hash_table_iter_next(&iterator, &code, NULL))
        list_add(words, code_word(debuginfo, GPOINTER_TO_SIZE(code)));
}

static void add_group(struct run *run, const struct searched *searched,
                      const struct unjudged_group *group, struct debuginfo *debuginfo)
{
    const struct unjudged_code *example = group->example;
    const char *place = rank_place(searched, example->code, debuginfo)
                            ? location_text(debuginfo_locate(debuginfo, example->code))
                            : "";
    struct gap *gap =
        gaps_add(run,
                 example->reason == REASON_UNMODELLED ? GAP_UNMODELLED
                 : example->reason == REASON_BUDGET   ? GAP_OVERRUN
                                                      : GAP_UNJUDGED,
                 searched->api->functions[example->function].name,
                 (struct obstacle){
                     intern_printf("has code%s%s that no judged execution ran: it %.*s",
                                   *place ? " at " : "", place, MESSAGE_SIZE, example->message),
                     obstacles_advice(searched->api, example->reason)});
    if (run->shards == 1)
        return;
    g_autoptr(GPtrArray) words = list_new();
    add_code_words(words, group->places, debuginfo);
    g_autofree char *code = list_join(words, " ");
    gap->code = g_intern_string(code);
}

static void add_unjudged_code(struct run *run, const struct searched *searched,
                              struct debuginfo *debuginfo)
{
    const struct feedback *feedback = &searched->output->feedback;
    g_autoptr(GHashTable) judged = g_hash_table_new(NULL, NULL);
    for (uint32_t i = 0; i < MIN(feedback->judged_count, G_N_ELEMENTS(feedback->judged)); i++)
        if (feedback->judged[i])
            g_hash_table_add(judged, GSIZE_TO_POINTER(feedback->judged[i]));
    g_autoptr(GPtrArray) groups = group_unjudged(searched, judged, debuginfo);
    FOR_EACH (const struct unjudged_group, group, groups)
        add_group(run, searched, group, debuginfo);
    if (run->shards > 1)
        add_code_words(run->judged_code, judged, debuginfo);
    if (feedback->judged_count > G_N_ELEMENTS(feedback->judged) ||
        feedback->unjudged_count > MAX_UNJUDGED)
        gaps_add(run, GAP_LIMIT, "the list of code",
                 (struct obstacle){"overflowed, so duet cannot tell whether all code that ran was "
                                   "judged",
                                   "Run fewer workers with -j, or split the run with --only."});
}

static void add_failures(struct run *run, const struct searched *searched)
{
    const struct subject *subject = searched->subject;
    for (struct failure_record *record = failures_begin(subject); record < failures_end(subject);
         record++) {
        if (record->stored || record_is_confirmed(record) ||
            result_has_reason(record->result, REASON_FORBIDDEN))
            continue;
        const char *problem = failures_problem(record);
        bool late = record->state == RECORD_PENDING && !run->interrupted;
        run->stats.unconfirmed++;
        g_debug("not confirmed: %s of %s", kind_name(record->kind), record->test);
        gaps_add(run, GAP_UNCONFIRMED, failures_functions(subject, record),
                 (struct obstacle){intern_printf("showed a %s that is not confirmed: %s",
                                                 kind_name(record->kind),
                                                 problem ? problem : "a fresh worker did not fail"),
                                   late ? "Raise --time, or give --tests in its place." : NULL});
    }
    if (failures_overflowed(subject))
        gaps_add(run, GAP_LIMIT, "the log of failures",
                 (struct obstacle){intern_printf("holds %d, and there were more", MAX_FAILURES),
                                   "Fix some findings. " NARROW_ADVICE});
}

static struct obstacle why_unfinished(const struct searched *searched)
{
    if (searched->deaths)
        return (struct obstacle){"was not explored to its end, since its worker died", NULL};
    for (unsigned reason = 0; reason < REASON_COUNT; reason++)
        if (searched->total.unknown[reason])
            return (struct obstacle){"has executions that could not be finished or judged",
                                     obstacles_advice(searched->api, reason)};
    return (struct obstacle){"was not explored to its end within the budget",
                             intern_printf("%s Or sample its schedules with --scheduler random.",
                                           obstacles_budget_advice(searched->settings))};
}

/* duet explores a program no further once it has failed. */
static bool has_failed_program(const struct run *run, const struct searched *searched)
{
    FOR_EACH (const struct finding, finding, run->findings)
        if (finding->kind != KIND_DATA_RACE && finding->verdict != VERDICT_EXPECTED)
            return searched->api->is_program;
    return false;
}

static void add_given_tests(struct run *run, const struct searched *searched)
{
    const struct statistics *total = &searched->total;
    if (searched->settings->source == TESTS_GIVEN && !searched->settings->sample &&
        !total->complete && !was_ended(run, searched) && !has_failed_program(run, searched))
        gaps_add(run, GAP_UNFINISHED, "the test", why_unfinished(searched));
    if (searched->settings->source == TESTS_SUITE &&
        total->tests + total->stale < searched->settings->lines->len / run->shards)
        list_add(run->notes, "the search ended before it had run every test of the suite");
    if (total->stale)
        gaps_add(run, GAP_STALE_TEST, "the suite",
                 (struct obstacle){intern_printf("has %s that cannot run any more; %s",
                                                 text_counted(total->stale, "test"),
                                                 total->stale_message),
                                   "Make a new suite with `duet reduce`."});
}

void search_gaps_add(struct run *run, const struct searched *searched, struct debuginfo *debuginfo)
{
    if (run->interrupted)
        gaps_add(run, GAP_INTERRUPTED, WHOLE_SEARCH,
                 (struct obstacle){"was interrupted",
                                   "Let it run to its end, or bound it with --time."});
    add_functions(run, searched);
    add_unjudged_code(run, searched, debuginfo);
    add_failures(run, searched);
    add_given_tests(run, searched);
}
