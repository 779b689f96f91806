/* duet init */
#include "base/file.h"
#include "cli/commands.h"
#include "cli/session.h"

#include <string.h>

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

static void write_exclusive(GString *out, const struct api *api, const GPtrArray *details)
{
    const char *separator = ",\n  // By their names or comments, these are for one thread at a "
                            "time.\n  \"exclusive\": [\n";
    unsigned count = 0;
    for (uint32_t i = 0; i < api->function_count && count < API_MAX_EXCLUSIONS; i++) {
        const char *name = api->functions[i].name;
        if (!((const struct detail *)details->pdata[i])->single_threaded ||
            api->functions[i].role != ROLE_OPERATION)
            continue;
        g_string_append_printf(out, "%s    [\"%s\", \"%s\"]", count++ ? ",\n" : separator, name,
                               name);
    }
    g_string_append(out, count ? "\n  ]" : "");
}

static char *starter(const struct config *config, const struct api *api, const GPtrArray *details,
                     const char *directory)
{
    GString *out = g_string_new(NULL);
    g_autoptr(cJSON) json = config_to_json(config);
    const cJSON *member;
    g_string_printf(out, "{\n  \"format\": %d", CONFIG_FORMAT);
    cJSON_DeleteItemFromObject(json, "format");
    cJSON_ArrayForEach (member, json)
        write_member(out, member, directory);
    write_exclusive(out, api, details);
    g_string_append_c(out, '\n');
    for (uint32_t i = 0; i < api->function_count; i++)
        if (!function_callable(&api->functions[i]))
            g_string_append_printf(out, "  // not called: %s %s\n", api->functions[i].name,
                                   api->functions[i].why_not);
    g_string_append(out, "}\n");
    return g_string_free(out, false);
}

enum status command_init(const struct options *options, GError **error)
{
    const char *path = options->config ? options->config : DEFAULT_CONFIG;
    struct options given = *options;
    given.config = NULL;
    if (g_file_test(path, G_FILE_TEST_EXISTS) || g_file_test(DEFAULT_CONFIG, G_FILE_TEST_EXISTS)) {
        refuse(error, "%s is already there. Edit it, or remove it first.",
               g_file_test(path, G_FILE_TEST_EXISTS) ? path : DEFAULT_CONFIG);
        return STATUS_BAD_INPUT;
    }
    struct config *config = options_config(&given, error);
    if (!config)
        return STATUS_BAD_INPUT;
    g_autoptr(GPtrArray) details = NULL;
    g_autofree struct api *api = session_read_api(config, &details, error);
    g_autofree char *absolute = g_canonicalize_filename(path, NULL),
                    *directory = g_path_get_dirname(absolute);
    g_autofree char *text = api ? starter(config, api, details, directory) : NULL;
    config_free(config);
    if (text && file_write(path, text, error))
        printf("Wrote %s. Next: duet run\n", path);
    return STATUS_CLEAN;
}
