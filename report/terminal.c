#include "report/terminal.h"

#include "report/text.h"

#include <inttypes.h>
#include <string.h>

enum { SHOWN_PREFIX = 8, SHOWN_LINES = 12, SHOWN_SUBJECTS = 4, COLUMN_PADDING = 4 };
enum { WIDTH = 100, MARGIN = 2, HANGING_INDENT = 4 };

#define BOLD "\033[1m"
#define RED "\033[1;31m"
#define DIM "\033[2m"
#define PLAIN "\033[0m"

G_GNUC_PRINTF(3, 4) static void put(GString *out, const char *colour, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_string_append_printf(out, "%s%s%s", colour ? colour : "", text_printable(text),
                           colour ? PLAIN : "");
}

static const char *in(const struct style *style, const char *colour)
{
    return style->colour ? colour : NULL;
}

/* Appends the text as lines of at most WIDTH columns, broken at spaces. A line that is offered for
 * duet.json stays whole, so that it can be copied. */
static void put_wrapped(GString *out, int indent, const char *text)
{
    text = text_printable(text);
    const char *offer = strstr(text, CONTRACT_OFFER);
    for (int margin = indent; *text; margin = indent + HANGING_INDENT) {
        const char *end = text + strlen(text);
        if (g_utf8_strlen(text, -1) > WIDTH - margin && text != offer) {
            const char *limit = g_utf8_offset_to_pointer(text, WIDTH - margin);
            end = offer && offer <= limit ? offer - 1 : limit;
            while (end > text && *end != ' ')
                end--;
            end = end > text ? end : limit;
        }
        g_string_append_printf(out, "%*s%.*s\n", margin, "", (int)(end - text), text);
        text = end + (*end == ' ');
    }
}

static void put_sequential(GString *out, const struct finding *finding, bool observers,
                           const struct style *style)
{
    g_autoptr(GPtrArray) calls = g_ptr_array_new();
    FOR_EACH (struct shown_call, call, finding->calls)
        if (!call->thread && call->observer == observers)
            g_ptr_array_add(calls, call);
    for (unsigned i = 0; i < calls->len; i++) {
        if (style->full || calls->len <= SHOWN_PREFIX + 1 || i < SHOWN_PREFIX / 2 ||
            calls->len - i <= SHOWN_PREFIX / 2)
            put_wrapped(out, MARGIN, text_call(calls->pdata[i]));
        else if (i == SHOWN_PREFIX / 2)
            put(out, in(style, DIM), "  ... %u more calls\n", calls->len - SHOWN_PREFIX);
    }
}

static void put_threads_in_turn(GString *out, const struct finding *finding,
                                const struct style *style)
{
    unsigned thread = 0;
    FOR_EACH (const struct shown_call, call, finding->calls) {
        if (call->thread && call->thread != thread)
            put(out, in(style, DIM), "  thread %u\n", thread = call->thread);
        if (call->thread)
            put_wrapped(out, 2 * MARGIN, text_call(call));
    }
}

static void put_threads(GString *out, const struct finding *finding, const struct style *style)
{
    const char *cells[MAX_TEST_THREADS][MAX_THREAD_CALLS + 1] = {{NULL}};
    int widths[MAX_TEST_THREADS] = {0};
    unsigned heights[MAX_TEST_THREADS] = {0}, columns = 0, rows = 0;
    FOR_EACH (const struct shown_call, call, finding->calls) {
        unsigned column = call->thread - 1;
        if (column >= MAX_TEST_THREADS || heights[column] == MAX_THREAD_CALLS)
            continue;
        cells[column][0] = intern_printf("thread %u", call->thread);
        cells[column][++heights[column]] = text_call(call);
        widths[column] =
            MAX(widths[column],
                (int)MAX(strlen(text_call(call)), strlen(cells[column][0])) + COLUMN_PADDING);
        columns = MAX(columns, column + 1);
        rows = MAX(rows, heights[column]);
    }
    int width = MARGIN - COLUMN_PADDING;
    for (unsigned column = 0; column < columns; column++)
        width += widths[column];
    if (width > WIDTH) {
        put_threads_in_turn(out, finding, style);
        return;
    }
    for (unsigned row = 0; rows && row <= rows; row++) {
        g_autoptr(GString) line = g_string_new("  ");
        for (unsigned column = 0; column < columns; column++)
            g_string_append_printf(line, "%-*s", widths[column],
                                   cells[column][row] ? cells[column][row] : "");
        put(out, row ? NULL : in(style, DIM), "%s", g_strchomp(line->str));
        g_string_append_c(out, '\n');
    }
}

