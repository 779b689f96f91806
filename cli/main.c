/* duet: finds concurrency bugs in C libraries. */
#include "cli/commands.h"
#include "report/text.h"

#include <locale.h>
#include <signal.h>
#include <string.h>

#define SUBJECT_OPERANDS "[FILE.h... FILE.c...] [-- COMPILER FLAGS]"

static const struct command commands[] = {
    {"run", SUBJECT_OPERANDS, "Generate tests, explore their schedules, and report what fails.",
     GROUP_SUBJECT | GROUP_SEARCH | GROUP_RUN | GROUP_JOBS | GROUP_SEEDS | GROUP_SUITE | GROUP_OUT |
         GROUP_REPORT,
     0, UINT_MAX, command_run},
    {"api", SUBJECT_OPERANDS, "Show how each function will be called, or why not.", GROUP_SUBJECT,
     0, UINT_MAX, command_api},
    {"init", SUBJECT_OPERANDS, "Write a starter duet.json.", GROUP_SUBJECT, 0, UINT_MAX,
     command_init},
    {"list", "", "List the last run's findings.", GROUP_OUT, 0, 0, command_list},
    {"show", "ID", "Show one finding in full.", GROUP_OUT, 1, 1, command_show},
    {"replay", "ID", "Rebuild, and run a finding's test and schedule again.",
     GROUP_OUT | GROUP_REPLAY, 1, 1, command_replay},
    {"mark", "ID bug|expected", "Store a verdict in duet-verdicts.json.", GROUP_OUT | GROUP_MARK, 2,
     2, command_mark},
    {"merge", "DIR...", "Join the runs of several shards.", GROUP_OUT | GROUP_REPORT, 1, UINT_MAX,
     command_merge},
    {"bench", SUBJECT_OPERANDS, "Measure each strategy's time to each bug, over many seeds.",
     GROUP_SUBJECT | GROUP_SEARCH | GROUP_OUT | GROUP_BENCH, 0, UINT_MAX, command_bench},
    {"explain", "ID", "Show the region that must be atomic, and the damaged fields.", GROUP_OUT, 1,
     1, command_explain},
    {"verify", SUBJECT_OPERANDS, "Judge a patch against the code before it.",
     GROUP_SUBJECT | GROUP_SEARCH | GROUP_JOBS | GROUP_OUT | GROUP_VERIFY, 0, UINT_MAX,
     command_verify},
    {"record", "TEST.c... " SUBJECT_OPERANDS,
     "Save the calls of a sequential test program as seeds.",
     GROUP_SUBJECT | GROUP_OUT | GROUP_SEEDS, 1, UINT_MAX, command_record},
    {"reduce", SUBJECT_OPERANDS, "Pick a small regression suite.",
     GROUP_SUBJECT | GROUP_SEARCH | GROUP_OUT | GROUP_SUITE | GROUP_REDUCE, 0, UINT_MAX,
     command_reduce},
};

static void print_usage(FILE *out)
{
    fputs("Usage: duet COMMAND [OPTION...]\nFind concurrency bugs in a C library, with no test to "
          "write.\n\n",
          out);
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        fprintf(out, "  %-9s%s\n", commands[i].name, commands[i].summary);
    fputs("\nStart with: duet run lib.h lib.c\nFor a command's options: duet COMMAND --help\n",
          out);
}

static enum status run_command(const struct command *command, int count, char **words)
{
    g_autoptr(GError) error = NULL;
    struct options options;
    options_parse(&options, command, count, words);
    enum status status = command->run(&options, &error);
    options_clear(&options);
    if (!error && (fflush(stdout) != 0 || ferror(stdout)))
        refuse(&error, "cannot write to standard output");
    if (!error)
        return status;
    fprintf(stderr, "duet: %s\n", text_printable(error->message));
    return error->domain == DUET_ERROR ? (enum status)error->code : STATUS_BAD_INPUT;
}

int main(int count, char **words)
{
    g_autoptr(GPtrArray) names = list_new();
    const char *name = count > 1 ? words[1] : "";
    setlocale(LC_CTYPE, "");
    signal(SIGCHLD, SIG_DFL); /* a parent that ignores it would leave no child to wait for */
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        if (strcmp(name, commands[i].name) == 0)
            return (int)run_command(&commands[i], count - 1, words + 1);
        list_add(names, commands[i].name);
    }
    if (strcmp(name, "--version") == 0)
        return puts("duet " PACKAGE_VERSION) < 0;
    if (strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0 || strcmp(name, "help") == 0) {
        print_usage(stdout);
        return STATUS_CLEAN;
    }
    g_autofree char *suggestion = suggest(name, names);
    if (*name)
        fprintf(stderr, "duet: no command is called '%s'.%s\n", name, suggestion);
    print_usage(stderr);
    return STATUS_BAD_INPUT;
}
