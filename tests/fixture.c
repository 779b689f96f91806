#include "tests/fixture.h"

#include <glib/gstdio.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>

static char *directory, *printed;

static void remove_directory(void)
{
    if (directory)
        shell("cd / && chmod -R u+rwx \"$OLDPWD\" && rm -rf \"$OLDPWD\"");
    g_clear_pointer(&directory, g_free);
}

void fixture_begin(void)
{
    static bool started;
    if (!started) {
        const char *programs = g_getenv("DUET_DIR") ? g_getenv("DUET_DIR") : BUILD_DIR;
        g_setenv("PATH", intern_printf("%s:%s", programs, g_getenv("PATH")), true);
        g_setenv("SOURCE", SOURCE_DIR, true);
        g_unsetenv("CC");
        atexit(remove_directory);
    }
    started = true;
    remove_directory();
    directory = g_dir_make_tmp("duet test XXXXXX", NULL);
    CU_ASSERT_FATAL(directory && g_chdir(directory) == 0);
}

void fixture_restore_signals(void)
{
    static const int taken[] = {SIGCHLD, SIGINT, SIGTERM};
    sigset_t none;
    for (size_t i = 0; i < G_N_ELEMENTS(taken); i++)
        signal(taken[i], SIG_DFL);
    sigemptyset(&none);
    pthread_sigmask(SIG_SETMASK, &none, NULL);
}

void fixture_write(const char *path, const char *text)
{
    g_autofree char *parent = g_path_get_dirname(path);
    g_mkdir_with_parents(parent, 0777);
    CU_ASSERT_FATAL(g_file_set_contents(path, text, -1, NULL));
}

void fixture_copy(const char *folder)
{
    EXPECT_EXIT(0, "cp -R \"$SOURCE/%s/.\" . && chmod -R u+w .", folder);
}

void fixture_copy_target(const char *name)
{
    EXPECT_EXIT(0, "cp -R \"$SOURCE\"/targets/*/%s/. . && chmod -R u+w .", name);
}

int shell(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *command = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *script = g_strconcat("exec 2>&1\n", command, NULL);
    const char *words[] = {"sh", "-c", script, NULL};
    int status = -1;
    g_clear_pointer(&printed, g_free);
    g_spawn_sync(directory, (char **)words, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &printed, NULL,
                 &status, NULL);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

const char *output(void)
{
    return printed ? printed : "";
}

bool fixture_lists(const cJSON *object, const char *key, const char *text)
{
    const cJSON *item;
    cJSON_ArrayForEach (item, cJSON_GetObjectItem(object, key))
        if (g_str_equal(item->valuestring, text))
            return true;
    return false;
}

const char *fixture_brevity(const cJSON *answer)
{
    return fixture_lists(answer, "needs", "long-call") ? "--tests 2" : "";
}

const char *fixture_budget(const cJSON *answer)
{
    g_autoptr(cJSON) budgets = json_parse_file(SOURCE_DIR "/targets/budgets.json", NULL);
    const cJSON *budget, *chosen = cJSON_GetObjectItem(budgets, "default");
    cJSON_ArrayForEach (budget, budgets)
        if (g_str_equal(json_text(answer, "tier"), budget->string) ||
            fixture_lists(answer, "needs", budget->string))
            chosen = budget;
    return intern_printf("%s %s", cJSON_GetStringValue(chosen), fixture_brevity(answer));
}

cJSON *fixture_cases(void)
{
    cJSON *cases = cJSON_CreateObject();
    fixture_begin();
    EXPECT_EXIT(0, "cd \"$SOURCE/targets\" && LC_ALL=C ls */*/case.json");
    g_auto(GStrv) paths = g_strsplit(output(), "\n", 0);
    for (char **path = paths; *path && **path; path++) {
        g_auto(GStrv) parts = g_strsplit(*path, "/", 0);
        cJSON *answer = json_parse_file(intern_printf(SOURCE_DIR "/targets/%s", *path), NULL);
        if (EXPECT(answer, "%s is not JSON", *path))
            cJSON_AddItemToObject(cases, parts[1], answer);
    }
    return cases;
}

const cJSON *fixture_json(const char *path)
{
    static cJSON *json;
    cJSON_Delete(json);
    return json = json_parse_file(path, NULL);
}

const cJSON *fixture_findings(void)
{
    return cJSON_GetObjectItem(fixture_json("duet-out/report.json"), "findings");
}

const char *fixture_titles(void)
{
    g_autoptr(GPtrArray) titles = list_new();
    const cJSON *finding, *findings = fixture_findings();
    cJSON_ArrayForEach (finding, findings)
        list_add(titles,
                 intern_printf("%s in %s", json_text(finding, "kind"),
                               json_text(cJSON_GetObjectItem(finding, "location"), "function")));
    list_sort(titles);
    g_autofree char *text = list_join(titles, "; ");
    return g_intern_string(text);
}

const char *fixture_id(int finding)
{
    return g_intern_string(json_text(cJSON_GetArrayItem(fixture_findings(), finding), "id"));
}

int fixture_reproduce(const char *id, const char *compiler)
{
    g_autoptr(cJSON) report = json_parse_file("duet-out/report.json", NULL);
    CU_ASSERT(json_write("reproduce.json", cJSON_GetObjectItem(report, "config"), NULL));
    return shell("CC='%s' duet test duet-out/reproducers/test_%s.c --config reproduce.json "
                 "--out reproduced --seed 1 -j 1 --executions 300000",
                 compiler, id);
}

/* A reproducer may be built with ASan, and must not write to the log of the sanitized tests. */
int fixture_stress(const char *file, const char *id, const char *flags)
{
    return shell(
        "cp duet-out/reproducers/*_%1$s.c . && "
        "sed -n 's|^ \\*     \\(cc .*\\) &&|\\1 %2$s \\|\\| exit 9;|p' %3$s_%1$s.c >stress.sh && "
        "rm -f a.out && env -u ASAN_OPTIONS sh stress.sh",
        id, flags, file);
}

const cJSON *fixture_function(const char *name)
{
    const cJSON *function,
        *functions = cJSON_GetObjectItem(fixture_json("duet-out/report.json"), "functions");
    cJSON_ArrayForEach (function, functions)
        if (g_str_equal(json_text(function, "name"), name))
            return function;
    return NULL;
}
