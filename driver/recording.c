#include "driver/recording.h"

#include "driver/saved.h"
#include "model/test_print.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

static bool run_program(const char *program, const char *log_path, bool *failed, GError **error)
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
    *failed = started && waitpid(pid, &status, 0) == pid && status;
    return started;
}

static bool save(const struct api *api, const char *log, struct recording *recording,
                 GError **error)
{
    g_autoptr(GPtrArray) tests = recorder_read(api, log, &recording->losses), texts = list_new();
    g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    FOR_EACH (const struct test, test, tests) {
        g_autofree char *text = test_text(api, test);
        if (g_hash_table_add(known, g_strdup(text))) {
            list_add(texts, text);
            recording->calls += test->prefix;
        }
    }
    recording->sequences = texts->len;
    if (recording->calls)
        return saved_write(recording->path, texts, error);
    g_set_error(error, DUET_ERROR, STATUS_GAPS, "the program made no call that duet can repeat");
    return false;
}

bool recording_make(const struct subject *subject, const GPtrArray *sources, const char *seeds,
                    struct recording *recording, GError **error)
{
    g_autofree char *name = g_path_get_basename(list_at(sources, 0));
    *recording = (struct recording){
        .path = intern_printf("%s/%.*s.txt", seeds, (int)(strlen(name) - strlen(".c")), name)};
    g_autofree char *wrappers = recorder_wrappers(subject->api, subject->details);
    g_autofree char *program =
        build_program(subject->recipe, subject->directory, sources, wrappers, error);
    g_autofree char *log_path = g_build_filename(subject->directory, "calls", NULL), *log = NULL;
    return program && run_program(program, log_path, &recording->program_failed, error) &&
           g_file_get_contents(log_path, &log, NULL, error) &&
           save(subject->api, log, recording, error);
}
