#include "driver/collect.h"

#include "driver/failures.h"

#include <inttypes.h>

void collect_findings(struct run *run, struct subject *subject, struct finding **finding_of)
{
    g_autoptr(GPtrArray) failures = failures_confirmed(subject);
    g_autofree struct finding **by_failure = g_new0(struct finding *, failures->len + 1);
    findings_add(run, subject->api, failures, subject_debuginfo(subject), by_failure);
    struct finding **next = by_failure;
    for (struct failure_record *record = failures_begin(subject); record < failures_end(subject);
         record++)
        if (finding_of && record_is_confirmed(record))
            finding_of[record - failures_begin(subject)] = *next++;
}

static void add_function(struct function_statistics *total, const struct function_statistics *part)
{
    total->calls += part->calls;
    total->misuses += part->misuses;
    total->points = MAX(total->points, part->points);
    total->raced |= part->raced;
    if (!total->note[0])
        memcpy(total->note, part->note, sizeof total->note - 1);
    if (!total->misuse[0])
        memcpy(total->misuse, part->misuse, sizeof total->misuse - 1);
}

/* Returns the statistics of all workers together, apart from those of stale tests. The caller frees
 * them. */
static struct statistics *add_workers(const struct subject *subject)
{
    struct statistics *total = g_new0(struct statistics, 1);
    for (uint32_t worker = 0; worker < subject->channel.worker_count; worker++) {
        const struct statistics *part = &subject->channel.workers[worker]->statistics;
        total->tests += part->tests;
        total->executions += part->executions;
        total->complete += part->complete;
        total->misused += part->misused;
        total->cpu_seconds += part->cpu_seconds;
        hyperloglog_merge(&total->distinct_tests, &part->distinct_tests);
        for (unsigned reason = 0; reason < REASON_COUNT; reason++)
            total->unknown[reason] += part->unknown[reason];
        for (uint32_t i = 0; i < subject->api->function_count; i++)
            add_function(&total->functions[i], &part->functions[i]);
    }
    return total;
}

/* A search that has ended. */
struct searched {
    const struct api *api;
    const struct job_output *output;
    const struct statistics *total;
    const struct search_settings *settings;
};

/* A lock or unlock function runs only in the stubs of other functions, so their calls count for it.
 */
static uint64_t count_calls(const struct searched *searched, uint32_t index)
{
    const struct api *api = searched->api;
    uint64_t calls =
        searched->total->functions[index].calls + (api->functions[index].role == ROLE_SETUP);
    for (uint32_t i = 0; i < api->function_count; i++)
        if (api->functions[i].lock == (int)index || api->functions[i].unlock == (int)index)
            calls += searched->total->functions[i].calls;
    return calls;
}

static const char *why_not(const struct searched *searched, uint32_t index)
{
    const struct function *function = &searched->api->functions[index];
    if (!function_callable(function))
        return g_intern_string(function->why_not);
    if (searched->output->subject.missing[index])
        return "is declared, but no source or library defines it";
    if (searched->settings->source == TESTS_GIVEN)
        return "is not in the given test";
    return "was never reached: no call made the objects that it needs within the budget";
}

static const char *note_on(const struct searched *searched, uint32_t index)
{
    const struct function_statistics *counts = &searched->total->functions[index];
    const struct function *function = &searched->api->functions[index];
    const struct facts *facts = &searched->output->feedback.facts[index];
    if (searched->output->control.crashes[index] >= MAX_CRASHES)
        return "was left out after it wrecked several workers";
    if (counts->note[0])
        return g_intern_string(counts->note);
    if (counts->misuses && !facts->returns && !facts->blocks)
        return intern_printf("fails even alone, on every call: it %s", counts->misuse);
    if (facts->lends_lock)
        return "returns with a lock held, so it runs on no thread; wrap it with the call that "
               "releases the lock";
    bool meant_to_race =
        function->role == ROLE_OPERATION && !function->helper && function_callable(function);
    bool whole_search = searched->settings->source != TESTS_GIVEN && !searched->settings->first;
    return meant_to_race && whole_search && !counts->raced
               ? "was called, but never at the same time as another call"
               : NULL;
}

static enum pair_state pair_state_of(uint8_t flags)
{
    return flags & (PAIR_FAILED | PAIR_FAILED_BY_FAULT) ? PAIR_STATE_FAILED
           : flags & PAIR_SAMPLED                       ? PAIR_STATE_SAMPLED
                                                        : PAIR_STATE_COMPLETE;
}

