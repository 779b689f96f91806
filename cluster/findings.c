#include "cluster/findings.h"

#include "base/bits.h"
#include "cluster/explanation.h"
#include "cluster/grouping.h"

#include <string.h>

enum { ID_LENGTH = 6 };

static bool is_lone_race(const struct annotated_trace *trace)
{
    return trace->raw->kind == KIND_DATA_RACE;
}

/* Rates how badly a failure shows its cause. In order, a good example is more harmful than
 * `accepted`, needs a stronger memory model, needs no fault, has fewer concurrent calls, has a more
 * harmful kind, points to the cause by itself, and is shorter. */
static uint64_t cost_as_example(const struct blamed *blamed, enum kind accepted)
{
    const struct failure_trace *raw = blamed->trace->raw;
    const struct test *test = blamed->trace->test;
    uint64_t cost = (is_lone_race(blamed->trace) ? 16U : 0U) + (raw->kind >= accepted ? 8U : 0U) +
                    2 * raw->memory + (raw->faults != 0);
    cost = cost << 8 | test->concurrent;
    cost = cost << 4 | raw->kind;
    cost = cost << 1 | (blamed->cause != (const struct suspect *)blamed->suspects->data);
    cost = cost << 4 | blamed->cause->strength;
    return cost << 16 | (test_length(test) + test->observers + 2 * MIN(raw->preemptions, 16));
}

/* If the cause is marked expected, the example is of any harm that goes beyond that. */
static const struct blamed *choose_example(const GPtrArray *members)
{
    const struct blamed *example = members->pdata[0];
    enum kind accepted = KIND_DATA_RACE;
    FOR_EACH (const struct blamed, member, members)
        if (member->trace->failure->expected)
            accepted = MIN(accepted, member->trace->raw->kind);
    FOR_EACH (const struct blamed, member, members) {
        uint64_t cost = cost_as_example(member, accepted),
                 least = cost_as_example(example, accepted);
        if (cost < least || (cost == least && strcmp(member->trace->failure->test,
                                                     example->trace->failure->test) < 0))
            example = member;
    }
    return example;
}

static void count_failure(struct finding *finding, const struct annotated_trace *trace)
{
    const struct failure *failure = trace->failure;
    g_autoptr(GPtrArray) functions = list_new();
    for (int call = 0; call < (int)trace->test->concurrent; call++)
        list_add(functions, trace_function(trace, call));
    list_sort(functions);
    finding_count(finding, functions, trace->raw->kind, MAX(failure->count, 1),
                  MAX(failure->tests, 1));
    bool counts = !failure->stored && is_lone_race(trace) == (finding->kind == KIND_DATA_RACE);
    if (counts && (!finding->first.executions ||
                   failure->first.search_cpu_seconds < finding->first.search_cpu_seconds))
        finding->first = failure->first;
}

/* A setter that stores what is already there changes nothing when it runs alone. */
static unsigned writing_calls(const struct failure_trace *raw)
{
    unsigned calls = 0;
    for (const struct traced_event *at = raw->events; at < raw->events + raw->event_count; at++)
        if (at->call != NO_CALL && at->shared &&
            (at->event.kind == EVENT_WRITE || at->event.kind == EVENT_STORE) &&
            !(at->event.flags & EVENT_RELEASES))
            calls |= bit((unsigned)at->call);
    return calls;
}

/* Returns the read-only function whose result is all that is wrong in the failure, or NULL. */
static const char *lone_reader(const struct annotated_trace *trace)
{
    const struct failure_trace *raw = trace->raw;
    unsigned readers =
        raw->readers & ~writing_calls(raw) & (is_lone_race(trace) ? UINT_MAX : raw->unexplained);
    if ((raw->kind != KIND_WRONG_RESULT && !is_lone_race(trace)) || !readers || raw->faults ||
        raw->stale_count)
        return NULL;
    const struct function *reader =
        &trace->api->functions[test_concurrent(trace->test)[lowest_bit(readers)].function];
    return reader->role == ROLE_OPERATION ? g_intern_string(reader->name) : NULL;
}

/* Returns the name of a function of statistics, if only such have a wrong result, or NULL. */
static const char *wrong_statistic(const struct annotated_trace *trace)
{
    const struct function *wrong = NULL;
    FOR_EACH_BIT (call, trace->raw->unexplained) {
        wrong = &trace->api->functions[test_concurrent(trace->test)[call].function];
        if (!wrong->statistic)
            return NULL;
    }
    return wrong && trace->raw->kind == KIND_WRONG_RESULT && !trace->raw->race_count
               ? g_intern_string(wrong->name)
               : NULL;
}

static void offer_weak_statistics(struct finding *finding, const struct api *api)
{
    g_autoptr(GPtrArray) names = list_new();
    for (uint32_t i = 0; i < api->function_count; i++)
        if (api->functions[i].statistic)
            list_add(names, api->functions[i].name);
    g_autofree char *text = list_join(names, "\": \"any\", \"");
    g_ptr_array_add(
        finding->explanation,
        g_strdup_printf("This finding stands for every result of the library's "
                        "statistics that shows another call half done. If they are meant "
                        "to be approximate, " CONTRACT_OFFER "\"weak\": {\"%s\": \"any\"}",
                        text));
}

