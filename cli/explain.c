/* duet explain */
#include "cli/commands.h"
#include "cli/output.h"
#include "cli/stored.h"
#include "cli/workers.h"
#include "cluster/advice.h"
#include "report/text.h"

static void print_region(const struct region *region, struct debuginfo *debuginfo)
{
    printf("\n  %s-%u in %s\n", text_printable(text_place(region->first)), region->last_line,
           text_printable(region->first.function));
    for (struct location at = region->first; at.line <= region->last_line; at.line++)
        printf("  %5u | %s\n", at.line, text_printable(debuginfo_source(debuginfo, at)));
    if (region->lock)
        printf("  The lock that guards these fields elsewhere is %s.\n",
               text_printable(region->lock));
}

static void print_regions(const struct board *board, struct debuginfo *debuginfo)
{
    struct advice advice = advice_find_regions(board, debuginfo);
    bool complete = advice.schedules && advice.removed == advice.schedules;
    if (complete)
        printf("The test fails in %s, and in none if this runs as one step:\n",
               text_counted(advice.schedules, "way"));
    else
        puts("No atomic region removes this: it can fail with no preemption inside a call, or with "
             "one\nat a wait. Look at what is waited for, and at who signals it.");
    for (unsigned i = 0; complete && i < advice.regions->len; i++)
        print_region(&g_array_index(advice.regions, struct region, i), debuginfo);
    g_array_unref(advice.regions);
}

static void print_damage(const struct board *board, struct debuginfo *debuginfo)
{
    g_autoptr(GPtrArray) sentences = advice_tell_repair(board, debuginfo);
    if (board->repair.state == REPAIR_NO_STATE)
        puts("\nThe calls do not all return, so they leave no state to repair.");
    else if (board->repair.state == REPAIR_NOT_FOUND)
        printf("\nThe state is damaged, and no change of up to %d fields repairs it.\n",
               MAX_PATCHES);
    else if (!board->repair.count)
        puts("\nThe state that is left is valid.");
    else
        puts("\nThe damage, by the fewest changes that make the state valid:");
    FOR_EACH (const char, sentence, sentences)
        printf("  %s\n", text_printable(sentence));
}

static enum status explain(struct session *session, const struct finding *finding,
                           const struct options *options, GError **error)
{
    const struct board *board = session->board;
    if (!stored_replay(session, finding, false, error))
        return STATUS_BAD_INPUT;
    if (board->witnesses->state == WITNESS_GONE) {
        printf("finding %s no longer fails\n", finding->id);
        return STATUS_CLEAN;
    }
    if (!workers_run(session, &(struct shift){.job = JOB_DISSECT, .workers = 1}, error) ||
        !workers_run(session, &(struct shift){.job = JOB_REPLAY, .workers = options->workers},
                     error))
        return STATUS_FAULT;
    printf("finding %s  %s\n\n  %s\n\n", finding->id, text_printable(text_title(finding)),
           text_printable(board->witnesses->test));
    print_regions(board, session->debuginfo);
    print_damage(board, session->debuginfo);
    return STATUS_CLEAN;
}

enum status command_explain(const struct options *options, GError **error)
{
    return stored_open(options, explain, error);
}
