/* duet explain */
#include "cli/print.h"
#include "fix/fix.h"

enum { END_LINES = 8 }; /* that are shown at each end of a long region */

static void print_region(const struct region *region, struct debuginfo *debuginfo)
{
    printf("\n  %s-%u in %s\n", text_printable(location_text(region->first)), region->last_line,
           text_printable(region->first.function));
    for (struct location at = region->first; at.line <= region->last_line; at.line++) {
        if (at.line == region->first.line + END_LINES &&
            at.line + 2 * END_LINES < region->last_line) {
            puts("    ... |");
            at.line = region->last_line - END_LINES + 1;
        }
        printf("  %5u | %s\n", at.line, text_printable(debuginfo_source(debuginfo, at)));
    }
    if (region->lock)
        printf("  The lock that guards these fields elsewhere is %s.\n",
               text_printable(region->lock));
}

static void print_regions(const struct advice *advice, struct debuginfo *debuginfo)
{
    const struct regions *regions = &advice->regions;
    bool is_stuck = advice->kind == KIND_HANG || advice->kind == KIND_DEADLOCK;
    if (!regions->list->len || (is_stuck && regions->removed != regions->schedules)) {
        puts("No atomic region removes this: it can fail with no preemption inside a call, or with "
             "one\nat a wait. Look at what is waited for, and at who signals it.");
        return;
    }
    if (advice->kind == KIND_DATA_RACE)
        puts("These lines need a lock in common with the other access, or atomic operations:");
    else if (regions->removed != regions->schedules)
        printf("The test fails in at least %u ways, and no atomic region removes all.\nIt fails in "
               "%u fewer if this runs as one step:\n",
               regions->schedules, regions->removed);
    else if (advice->enumeration == ENUMERATION_COMPLETE)
        printf("The test fails in %s, and in none if this runs as one step:\n",
               text_counted(regions->schedules, "way"));
    else
        printf("The test fails in at least %s; %s.\nIt fails in none of those if this runs as one "
               "step, but other ways may need more:\n",
               text_counted(regions->schedules, "way"),
               advice->enumeration == ENUMERATION_CAPPED
                   ? "that is the most that duet looks at"
                   : "duet could not judge all its schedules");
    for (unsigned i = 0; i < regions->list->len; i++)
        print_region(&g_array_index(regions->list, struct region, i), debuginfo);
}

/* A stale access needs no preemption, so an atomic region would not show the way. */
static void print_weak_memory(const struct finding *finding)
{
    FOR_EACH (const char, sentence, finding->explanation)
        puts(text_printable(sentence));
}

static void print_damage(const struct advice *advice)
{
    if (advice->repair == REPAIR_NO_STATE)
        puts("\nThe calls do not all return, so they leave no state to repair.");
    else if (advice->repair == REPAIR_NOT_FOUND)
        printf("\nThe state is damaged, and no change of up to %d fields repairs it.\n",
               MAX_PATCHES);
    else if (advice->kind == KIND_LEAK && !advice->damage->len)
        puts("\nApart from the leak, the state that is left is valid.");
    else if (!advice->damage->len)
        puts("\nThe state that is left is valid.");
    else
        puts("\nThe damage, by the fewest changes that make the state valid:");
    FOR_EACH (const char, sentence, advice->damage)
        printf("  %s\n", text_printable(sentence));
}

static enum status explain(const struct options *options, GError **error)
{
    struct stored_finding stored;
    struct advice *advice = stored_open(&stored, options->out, list_at(options->operands, 0), error)
                                ? explain_finding(&stored, options->search.workers, error)
                                : NULL;
    if (advice) {
        printf("finding %s  %s\n\n  %s\n\n", stored.finding->id,
               text_printable(text_title(stored.finding)), text_printable(advice->test));
        if (stored.finding->memory)
            print_weak_memory(stored.finding);
        else
            print_regions(advice, subject_debuginfo(stored.subject));
        print_damage(advice);
        explain_free(advice);
    } else if (!*error) {
        print_gone(stored.finding);
    }
    stored_close(&stored);
    return STATUS_CLEAN;
}

const struct command explain_command = {
    .name = "explain",
    .operands = "ID",
    .summary = "Show the region that must be atomic, and the damaged fields.",
    .groups = GROUP_OUT,
    .least = 1,
    .most = 1,
    .run = explain,
};