static void put_steps(GString *out, const struct finding *finding, const struct style *style)
{
    int thread_width = 0, place_width = 0, function_width = 0;
    FOR_EACH (const struct shown_step, step, finding->steps) {
        thread_width = MAX(thread_width, (int)strlen(step->thread));
        place_width = MAX(place_width, (int)strlen(location_text(step->location)));
        function_width = MAX(function_width, (int)strlen(step->location.function));
    }
    FOR_EACH (const struct shown_step, step, finding->steps) {
        const char *head =
            intern_printf("%-*s  %-*s  %-*s  ", thread_width, step->thread, place_width,
                          location_text(step->location), function_width, step->location.function);
        if (MARGIN + strlen(head) + strlen(step->action) <= WIDTH) {
            put(out, NULL, "  %s%s\n", head, step->action);
        } else {
            put_wrapped(out, MARGIN,
                        intern_printf("%-*s  %s  %s", thread_width, step->thread,
                                      location_text(step->location), step->location.function));
            put_wrapped(out, MARGIN + thread_width + HANGING_INDENT, step->action);
        }
        if (style->full && *step->source)
            put(out, in(style, DIM), "  %*s  | %.*s\n", thread_width, "",
                MAX(WIDTH - 3 * MARGIN - thread_width, 0), step->source);
    }
    const char *lead = "at";
    FOR_EACH (const struct location, frame, finding->stack) {
        put_wrapped(out, 2 * MARGIN + thread_width,
                    intern_printf("%s %s (%s)", lead, frame->function, location_text(*frame)));
        lead = "called by";
    }
    if (finding->steps->len || finding->stack->len)
        g_string_append_c(out, '\n');
}

static void put_details(GString *out, const struct finding *finding)
{
    put(out, NULL, "  cause: %s:%u in %s%s%s\n", finding->location.file, finding->location.line,
        finding->location.function, *finding->field ? ", at " : "", finding->field);
    FOR_EACH (const struct cluster, cluster, finding->clusters) {
        g_autofree char *functions = list_join(cluster->functions, ", ");
        put(out, NULL, "  cluster: %s of %s; %s\n", kind_name(cluster->kind), functions,
            text_counted(cluster->failures, "failure"));
    }
    put(out, NULL, "  test: %s\n\n", finding->test);
}

void report_finding(GString *out, const struct finding *finding, const struct style *style)
{
    put(out, in(style, BOLD), "finding %s  ", finding->id);
    put(out, in(style, finding->verdict == VERDICT_EXPECTED ? BOLD : RED), "%s",
        text_title(finding));
    const char *counts = intern_printf("  (%s; %s, %s)", text_status(finding),
                                       text_counted(finding->clusters->len, "cluster"),
                                       text_counted(finding_failures(finding), "failure"));
    bool fits = strlen(intern_printf("finding %s  %s%s", finding->id, text_title(finding),
                                     counts)) <= WIDTH;
    put(out, NULL, "%s%s\n\n", fits ? "" : "\n", counts);
    put_sequential(out, finding, false, style);
    put_threads(out, finding, style);
    put_sequential(out, finding, true, style);
    if (finding->calls->len)
        g_string_append_c(out, '\n');
    FOR_EACH (const char, sentence, finding->explanation)
        put_wrapped(out, MARGIN, sentence);
    put_wrapped(out, MARGIN, text_verdict(finding));
    g_string_append_c(out, '\n');
    put_steps(out, finding, style);
    if (style->full)
        put_details(out, finding);
    if (!style->unstored)
        put(out, NULL, "  duet replay %s%s\n\n", finding->id, text_out_option(style->out));
}

