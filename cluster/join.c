#include "cluster/join.h"

bool join_fits(const struct run *whole, const struct run *part)
{
    bool fits = whole->functions->len == part->functions->len;
    for (unsigned i = 0; fits && i < whole->functions->len; i++)
        fits = ((const struct function_result *)whole->functions->pdata[i])->name ==
               ((const struct function_result *)part->functions->pdata[i])->name;
    return fits;
}

static void join_stats(struct stats *whole, const struct stats *part)
{
    whole->tests += part->tests;
    whole->distinct_tests += part->distinct_tests;
    whole->executions += part->executions;
    whole->failures += part->failures;
    whole->failing_tests += part->failing_tests;
    whole->complete_tests += part->complete_tests;
    whole->misuse_tests += part->misuse_tests;
    whole->undecided += part->undecided;
    whole->unconfirmed += part->unconfirmed;
    whole->search_cpu_seconds += part->search_cpu_seconds;
}

static void join_function(struct function_result *whole, const struct function_result *part)
{
    whole->tested |= part->tested;
    whole->raced |= part->raced;
    whole->why_not = whole->tested ? NULL : whole->why_not;
    whole->note = whole->note ? whole->note : part->note;
    whole->calls += part->calls;
    whole->points = MAX(whole->points, part->points);
    whole->lines = MAX(whole->lines, part->lines);
    whole->lines_covered = MAX(whole->lines_covered, part->lines_covered);
}

/* A pair is explored in full only if no shard had to sample it. */
static void join_pairs(GPtrArray *whole, const GPtrArray *part)
{
    g_autoptr(GHashTable) known = g_hash_table_new(NULL, NULL);
    FOR_EACH (struct pair_result, pair, whole)
        g_hash_table_insert(known, (void *)pair_key(pair->first, pair->second), pair);
    FOR_EACH (const struct pair_result, pair, part) {
        struct pair_result *same = g_hash_table_lookup(known, pair_key(pair->first, pair->second));
        if (!same)
            *APPEND(whole, struct pair_result) = *pair;
        else if (same->state != PAIR_STATE_FAILED && pair->state != PAIR_STATE_COMPLETE)
            same->state = pair->state;
    }
}

static bool is_better_example(const struct finding *a, const struct finding *b)
{
    bool lone = a->kind == KIND_DATA_RACE, other_lone = b->kind == KIND_DATA_RACE;
    return lone != other_lone ? other_lone : a->calls->len < b->calls->len;
}

static void join_finding(GPtrArray *whole, struct finding *finding)
{
    unsigned at = 0;
    while (at < whole->len && ((struct finding *)whole->pdata[at])->id != finding->id)
        at++;
    if (at == whole->len) {
        g_ptr_array_add(whole, finding);
        return;
    }
    struct finding *kept = whole->pdata[at], *other = finding;
    if (is_better_example(other, kept)) {
        other = kept;
        kept = whole->pdata[at] = finding;
    }
    FOR_EACH (const struct cluster, cluster, other->clusters)
        finding_count(kept, cluster->functions, cluster->kind, cluster->failures, cluster->tests);
    if (other->first.executions && other->first.search_cpu_seconds < kept->first.search_cpu_seconds)
        kept->first = other->first;
    kept->seen_before |= other->seen_before;
    finding_free(other);
}

void join_run(struct run *whole, struct run *part)
{
    join_stats(&whole->stats, &part->stats);
    whole->interrupted |= part->interrupted;
    for (unsigned i = 0; i < whole->functions->len; i++)
        join_function(whole->functions->pdata[i], part->functions->pdata[i]);
    join_pairs(whole->pairs, part->pairs);
    while (part->findings->len)
        join_finding(whole->findings, g_ptr_array_steal_index(part->findings, 0));
    while (part->fixed->len)
        join_finding(whole->fixed, g_ptr_array_steal_index(part->fixed, 0));
    for (unsigned i = whole->fixed->len; i-- > 0;)
        if (run_finding(whole, ((struct finding *)whole->fixed->pdata[i])->id))
            g_ptr_array_remove_index(whole->fixed, i);
    list_add_all(whole->notes, part->notes);
}
