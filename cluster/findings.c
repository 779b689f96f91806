/* Each failure has several suspects. The suspect that explains the most failures becomes a finding
 * and takes them all, and this repeats with the rest. A lone race is a failure that is only a data
 * race. It joins the finding of a harmful failure that has the same race. */
#include "cluster/findings.h"

#include "base/bits.h"
#include "cluster/cause.h"
#include "cluster/explanation.h"

#include <string.h>

enum { ID_LENGTH = 6 };

struct candidate {
    const struct suspect *suspect;
    unsigned score;
};

static bool is_lone_race(const struct annotated_trace *trace)
{
    return trace->raw->kind == KIND_DATA_RACE;
}

/* A missing order often shows as a data race too, with no stale access. */
static const struct suspect *find_suspect(const struct annotated_trace *trace,
                                          const struct suspect *wanted)
{
    for (unsigned i = 0; i < trace->suspects->len; i++) {
        const struct suspect *suspect = &g_array_index(trace->suspects, struct suspect, i);
        if (suspect->function == wanted->function && suspect->field == wanted->field &&
            (suspect->stale == wanted->stale || is_lone_race(trace)))
            return suspect;
    }
    return NULL;
}

static const char *key_of(const struct suspect *suspect)
{
    return intern_printf("%s %s%s", suspect->function, suspect->field,
                         suspect->stale ? " stale" : "");
}

static bool beats(const struct candidate *a, const struct candidate *b)
{
    if (a->score != b->score)
        return a->score > b->score;
    if (a->suspect->depth != b->suspect->depth)
        return a->suspect->depth < b->suspect->depth;
    return strcmp(key_of(a->suspect), key_of(b->suspect)) < 0;
}

/* Returns the suspect with the highest total weight. Lone races count only when no other failure is
 * left, because a harmless race could otherwise be named as the cause of a bug. */
static struct suspect choose_cause(const GPtrArray *traces)
{
    g_autoptr(GHashTable) candidates = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    struct candidate *best = NULL;
    bool harmful = false;
    FOR_EACH (const struct annotated_trace, trace, traces)
        harmful |= !is_lone_race(trace);
    FOR_EACH (const struct annotated_trace, trace, traces) {
        for (unsigned i = 0; i < trace->suspects->len && !(harmful && is_lone_race(trace)); i++) {
            const struct suspect *suspect = &g_array_index(trace->suspects, struct suspect, i);
            struct candidate *candidate = g_hash_table_lookup(candidates, key_of(suspect));
            if (!candidate) {
                candidate = g_new0(struct candidate, 1);
                candidate->suspect = suspect;
                g_hash_table_insert(candidates, (void *)key_of(suspect), candidate);
            }
            candidate->score += suspect->weight;
            best = !best || beats(candidate, best) ? candidate : best;
        }
    }
    return best ? *best->suspect : (struct suspect){0};
}

/* Whether `a` shows the cause better than `b`. In order, a better example is more than a race,
 * needs a stronger memory model, needs no fault, has fewer concurrent calls, has a more harmful
 * kind, points to the cause more strongly, and is shorter. */
static bool is_better_example(const struct annotated_trace *a, const struct annotated_trace *b,
                              const struct suspect *cause)
{
    const struct annotated_trace *both[] = {a, b};
    uint64_t costs[2];
    for (unsigned i = 0; i < 2; i++) {
        const struct failure_trace *raw = both[i]->raw;
        uint64_t cost = (is_lone_race(both[i]) ? 8U : 0U) + 2 * raw->memory + (raw->faults != 0);
        cost = cost << 4 | both[i]->test->concurrent;
        cost = cost << 4 | raw->kind;
        cost = cost << 4 | (15 - find_suspect(both[i], cause)->weight);
        costs[i] = cost << 16 | (test_length(both[i]->test) + both[i]->test->observers +
                                 2 * MIN(raw->preemptions, 16));
    }
    return costs[0] != costs[1] ? costs[0] < costs[1]
                                : strcmp(a->failure->test, b->failure->test) < 0;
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

static void offer_weak(struct finding *finding, const GPtrArray *members)
{
    const char *reader = lone_reader(members->pdata[0]);
    FOR_EACH (const struct annotated_trace, trace, members)
        if (lone_reader(trace) != reader)
            return;
    if (reader)
        g_ptr_array_add(
            finding->explanation,
            g_strdup_printf("Only %s, which changes nothing, shows this. If it is meant to be "
                            "approximate, " CONTRACT_OFFER "\"weak\": {\"%s\": \"any\"}",
                            reader, reader));
}

const char *findings_id(const char *cause, unsigned attempt)
{
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, cause, -1);
    return intern_printf("%.*s", ID_LENGTH, digest + attempt * ID_LENGTH);
}

