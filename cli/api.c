/* duet api */
#include "cli/options.h"
#include "report/report.h"

static enum status print_api(const struct api *api, const GPtrArray *details)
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
            detail->single_threaded && !function->exclusive_left && !function->exclusive_right;
        printf("%-*s  %s%s\n", width, function->name, text_printable(description),
               needs_rule ? "; seems to be for one thread only: see \"exclusive\"" : "");
        FOR_EACH (const char, limit, detail->limits)
            printf("%-*s  limit: %s\n", width, "", text_printable(limit));
        callable += function_callable(function);
    }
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
    return api ? print_api(api, details) : STATUS_BAD_INPUT;
}

const struct command api_command = {
    .name = "api",
    .operands = SUBJECT_OPERANDS,
    .summary = "Show how each function will be called, or why not.",
    .groups = GROUP_SUBJECT,
    .least = 0,
    .most = UINT_MAX,
    .run = describe,
};
