/* duet api */
#include "cli/options.h"
#include "report/report.h"

static void print_type_evidence(const GPtrArray *details)
{
    g_autoptr(GHashTable) printed = g_hash_table_new(g_str_hash, g_str_equal);
    FOR_EACH (const struct detail, detail, details)
        FOR_EACH (char, fact, detail->type_evidence)
            if (g_hash_table_add(printed, fact))
                printf("%s    %s\n", g_hash_table_size(printed) == 1 ? "\ntypes\n" : "",
                       text_printable(fact));
}

static enum status print_api(const struct api *api, const GPtrArray *details, bool why)
{
    int width = 0;
    unsigned callable = 0;
    for (uint32_t i = 0; i < api->function_count; i++)
        width = MAX(width, (int)strlen(api->functions[i].name));
    for (uint32_t i = 0; i < api->function_count; i++) {
        const struct function *function = &api->functions[i];
        const struct detail *detail = details->pdata[i];
        g_autofree char *description = api_describe(api, i);
        bool needs_rule =
            function->one_thread && !function->exclusive_left && !function->exclusive_right;
        printf("%-*s  %s%s\n", width, function->name, text_printable(description),
               needs_rule ? "; seems to be for one thread only: see \"exclusive\"" : "");
        FOR_EACH (const char, limit, detail->limits)
            printf("%-*s  limit: %s\n", width, "", text_printable(limit));
        FOR_EACH (const char, fact, detail->evidence)
            if (why)
                printf("    %s\n", text_printable(fact));
        callable += function_callable(function);
    }
    if (why)
        print_type_evidence(details);
    printf("\n%u of %u functions can be called\n", callable, api->function_count);
    return callable ? STATUS_CLEAN : STATUS_GAPS;
}

static enum status describe(const struct options *options, GError **error)
{
    struct config *config = options_config(options, error);
    if (!config)
        return STATUS_BAD_INPUT;
    g_autoptr(GPtrArray) details = NULL;
    g_autofree struct api *api = subject_read_api(config, &details, error);
    config_free(config);
    return api ? print_api(api, details, options->shows_evidence) : STATUS_BAD_INPUT;
}

const struct command api_command = {
    .name = "api",
    .operands = SUBJECT_OPERANDS,
    .summary = "Show how each function will be called, or why not.",
    .groups = GROUP_SUBJECT | GROUP_API,
    .least = 0,
    .most = UINT_MAX,
    .run = describe,
};