static bool shares_race(const struct annotated_trace *harmful, const struct annotated_trace *lone)
{
    const struct failure_trace *raw = harmful->raw;
    for (const struct traced_race *race = raw->races; race < raw->races + raw->race_count; race++)
        if (race_signature(raw->events[race->earlier].event.pc,
                           raw->events[race->later].event.pc) == lone->failure->signature)
            return true;
    return false;
}

static bool names_local_static(const struct annotated_trace *trace, const struct suspect *cause)
{
    int event = find_suspect(trace, cause)->event;
    return event != NO_EVENT && trace_name(trace, trace_event(trace, event)).scope;
}

struct grouping {
    struct run *run;
    const GPtrArray *failures;
    struct finding **finding_of;
};

/* Adds to the run the finding for a cause, which `example` shows best of its `members`. */
static struct finding *add_finding(const struct grouping *grouping, const char *key,
                                   const GPtrArray *members, const struct annotated_trace *example,
                                   const struct suspect *cause)
{
    struct finding *finding = finding_new();
    finding->id = findings_id(key, run_finding(grouping->run, findings_id(key, 0)) != NULL);
    explanation_fill(finding, example, cause);
    FOR_EACH (const struct annotated_trace, trace, members) {
        count_failure(finding, trace);
        unsigned index;
        if (grouping->finding_of &&
            g_ptr_array_find((GPtrArray *)grouping->failures, trace->failure, &index))
            grouping->finding_of[index] = finding;
    }
    g_ptr_array_add(grouping->run->findings, finding);
    return finding;
}

/* Returns the best example among the traces that have the suspect. */
static const struct annotated_trace *choose_example(const GPtrArray *traces,
                                                    const struct suspect *cause)
{
    const struct annotated_trace *example = NULL;
    FOR_EACH (const struct annotated_trace, trace, traces)
        if (find_suspect(trace, cause) && (!example || is_better_example(trace, example, cause)))
            example = trace;
    g_assert(example);
    return example;
}

/* Takes the traces whose unguarded type or setters have this name. */
static void make_unguarded(const struct grouping *grouping, const struct guarding *guarding,
                           const char *name, GPtrArray *traces)
{
    g_autoptr(GPtrArray) members = g_ptr_array_new_with_free_func(trace_free);
    for (unsigned i = traces->len; i-- > 0;)
        if (unguarded_name(guarding, traces->pdata[i]) == name)
            g_ptr_array_insert(members, 0, g_ptr_array_steal_index(traces, i));
    struct suspect cause = choose_cause(members);
    const struct annotated_trace *example = choose_example(members, &cause);
    struct finding *finding = add_finding(grouping, intern_printf(UNGUARDED_KIND " %s", name),
                                          members, example, find_suspect(example, &cause));
    finding->unguarded = name;
    unguarded_explain(guarding, example, finding->explanation);
}

static void make_finding(const struct grouping *grouping, GPtrArray *traces)
{
    struct suspect cause = choose_cause(traces);
    g_autoptr(GPtrArray) members = g_ptr_array_new_with_free_func(trace_free);
    const struct annotated_trace *example = choose_example(traces, &cause);
    for (unsigned i = traces->len; i-- > 0;)
        if (find_suspect(traces->pdata[i], &cause))
            g_ptr_array_insert(members, 0, g_ptr_array_steal_index(traces, i));
    for (unsigned i = traces->len; i-- > 0;) {
        bool shared = false;
        FOR_EACH (const struct annotated_trace, member, members)
            shared |= !is_lone_race(member) && is_lone_race(traces->pdata[i]) && member->by_race &&
                      !names_local_static(member, &cause) && shares_race(member, traces->pdata[i]);
        if (shared)
            g_ptr_array_add(members, g_ptr_array_steal_index(traces, i));
    }
    offer_weak(
        add_finding(grouping, key_of(&cause), members, example, find_suspect(example, &cause)),
        members);
}

void findings_add(struct run *run, const struct api *api, const GPtrArray *failures,
                  struct debuginfo *debuginfo, const struct guarding *guarding,
                  struct finding **finding_of)
{
    g_autoptr(GPtrArray) traces = trace_annotate_all(debuginfo, api, failures);
    g_autoptr(GHashTable) helpers = g_hash_table_new(NULL, NULL);
    FOR_EACH (const struct annotated_trace, trace, traces)
        cause_note_helpers(trace, helpers);
    FOR_EACH (struct annotated_trace, trace, traces)
        cause_find_suspects(trace, helpers);
    const struct grouping grouping = {run, failures, finding_of};
    for (unsigned i = 0; guarding && i < traces->len;) {
        const char *name = unguarded_name(guarding, traces->pdata[i]);
        if (name)
            make_unguarded(&grouping, guarding, name, traces);
        else
            i++;
    }
    while (traces->len)
        make_finding(&grouping, traces);
}
