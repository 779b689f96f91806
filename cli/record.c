/* duet record. The test program is the maintainer's own, so it runs as it is, with no sandbox. */
#include "api/build.h"
#include "api/recorder.h"
#include "cli/commands.h"
#include "cli/saved.h"
#include "report/text.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#define DEFAULT_SEEDS "duet-seeds"

static bool run_program(const char *program, const char *log_path, GError **error)
{
    int log = open(log_path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666),
        target = RECORDER_DESCRIPTOR, status;
    GPid pid;
    if (log < 0)
        return refuse(error, "cannot write %s: %s", log_path, g_strerror(errno));
    bool started = g_spawn_async_with_pipes_and_fds(
        NULL, (const char *[]){program, NULL}, NULL,
        G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDOUT_TO_DEV_NULL, NULL, NULL, -1, -1, -1, &log,
        &target, 1, &pid, NULL, NULL, NULL, error);
    close(log);
    if (started && waitpid(pid, &status, 0) == pid && status)
        puts("note: the test program failed; its calls until then are recorded");
    return started;
}

static enum status save(const struct api *api, const char *log, const char *path, GError **error)
{
    unsigned dropped = 0, calls = 0;
    g_autoptr(GPtrArray) tests = recorder_read(api, log, &dropped), texts = list_new();
    g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    FOR_EACH (const struct test, test, tests) {
        g_autofree char *text = test_text(api, test);
        if (g_hash_table_add(known, g_strdup(text))) {
            list_add(texts, text);
            calls += test->prefix;
        }
    }
    if (dropped)
        printf("note: left out %s on objects that no recorded call made\n",
               text_counted(dropped, "call"));
    if (!calls) {
        g_set_error(error, DUET_ERROR, STATUS_NOTHING_TESTED,
                    "the program made no call that duet can repeat");
        return STATUS_NOTHING_TESTED;
    }
    if (saved_write(path, texts, error))
        printf("Recorded %s in %s to %s\n", text_counted(calls, "call"),
               text_counted(texts->len, "sequence"), text_printable(path));
    return STATUS_CLEAN;
}

static enum status record(const struct session *session, const GPtrArray *programs,
                          const struct options *options, GError **error)
{
    const struct api *api = &session->board->api;
    g_autofree char *wrappers = recorder_wrappers(api, session->details);
    g_autofree char *program =
        build_program(session->recipe, session->directory, programs, wrappers, error);
    g_autofree char *log_path = g_build_filename(session->directory, "calls", NULL), *log = NULL;
    g_autofree char *name = g_path_get_basename(list_at(programs, 0));
    if (!program || !run_program(program, log_path, error) ||
        !g_file_get_contents(log_path, &log, NULL, error))
        return STATUS_BAD_INPUT;
    return save(api, log,
                intern_printf("%s/%.*s.txt", options->seeds ? options->seeds : DEFAULT_SEEDS,
                              (int)strlen(name) - 2, name),
                error);
}

/* The sources before the first header are the test program's. The rest name the subject. */
enum status command_record(const struct options *options, GError **error)
{
    enum status status = STATUS_BAD_INPUT;
    g_autoptr(GPtrArray) programs = list_new(), subject = list_new();
    struct options narrowed = *options;
    struct session session;
    FOR_EACH (const char, file, options->operands)
        list_add(!subject->len && g_str_has_suffix(file, ".c") ? programs : subject, file);
    narrowed.operands = subject;
    if (!programs->len)
        refuse(error, "the test program comes first: duet record test.c lib.h lib.c");
    struct config *config = *error ? NULL : options_config(&narrowed, error);
    if (session_open(&session, config, options->out, error))
        status = record(&session, programs, options, error);
    session_close(&session);
    return status;
}