static void collect_functions(struct run *run, const struct searched *searched)
{
    const struct api *api = searched->api;
    for (uint32_t i = 0; i < api->function_count; i++) {
        if (api->functions[i].role == ROLE_STORAGE)
            continue;
        const char *name = g_intern_string(api->functions[i].name);
        uint64_t calls = count_calls(searched, i);
        *APPEND(run->functions, struct function_result) =
            (struct function_result){.name = name,
                                     .tested = calls,
                                     .raced = searched->total->functions[i].raced,
                                     .why_not = calls ? NULL : why_not(searched, i),
                                     .note = calls ? note_on(searched, i) : NULL,
                                     .calls = calls,
                                     .points = searched->total->functions[i].points};
        for (uint32_t j = 0; j <= i; j++) {
            uint8_t flags = searched->output->feedback.pairs[pair_index(api, i, j)];
            if (flags)
                *APPEND(run->pairs, struct pair_result) = (struct pair_result){
                    g_intern_string(api->functions[j].name), name, pair_state_of(flags)};
        }
    }
}

static void collect_lines(struct run *run, struct subject *subject)
{
    const struct feedback *feedback = &subject->channel.output->feedback;
    lines_count(run, feedback->blocks, MIN(feedback->block_count, MAX_BLOCKS),
                subject_debuginfo(subject));
    if (feedback->block_count > MAX_BLOCKS)
        list_add(
            run->notes,
            intern_printf(
                "the counts of lines run are too low, since a run keeps at most %d basic blocks",
                MAX_BLOCKS));
}

static void note_count(struct run *run, uint64_t count, const char *what)
{
    if (count)
        g_ptr_array_add(run->notes, g_strdup_printf("%s: %" PRIu64, what, count));
}

static void collect_statistics(struct run *run, const struct channel *channel,
                               const struct statistics *total)
{
    static const char *const unjudged[REASON_COUNT] = {
        [REASON_BUDGET] = "outcomes not judged because an execution outran its budget",
        [REASON_NO_SERIAL_ORDER] =
            "outcomes not judged because no serial order could be compared with them",
        [REASON_UNMODELLED] =
            "outcomes not judged because they met something that duet does not model",
        [REASON_LIMIT] = "outcomes not judged because they passed one of duet's limits",
    };
    struct stats *stats = &run->stats;
    uint64_t deaths = 0;
    stats->tests = total->tests;
    stats->distinct_tests = MIN(hyperloglog_count(&total->distinct_tests), total->tests);
    stats->executions = total->executions;
    stats->complete_tests = total->complete;
    stats->misuse_tests = total->misused;
    stats->search_cpu_seconds = total->cpu_seconds;
    for (uint32_t i = 0; i < channel->worker_count; i++) {
        const struct statistics *part = &channel->workers[i]->statistics;
        deaths += channel->workers[i]->status.deaths;
        if (part->stale)
            g_ptr_array_add(run->notes,
                            g_strdup_printf("%" PRIu64 " tests of the suite no longer run; %.*s",
                                            part->stale, MESSAGE_SIZE, part->stale_message));
    }
    for (unsigned reason = 0; reason < REASON_COUNT; reason++) {
        if (unjudged[reason]) {
            stats->undecided += total->unknown[reason];
            note_count(run, total->unknown[reason], unjudged[reason]);
        }
    }
    note_count(run, stats->misuse_tests, "tests dropped because they fail even in a serial order");
    note_count(run, deaths, "workers that died and were replaced");
}

static void collect_failures(struct run *run, const struct subject *subject)
{
    uint64_t too_large = 0;
    FOR_EACH (const struct finding, finding, run->findings) {
        FOR_EACH (const struct cluster, cluster, finding->clusters) {
            run->stats.failures += cluster->failures;
            run->stats.failing_tests += cluster->tests;
        }
    }
    for (struct failure_record *record = failures_begin(subject); record < failures_end(subject);
         record++) {
        if (record->stored || record_is_confirmed(record))
            continue;
        run->stats.unconfirmed++;
        too_large += result_has_reason(record->result, REASON_LIMIT);
        g_debug("not repeated%s: %s of %s %s", record->departed ? " (departed)" : "",
                kind_name(record->kind), record->test, record->message);
    }
    note_count(run, run->stats.unconfirmed - too_large,
               "failures left out because a fresh worker did not repeat them");
    note_count(run, too_large, "failures left out because a test or trace was too large to keep");
    if (failures_reached_limit(subject))
        list_add(run->notes, "there were more kinds of failure than one run keeps; fix some, or "
                             "narrow the run with --only");
}

void collect_coverage(struct run *run, struct subject *subject,
                      const struct search_settings *settings)
{
    g_autofree struct statistics *total = add_workers(subject);
    collect_functions(run,
                      &(struct searched){subject->api, subject->channel.output, total, settings});
    collect_lines(run, subject);
    collect_statistics(run, &subject->channel, total);
    collect_failures(run, subject);
}
