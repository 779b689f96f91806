/* Gives each input to the parsers of tests and schedules, and to the readers of stored files. A
 * report that loads is also written in every form. */
#include "api/api.h"
#include "cluster/cluster.h"
#include "compile/compile.h"
#include "model/schedule.h"
#include "model/test_parse.h"
#include "model/test_print.h"
#include "report/report.h"

#include <stdlib.h>

static struct api api;

static void read_api(void)
{
    struct config *config = config_new();
    config_add_file(config, SOURCE_DIR "/targets/atomicity/token-bucket/token_bucket.h", NULL);
    config_add_file(config, SOURCE_DIR "/targets/atomicity/byte-pipe/bytepipe.h", NULL);
    config_add_file(config, SOURCE_DIR "/targets/atomicity/ring-queue/ringq.h", NULL);
    struct recipe *recipe = recipe_make(config, NULL);
    g_ptr_array_unref(api_read(config, &recipe->headers, &api, NULL));
    recipe_free(recipe);
    config_free(config);
}

/* What parses must print as text that parses. */
static void parse_test(const char *text)
{
    static struct test test;
    static struct schedule schedule;
    char reason[MESSAGE_SIZE];
    schedule_parse(text, &schedule);
    if (!test_parse(&api, text, &test, reason))
        return;
    g_autofree char *printed = test_text(&api, &test);
    if (!test_parse(&api, printed, &test, reason))
        abort();
}

static void read_files(const char *path)
{
    g_autoptr(GError) report_error = NULL, verdicts_error = NULL, config_error = NULL;
    struct run *run = report_load(path, &report_error);
    struct config *config = config_new();
    cJSON_Delete(verdicts_load(path, &verdicts_error));
    config_load(config, path, &config_error);
    config_free(config);
    const struct invocation invocation = {"duet run", DEFAULT_OUT};
    if (run) {
        g_free(report_html(run, &invocation));
        g_free(report_sarif(run, &invocation));
        g_free(report_junit(run));
        g_free(report_tap(run));
    }
    run_free(run);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = g_strndup(size ? (const char *)data : "", size);
    if (!api.function_count)
        read_api();
    parse_test(text);
    if (*text == '{' &&
        g_file_set_contents_full("input.json", text, -1, G_FILE_SET_CONTENTS_NONE, 0666, NULL))
        read_files("input.json");
    remove("input.json");
    return 0;
}
