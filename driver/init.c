#include "driver/init.h"

#include "base/file.h"
#include "driver/collect.h"
#include "report/report.h"

#include <string.h>

enum { SEARCH_SECONDS = 5, SEARCH_TESTS = 3000 };

/* The file is for the project's repository, so paths below its directory are relative. */
static void write_member(GString *out, const cJSON *member, const char *directory)
{
    g_autofree char *value = cJSON_Print(member);
    g_autoptr(cJSON) string = cJSON_CreateString(directory);
    g_autofree char *quoted = cJSON_PrintUnformatted(string);
    g_autofree char *bare = g_strndup(quoted + 1, strlen(quoted) - 2);
    g_autofree char *below = g_strconcat(bare, "/", NULL), *itself = g_strconcat(bare, "\"", NULL);
    g_autoptr(GString) text = g_string_new(value);
    if (strcmp(directory, "/") != 0) {
        g_string_replace(text, below, "", 0);
        g_string_replace(text, itself, ".\"", 0);
    }
    g_string_append_printf(out, ",\n  \"%s\": %s", member->string, text->str);
}

static void write_exclusive(GString *out, const struct api *api)
{
    const char *separator = ",\n  // By their names or comments, these are for one thread at a "
                            "time.\n  \"exclusive\": [\n";
    unsigned count = 0;
    for (uint32_t i = 0; i < api->function_count; i++) {
        const char *name = api->functions[i].name;
        if (!api->functions[i].one_thread || api->functions[i].role != ROLE_OPERATION)
            continue;
        if (count < API_MAX_EXCLUSIONS)
            g_string_append_printf(out, "%s    [\"%s\", \"%s\"]", count++ ? ",\n" : separator, name,
                                   name);
        else
            g_string_append_printf(out, "\n    // left out, past the limit of %d pairs: %s",
                                   API_MAX_EXCLUSIONS, name);
    }
    g_string_append(out, count ? "\n  ]" : "");
}

/* Each line ends in a comma, and stands before a member, so it is valid without its slashes. */
static void write_proposals(GString *out, const struct run *run)
{
    FOR_EACH (const struct finding, finding, run->findings) {
        FOR_EACH (const char, sentence, finding->explanation) {
            const char *offer = strstr(sentence, CONTRACT_OFFER);
            if (offer)
                g_string_append_printf(
                    out,
                    "  // A short search found: %s, in\n  //     %s\n  // %.*sadd:\n  // %s,\n\n",
                    text_title(finding), finding->test, (int)(offer - sentence), sentence,
                    offer + strlen(CONTRACT_OFFER));
        }
    }
}

/* A subject that cannot be searched yet still gets its file, with the reason. */
static void search_for_proposals(GString *out, const struct config *config,
                                 const struct init_settings *settings)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(cJSON) json = config_to_json(config);
    struct search_settings search = settings->search;
    search.seed = 1;
    search.seconds = SEARCH_SECONDS;
    search.tests = SEARCH_TESTS;
    struct subject *subject =
        subject_open(config_from_json(json, settings->path, &error), settings->out, &error);
    struct run *run = run_new();
    if (subject && search_subject(subject, &search, search_deadline(&search), &error)) {
        collect_findings(run, subject, NULL);
        write_proposals(out, run);
    } else {
        g_string_append_printf(out, "  // No search was run: %.*s\n",
                               (int)strcspn(error->message, "\r\n"), error->message);
    }
    run_free(run);
    subject_close(subject);
}

static char *starter(const struct config *config, const struct api *api,
                     const struct init_settings *settings, const char *directory)
{
    GString *out = g_string_new(NULL);
    g_autoptr(cJSON) json = config_to_json(config);
    const cJSON *member;
    g_string_append(out, "{\n");
    search_for_proposals(out, config, settings);
    g_string_append_printf(out, "  \"format\": %d", CONFIG_FORMAT);
    cJSON_DeleteItemFromObject(json, "format");
    cJSON_ArrayForEach (member, json)
        write_member(out, member, directory);
    write_exclusive(out, api);
    g_string_append_c(out, '\n');
    for (uint32_t i = 0; i < api->function_count; i++)
        if (!function_callable(&api->functions[i]))
            g_string_append_printf(out, "  // not called: %s %s\n", api->functions[i].name,
                                   api->functions[i].why_not);
    g_string_append(out, "}\n");
    return g_string_free(out, false);
}

bool init_write_config(const struct config *config, const struct init_settings *settings,
                       GError **error)
{
    const char *path = settings->path;
    g_autoptr(GPtrArray) details = NULL;
    g_autofree struct api *api = subject_read_api(config, &details, error);
    g_autofree char *absolute = g_canonicalize_filename(path, NULL),
                    *directory = g_path_get_dirname(absolute);
    g_autofree char *text = api ? starter(config, api, settings, directory) : NULL;
    return text && file_write(path, text, error);
}
