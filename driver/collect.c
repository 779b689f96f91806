#include "driver/collect.h"

#include "driver/excuses.h"
#include "driver/failures.h"
#include "driver/obstacles.h"
#include "driver/pool.h"
#include "driver/search_gaps.h"

#include <inttypes.h>

struct run *collect_start(const struct subject *subject, const struct search_settings *settings,
                          GError **error)
{
    struct run *run = run_new();
    run->seed = settings->seed;
    run->strategy = strategy_name(settings->strategy);
    run->shard = settings->shard;
    run->shards = settings->shards;
    run->compiler = g_intern_string(g_getenv("CC") ? g_getenv("CC") : "");
    run->config = config_to_json(subject->config);
    if (!gaps_check_config(run->config, error))
        g_clear_pointer(&run, run_free);
    return run;
}

static void find_declaration(struct finding *finding, struct subject *subject)
{
    const GPtrArray *called = ((const struct cluster *)finding->clusters->pdata[0])->functions;
    for (uint32_t i = 0; i < MIN(subject->api->function_count, subject->details->len); i++) {
        const char *name = g_intern_string(subject->api->functions[i].name);
        const struct detail *detail = subject->details->pdata[i];
        if (detail->file && (name == finding->location.function ||
                             (!finding->declaration.line && list_has(called, name))))
            finding->declaration = (struct location){
                debuginfo_shown_path(subject_debuginfo(subject), detail->file), name, detail->line};
    }
}

void collect_findings(struct run *run, struct subject *subject, struct finding **finding_of)
{
    g_autoptr(GPtrArray) failures = failures_confirmed(subject);
    g_autofree struct finding **by_failure = g_new0(struct finding *, failures->len + 1);
    const struct feedback *feedback = &subject->channel.output->feedback;
    const struct guarding guarding = {&feedback->guards, feedback->facts, subject->unguarded};
    findings_add(run, subject->api, failures, subject_debuginfo(subject), &guarding, by_failure);
    FOR_EACH (struct finding, finding, run->findings)
        find_declaration(finding, subject);
    struct finding **next = by_failure;
    for (struct failure_record *record = failures_begin(subject); record < failures_end(subject);
         record++)
        if (finding_of && record_is_confirmed(record))
            finding_of[record - failures_begin(subject)] = *next++;
}

static const char *why_not(const struct searched *searched, uint32_t index)
{
    const struct function *function = &searched->api->functions[index];
    return function_callable(function) ? obstacles_find(searched, index).reason
                                       : g_intern_string(function->why_not);
}

static const char *note_on(const struct searched *searched, uint32_t index)
{
    const struct function_statistics *counts = &searched->total.functions[index];
    if (searched->output->control.crashes[index] >= MAX_CRASHES)
        return "was left out after it wrecked several workers";
    if (counts->note[0])
        return g_intern_string(counts->note);
    bool always_fails = counts->calls && counts->misuses == counts->calls;
    bool news = always_fails || (!searched->settings->first && searched_must_race(searched, index));
    return !counts->raced && news ? obstacles_find(searched, index).reason : NULL;
}

static enum pair_state pair_state_of(uint8_t flags)
{
    return flags & (PAIR_FAILED | PAIR_FAILED_BY_FAULT | PAIR_RACY) ? PAIR_STATE_FAILED
           : flags & (PAIR_SAMPLED | PAIR_GLANCED)                  ? PAIR_STATE_SAMPLED
           : flags & PAIR_COMPLETE                                  ? PAIR_STATE_COMPLETE
                                                                    : PAIR_STATE_SKIPPED;
}

static void collect_functions(struct run *run, const struct searched *searched)
{
    const struct api *api = searched->api;
    g_autofree uint32_t *indices =
        g_new(uint32_t, api->function_count); /* of the run's functions */
    for (uint32_t i = 0; i < api->function_count; i++) {
        if (!function_is_declared(&api->functions[i]) || api->functions[i].built_in)
            continue;
        const struct function_statistics *counts = &searched->total.functions[i];
        uint64_t calls = searched_calls(searched, i);
        bool tested = calls || counts->raced;
        unsigned place = run->functions->len;
        indices[place] = i;
        *APPEND(run->functions, struct function_result) =
            (struct function_result){.name = g_intern_string(api->functions[i].name),
                                     .tested = tested,
                                     .raced = counts->raced,
                                     .why_not = tested ? NULL : why_not(searched, i),
                                     .note = tested ? note_on(searched, i) : NULL,
                                     .calls = calls,
                                     .points = counts->points};
        for (unsigned other = 0; other <= place; other++)
            pairs_raise(run, place, other,
                        pair_state_of(
                            searched->output->feedback.pairs[pair_index(api, i, indices[other])]));
    }
    pairs_mark_clusters(run);
}

static void collect_lines(struct run *run, struct subject *subject)
{
    const struct feedback *feedback = &subject->channel.output->feedback;
    struct code_list sequential = {feedback->blocks, MIN(feedback->block_count, MAX_BLOCKS)},
                     judged = {feedback->judged,
                               MIN(feedback->judged_count, G_N_ELEMENTS(feedback->judged))};
    lines_count(run, sequential, judged, subject->directory, subject_debuginfo(subject));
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

static void collect_statistics(struct run *run, const struct searched *searched)
{
    static const char *const unjudged[REASON_COUNT] = {
        [REASON_BUDGET] = "outcomes not judged because an execution outran its budget",
        [REASON_NO_SERIAL_ORDER] =
            "outcomes not judged because no serial order could be compared with them",
        [REASON_UNMODELLED] =
            "outcomes not judged because they met something that duet does not model",
        [REASON_LIMIT] = "outcomes not judged because they passed one of duet's limits",
        [REASON_NOT_REPEATED] = "outcomes not judged because the same calls did not repeat them",
    };
    struct stats *stats = &run->stats;
    const struct statistics *total = &searched->total;
    stats->tests = total->tests;
    stats->distinct_tests = MIN(hyperloglog_count(&total->distinct_tests), total->tests);
    stats->executions = total->executions;
    stats->complete_tests = total->complete;
    stats->misuse_tests = total->misused;
    stats->search_cpu_seconds = total->cpu_seconds;
    FOR_EACH (const struct finding, finding, run->findings) {
        FOR_EACH (const struct cluster, cluster, finding->clusters) {
            stats->failures += cluster->failures;
            stats->failing_tests += cluster->tests;
        }
    }
    excuses_add(run, total->excused);
    for (unsigned reason = 0; reason < REASON_COUNT; reason++) {
        if (unjudged[reason]) {
            stats->undecided += total->unknown[reason];
            note_count(run, total->unknown[reason], unjudged[reason]);
        }
    }
    note_count(run, stats->misuse_tests, "tests dropped because they fail even in a serial order");
    note_count(run, searched->deaths, "workers that died and were replaced");
}

void collect_coverage(struct run *run, struct subject *subject,
                      const struct search_settings *settings)
{
    g_autofree struct searched *searched = searched_new(subject, settings);
    run->interrupted = pool_interrupted();
    collect_functions(run, searched);
    collect_lines(run, subject);
    collect_statistics(run, searched);
    search_gaps_add(run, searched, subject_debuginfo(subject));
    gaps_settle(run);
}