static void offer_weak(struct finding *finding, const GPtrArray *members)
{
    const char *reader = lone_reader(((const struct blamed *)members->pdata[0])->trace);
    FOR_EACH (const struct blamed, member, members)
        if (lone_reader(member->trace) != reader)
            return;
    if (reader && !((const struct blamed *)members->pdata[0])->trace->api->is_program)
        g_ptr_array_add(
            finding->explanation,
            g_strdup_printf("Only %s, which changes nothing, shows this. If it is meant to be "
                            "approximate, " CONTRACT_OFFER "\"weak\": {\"%s\": \"any\"}",
                            reader, reader));
}

static void explain_releasers(struct finding *finding, const GPtrArray *members, const char *type)
{
    g_autoptr(GPtrArray) functions = list_new();
    FOR_EACH (const struct blamed, member, members)
        if (!list_has(functions, member->cause->function))
            list_add(functions, member->cause->function);
    list_sort(functions);
    g_autofree char *text = list_join(functions, ", ");
    g_ptr_array_add(
        finding->explanation,
        g_strdup_printf("%s%s gives up a count in a %s, and goes on while another thread "
                        "may free it.",
                        functions->len > 1 ? "Each of " : "", text, type));
}

const char *findings_id(const char *cause, unsigned attempt)
{
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, cause, -1);
    return intern_printf("%.*s", ID_LENGTH, digest + attempt * ID_LENGTH);
}

struct collector {
    struct run *run;
    const GPtrArray *failures;
    const struct guarding *guarding;
    struct finding **finding_of;
};

/* Adds to the run the finding of these failures, which have one key. */
static void add_finding(const struct collector *collector, const char *key,
                        const GPtrArray *members)
{
    const struct blamed *example = choose_example(members);
    struct finding *finding = finding_new();
    /* With no data to blame, only this tells one check of a program from another's. */
    if (example->trace->api->is_program && !*example->cause->field) {
        g_autofree char *file = g_path_get_basename(example->cause->location.file);
        key = intern_printf("%s %s %s", key, file, example->trace->raw->message);
    }
    finding->id = findings_id(key, run_finding(collector->run, findings_id(key, 0)) != NULL);
    explanation_fill(finding, example->trace, example->cause);
    FOR_EACH (const struct blamed, member, members) {
        unsigned index;
        count_failure(finding, member->trace);
        FOR_EACH_SUSPECT (suspect, member)
            if (!list_has(finding->suspected, suspect->function))
                list_add(finding->suspected, suspect->function);
        if (collector->finding_of &&
            g_ptr_array_find((GPtrArray *)collector->failures, member->trace->failure, &index))
            collector->finding_of[index] = finding;
    }
    finding->unguarded =
        collector->guarding ? unguarded_name(collector->guarding, example->trace) : NULL;
    if (finding->unguarded)
        unguarded_explain(collector->guarding, example->trace, finding->explanation);
    else if (example->released)
        explain_releasers(finding, members, example->released);
    else if (wrong_statistic(example->trace))
        offer_weak_statistics(finding, example->trace->api);
    else
        offer_weak(finding, members);
    g_ptr_array_add(collector->run->findings, finding);
}

static void add_findings(const struct collector *collector, const GPtrArray *all)
{
    g_autoptr(GHashTable) done = g_hash_table_new(NULL, NULL);
    FOR_EACH (const struct blamed, first, all) {
        if (!g_hash_table_add(done, (void *)first->key))
            continue;
        g_autoptr(GPtrArray) members = g_ptr_array_new();
        FOR_EACH (struct blamed, member, all)
            if (member->key == first->key)
                g_ptr_array_add(members, member);
        add_finding(collector, first->key, members);
    }
}

void findings_add(struct run *run, const struct api *api, const GPtrArray *failures,
                  struct debuginfo *debuginfo, const struct guarding *guarding,
                  struct finding **finding_of)
{
    g_autoptr(GPtrArray) traces = trace_annotate_all(debuginfo, api, failures);
    g_autoptr(GPtrArray) ordinary = g_ptr_array_new(), unguarded = g_ptr_array_new();
    const struct collector collector = {run, failures, guarding, finding_of};
    FOR_EACH (struct annotated_trace, trace, traces)
        g_ptr_array_add(guarding && unguarded_name(guarding, trace) ? unguarded : ordinary, trace);
    struct discipline *discipline = discipline_learn(traces);
    g_autoptr(GPtrArray) of_types = grouping_blame(unguarded, discipline),
                         of_functions = grouping_blame(ordinary, discipline);
    discipline_free(discipline);
    FOR_EACH (struct blamed, blamed, of_types)
        blamed->key = intern_printf(UNGUARDED_KIND " %s", unguarded_name(guarding, blamed->trace));
    FOR_EACH (struct blamed, blamed, of_functions)
        blamed->key = wrong_statistic(blamed->trace) ? g_intern_string("statistics") : blamed->key;
    add_findings(&collector, of_types);
    add_findings(&collector, of_functions);
}