void report_list(GString *out, const struct run *run, const struct style *style)
{
    const GPtrArray *lists[] = {run->findings, run->unchecked, run->fixed};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        FOR_EACH (const struct finding, finding, lists[i]) {
            put(out, in(style, BOLD), "%s", finding->id);
            put(out, NULL, "  %-11s  %s  %s\n",
                lists[i] == run->fixed       ? "fixed"
                : lists[i] == run->unchecked ? "unchecked"
                                             : text_status(finding),
                text_title(finding), location_text(finding->location));
        }
    }
}

/* Returns an array of gaps for each kind and reason. */
static GPtrArray *group_gaps(const GPtrArray *gaps)
{
    GPtrArray *groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) by_cause = g_hash_table_new(NULL, NULL);
    FOR_EACH (struct gap, gap, gaps) {
        const char *key = intern_printf("%u %s", gap->kind, gap->reason);
        GPtrArray *group = g_hash_table_lookup(by_cause, key);
        if (!group) {
            group = g_ptr_array_new();
            g_hash_table_insert(by_cause, (void *)key, group);
            g_ptr_array_add(groups, group);
        }
        g_ptr_array_add(group, gap);
    }
    return groups;
}

/* Returns how many of the subjects it has named. */
static unsigned put_group(GString *out, const GPtrArray *group, bool all)
{
    const struct gap *first = group->pdata[0];
    unsigned shown = all || group->len <= SHOWN_SUBJECTS + 1 ? group->len : SHOWN_SUBJECTS;
    put(out, NULL, "gap (%s): ", gap_kind_name(first->kind));
    for (unsigned i = 0; i < shown; i++)
        put(out, NULL, "%s%s", i ? ", " : "", ((const struct gap *)group->pdata[i])->subject);
    if (shown < group->len)
        put(out, NULL, " and %u more", group->len - shown);
    put(out, NULL, "%s %s\n", group->len > 1 ? ": each" : "", first->reason);
    return shown;
}

void report_gaps(GString *out, const struct run *run, bool all)
{
    g_autoptr(GPtrArray) groups = group_gaps(run->gaps);
    g_autoptr(GHashTable) advised = g_hash_table_new(NULL, NULL);
    const char *line = gaps_accepting_line(run->gaps);
    unsigned named = 0;
    for (unsigned i = 0; i < groups->len && (all || i < SHOWN_LINES); i++) {
        const GPtrArray *group = groups->pdata[i];
        const char *advice = gap_advice(group->pdata[0]);
        named += put_group(out, group, all);
        if (*advice && g_hash_table_add(advised, (void *)advice))
            put(out, NULL, "  %s\n", advice);
    }
    if (named < run->gaps->len)
        put(out, NULL, "`duet list` shows all %u gaps%s.\n", run->gaps->len,
            line ? ", and the line of duet.json that accepts them" : "");
    else if (line)
        put(out, NULL, "To accept %s, add to duet.json: %s\n", named > 1 ? "these gaps" : "the gap",
            line);
}

static bool has_gap(const struct run *run, const char *function)
{
    return gaps_find(run->gaps, GAP_NOT_RACED, function) ||
           gaps_find(run->gaps, GAP_UNMODELLED, function) ||
           gaps_find(run->accepted_gaps, GAP_NOT_RACED, function) ||
           gaps_find(run->deferred_gaps, GAP_NOT_RACED, function);
}

