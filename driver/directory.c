#include "driver/directory.h"

#include "base/file.h"
#include "report/report.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

char *directory_report_path(const char *out)
{
    return g_build_filename(out, "report.json", NULL);
}

/* The directory has a name of its own, so that `--out .` does not touch a project's `build`. */
char *directory_build_path(const char *out)
{
    g_autofree char *relative = g_build_filename(out, ".duet-build", NULL);
    return g_canonicalize_filename(relative, NULL);
}

int directory_lock(const char *out, GError **error)
{
    g_autofree char *directory = directory_build_path(out);
    int lock = -1;
    if (g_mkdir_with_parents(directory, 0777) != 0 || access(out, W_OK) != 0 ||
        (lock = open(directory, O_RDONLY | O_CLOEXEC)) < 0)
        refuse(error, "cannot write to %s: %s", out, g_strerror(errno));
    else if (flock(lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        refuse(error, "another duet is using %s. Wait for it, or give this one its own --out.",
               out);
    else
        return lock;
    close(lock);
    return -1;
}

struct run *directory_load(const char *out, GError **error)
{
    g_autofree char *path = directory_report_path(out);
    if (!g_file_test(path, G_FILE_TEST_EXISTS)) {
        refuse(
            error,
            "there is no run in %s. Start one with `duet run`, or name its directory with --out.",
            out);
        return NULL;
    }
    struct run *run = report_load(path, error);
    g_autoptr(cJSON) verdicts = run ? verdicts_load(VERDICTS_FILE, error) : NULL;
    if (!verdicts) {
        run_free(run);
        return NULL;
    }
    verdicts_apply(verdicts, run);
    run_rank(run);
    return run;
}

enum report_form { REPORT_FORM_HTML, REPORT_FORM_JUNIT, REPORT_FORM_SARIF, REPORT_FORM_COUNT };

static const char *const form_files[REPORT_FORM_COUNT] = {"report.html", "junit.xml",
                                                          "report.sarif"};

/* Returns the command line of this process. */
static const char *own_command(void)
{
    g_autoptr(GString) command = g_string_new("duet");
    g_autofree char *words = NULL;
    size_t size = 0;
    g_file_get_contents("/proc/self/cmdline", &words, &size, NULL);
    for (size_t at = size ? strlen(words) + 1 : 0; at < size; at += strlen(words + at) + 1)
        g_string_append_printf(command, " %s", text_quoted(words + at));
    return g_intern_string(command->str);
}

bool directory_claim(const char *out, struct run **last, GError **error)
{
    g_autofree char *path = directory_report_path(out);
    *last = g_file_test(path, G_FILE_TEST_EXISTS) ? report_load(path, error) : NULL;
    for (size_t i = 0; i < REPORT_FORM_COUNT && !*last && !*error; i++)
        if (g_file_test(intern_printf("%s/%s", out, form_files[i]), G_FILE_TEST_EXISTS))
            refuse(error, "%s is there, but no report.json", form_files[i]);
    g_prefix_error(error,
                   "will not replace the report in %s. Remove it, or choose another --out: ", out);
    return !*error;
}

bool directory_write_reports(const char *out, const struct run *run, GError **error)
{
    g_autofree char *path = directory_report_path(out);
    g_autoptr(cJSON) json = report_to_json(run);
    const struct invocation invocation = {own_command(), out};
    bool written = json_write(path, json, error);
    for (size_t i = 0; i < REPORT_FORM_COUNT && written; i++) {
        g_autofree char *text = i == REPORT_FORM_HTML    ? report_html(run, &invocation)
                                : i == REPORT_FORM_JUNIT ? report_junit(run)
                                                         : report_sarif(run, &invocation);
        written = file_write(intern_printf("%s/%s", out, form_files[i]), text, error);
    }
    return written;
}

static const char *reproducer_path(const char *out, const struct finding *finding,
                                   enum reproducer_file file)
{
    return intern_printf("%s/reproducers/%s", out, reproducer_file_name(finding, file));
}

struct reproducer *directory_read_reproducer(const char *out, const struct finding *finding)
{
    struct reproducer *reproducer = g_new0(struct reproducer, 1);
    for (enum reproducer_file file = 0; file < REPRODUCER_FILES; file++)
        g_file_get_contents(reproducer_path(out, finding, file), &reproducer->sources[file], NULL,
                            NULL);
    if (!reproducer->sources[REPRODUCER_TEST])
        g_clear_pointer(&reproducer, reproducer_free);
    return reproducer;
}

bool directory_write_reproducer(const char *out, const struct finding *finding,
                                const struct reproducer *reproducer, GError **error)
{
    g_mkdir_with_parents(intern_printf("%s/reproducers", out), 0777);
    for (enum reproducer_file file = 0; file < REPRODUCER_FILES; file++)
        if (reproducer->sources[file] &&
            !file_write(reproducer_path(out, finding, file), reproducer->sources[file], error))
            return false;
    return true;
}
