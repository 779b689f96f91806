#include "cluster/join.h"

#include "cluster/lines.h"
#include "cluster/pairs.h"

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
    whole->lines = MAX(whole->lines, part->lines);
    whole->lines_raced = MAX(whole->lines_raced, part->lines_raced);
    whole->search_cpu_seconds += part->search_cpu_seconds;
}

static void join_function(struct function_result *whole, const struct function_result *part)
{
    /* The note of a function that a shard has not raced may only say why not. */
    if (whole->raced != part->raced)
        whole->note = whole->raced ? whole->note : part->note;
    else if (!whole->note)
        whole->note = part->note;
    whole->tested |= part->tested;
    whole->raced |= part->raced;
    whole->why_not = whole->tested ? NULL : whole->why_not;
    whole->calls += part->calls;
    whole->points = MAX(whole->points, part->points);
    whole->lines = MAX(whole->lines, part->lines);
    whole->lines_covered = MAX(whole->lines_covered, part->lines_covered);
}

static void join_missed_lines(GPtrArray *whole, const GPtrArray *part)
{
    for (unsigned i = whole->len; i-- > 0;) {
        struct missed_lines *missed = whole->pdata[i], other = {missed->file, "", ""};
        FOR_EACH (const struct missed_lines, lines, part)
            other = lines->file == missed->file ? *lines : other;
        missed->unrun = lines_in_both(missed->unrun, other.unrun);
        missed->unraced = lines_in_both(missed->unraced, other.unraced);
        if (!*missed->unraced)
            g_ptr_array_remove_index(whole, i);
    }
}

static void join_gaps(GPtrArray *whole, const GPtrArray *part)
{
    FOR_EACH (const struct gap, gap, part)
        *APPEND(whole, struct gap) = *gap;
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
    FOR_EACH (const char, alias, other->aliases)
        if (!list_has(kept->aliases, alias))
            list_add(kept->aliases, alias);
    finding_free(other);
}

static void join_findings(GPtrArray *whole, GPtrArray *part)
{
    while (part->len)
        join_finding(whole, g_ptr_array_steal_index(part, 0));
}

static void remove_findings(GPtrArray *from, const GPtrArray *unwanted)
{
    for (unsigned i = from->len; i-- > 0;)
        if (findings_with_id(unwanted, ((struct finding *)from->pdata[i])->id))
            g_ptr_array_remove_index(from, i);
}

void join_run(struct run *whole, struct run *part)
{
    join_stats(&whole->stats, &part->stats);
    whole->interrupted |= part->interrupted;
    for (unsigned i = 0; i < whole->functions->len; i++) {
        join_function(whole->functions->pdata[i], part->functions->pdata[i]);
        for (unsigned j = 0; j <= i; j++)
            pairs_raise(whole, i, j, pairs_state(part, i, j));
    }
    join_missed_lines(whole->missed_lines, part->missed_lines);
    join_findings(whole->findings, part->findings);
    join_findings(whole->fixed, part->fixed);
    join_findings(whole->unchecked, part->unchecked);
    remove_findings(whole->fixed, whole->findings);
    remove_findings(whole->unchecked, whole->findings);
    remove_findings(whole->unchecked, whole->fixed);
    join_gaps(whole->gaps, part->gaps);
    join_gaps(whole->accepted_gaps, part->accepted_gaps);
    join_gaps(whole->deferred_gaps, part->deferred_gaps);
    list_add_all(whole->judged_code, part->judged_code);
    FOR_EACH (const struct excuse, excuse, part->excuses)
        run_count_excuses(whole, excuse->rule, excuse->count);
    list_add_all(whole->notes, part->notes);
}