/* These are no gaps, mostly because the functions need not race. */
static void put_untested(GString *out, const struct run *run)
{
    unsigned shown = 0, left = 0;
    FOR_EACH (const struct function_result, function, run->functions) {
        if ((function->tested && !function->note) || has_gap(run, function->name))
            continue;
        if (shown++ >= (run->gaps->len ? SHOWN_SUBJECTS : SHOWN_LINES))
            left++;
        else if (!function->tested)
            put(out, NULL, "not tested: %s %s\n", function->name,
                function->why_not ? function->why_not : "");
        else
            put(out, NULL, "partly tested: %s %s\n", function->name, function->note);
    }
    if (left)
        put(out, NULL, "report.json lists %s that duet tested in part or not at all\n",
            text_counted(left, "more function"));
}

static void put_coverage(GString *out, const struct run *run)
{
    const struct stats *stats = &run->stats;
    unsigned raced = 0, failed = pairs_count(run, PAIR_STATE_FAILED),
             complete = pairs_count(run, PAIR_STATE_COMPLETE),
             sampled = pairs_count(run, PAIR_STATE_SAMPLED);
    FOR_EACH (const struct function_result, function, run->functions)
        raced += function->raced;
    put(out, NULL, "raced %u of %s", raced, text_counted(run->functions->len, "function"));
    if (stats->lines)
        put(out, NULL, " and %" PRIu64 " of %s", stats->lines_raced,
            text_counted(stats->lines, "line"));
    put(out, NULL, " in %s and %s (%.1f CPU-seconds, seed %" PRIu64 ")\n",
        text_counted(stats->tests, "test"), text_counted(stats->executions, "execution"),
        stats->search_cpu_seconds, run->seed);
    put(out, NULL, "%s of functions: %u failed, %u explored in full, %u sampled\n",
        text_counted(failed + complete + sampled, "pair"), failed, complete, sampled);
}

static void put_program_coverage(GString *out, const struct run *run)
{
    const struct stats *stats = &run->stats;
    put(out, NULL, "ran %" PRIu64 " of %s in %s%s (%.1f CPU-seconds, seed %" PRIu64 ")\n",
        stats->lines_raced, text_counted(stats->lines, "line"),
        text_counted(stats->executions, "execution"),
        stats->complete_tests && !run->findings->len ? ", which explored the program in full" : "",
        stats->search_cpu_seconds, run->seed);
}

static void put_conclusion(GString *out, const struct run *run)
{
    unsigned clusters = 0, verdicts[VERDICT_COUNT] = {0};
    FOR_EACH (const struct finding, finding, run->findings) {
        clusters += finding->clusters->len;
        verdicts[finding->verdict]++;
    }
    if (run->findings->len)
        put(out, NULL, "%s, %s, %s: %u new, %u marked bug, %u expected",
            text_counted(run->stats.failures, "failure"), text_counted(clusters, "cluster"),
            text_counted(run->findings->len, "finding"), verdicts[VERDICT_NEW],
            verdicts[VERDICT_BUG], verdicts[VERDICT_EXPECTED]);
    else
        put(out, NULL, "no findings");
    if (run->accepted_gaps->len)
        put(out, NULL, "; %s", text_counted(run->accepted_gaps->len, "accepted gap"));
    if (run->deferred_gaps->len)
        put(out, NULL, "; `duet merge` decides on %s",
            text_counted(run->deferred_gaps->len, "possible gap"));
    if (run->gaps->len)
        put(out, NULL, "; %s%s", text_counted(run->gaps->len, "gap"),
            run_status(run) == STATUS_GAPS ? ", so this is no pass" : "");
    g_string_append_c(out, '\n');
}

static bool is_program(const struct run *run)
{
    return cJSON_HasObjectItem(run->config, "program");
}

void report_totals(GString *out, const struct run *run)
{
    (is_program(run) ? put_program_coverage : put_coverage)(out, run);
    put_conclusion(out, run);
}

void report_summary(GString *out, const struct run *run, bool all_gaps)
{
    if (!is_program(run))
        put_untested(out, run);
    FOR_EACH (const char, note, run->notes)
        put(out, NULL, "note: %s\n", note);
    report_gaps(out, run, all_gaps);
    report_totals(out, run);
}
