/* duet: finds concurrency bugs in C libraries. */
#include "cli/options.h"
#include "report/report.h"

#include <locale.h>
#include <signal.h>
#include <string.h>

static const struct command *const commands[] = {
    &run_command,    &test_command,   &api_command,     &init_command,
    &list_command,   &show_command,   &replay_command,  &mark_command,
    &merge_command,  &bench_command,  &explain_command, &fix_command,
    &verify_command, &record_command, &reduce_command,  &mutate_command};

static void print_usage(FILE *out)
{
    fputs("Usage: duet COMMAND [OPTION...]\nFind concurrency bugs in a C library, with no test to "
          "write.\n\n",
          out);
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        fprintf(out, "  %-9s%s\n", commands[i]->name, commands[i]->summary);
    fputs("\nStart with: duet run lib.h lib.c\nFor a command's options: duet COMMAND --help\n",
          out);
}

static enum status dispatch(const struct command *command, int count, char **words)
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
        if (strcmp(name, commands[i]->name) == 0)
            return (int)dispatch(commands[i], count - 1, words + 1);
        list_add(names, commands[i]->name);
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
