/* duet record */
#include "cli/options.h"
#include "model/strings.h"
#include "report/report.h"

#define DEFAULT_SEEDS "duet-seeds"

static void print_losses(const struct recorder_losses *losses)
{
    if (losses->dropped_calls)
        printf("note: left out %s on objects that no recorded call made\n",
               text_counted(losses->dropped_calls, "call"));
    if (losses->shortened_buffers)
        printf("note: cut %s to the limit of %d bytes\n",
               text_counted(losses->shortened_buffers, "argument"), MAX_BUFFER_LENGTH);
    if (losses->lost_strings)
        printf("note: recorded NULL for %s, past the limit of %d distinct strings or %d MiB\n",
               text_counted(losses->lost_strings, "argument"), MAX_STRINGS, STRING_POOL_SIZE >> 20);
    if (losses->merged_items)
        printf("note: a sequence can have %d items, so an earlier one stands for %s\n",
               MAX_TOKENS - 1, text_counted(losses->merged_items, "more pointer"));
    if (losses->split_tests)
        printf("note: cut %s at the limit of %d calls\n",
               text_counted(losses->split_tests, "sequence"), MAX_PREFIX - MAX_SLOTS);
}

/* The sources before the first header are the test program's. The other operands name the subject.
 */
static enum status record(const struct options *options, GError **error)
{
    g_autoptr(GPtrArray) sources = list_new(), rest = list_new();
    struct options narrowed = options_split_program(options, sources, rest);
    if (!sources->len) {
        refuse(error, "the test program comes first: duet record test.c lib.h lib.c");
        return STATUS_BAD_INPUT;
    }
    struct subject *subject = options_subject(&narrowed, error);
    if (!subject)
        return STATUS_BAD_INPUT;
    struct recording recording;
    bool saved = recording_make(subject, sources, options->seeds ? options->seeds : DEFAULT_SEEDS,
                                &recording, error);
    subject_close(subject);
    if (!saved && sources->len > 1)
        g_prefix_error(
            error, "the %u sources before the first header are the test program: ", sources->len);
    if (recording.program_failed)
        puts("note: the test program failed; its calls until then are recorded");
    print_losses(&recording.losses);
    if (saved)
        printf("Recorded %s in %s to %s\n", text_counted(recording.calls, "call"),
               text_counted(recording.sequences, "sequence"), text_printable(recording.path));
    return STATUS_CLEAN;
}

const struct command record_command = {
    .name = "record",
    .operands = "TEST.c... " SUBJECT_OPERANDS,
    .summary = "Save the calls of a sequential test program as seeds.",
    .groups = GROUP_SUBJECT | GROUP_OUT | GROUP_SEEDS,
    .least = 1,
    .most = UINT_MAX,
    .run = record,
};
