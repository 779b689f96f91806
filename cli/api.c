/* duet api */
#include "cli/commands.h"
#include "cli/session.h"
#include "report/text.h"

#include <string.h>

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
        bool hint =
            detail->single_threaded && !function->exclusive_left && !function->exclusive_right;
        printf("%-*s  %s%s\n", width, function->name, text_printable(description),
               hint ? "; seems to be for one thread only: see \"exclusive\"" : "");
        callable += function_callable(function);
    }
    printf("\n%u of %u functions can be called\n", callable, api->function_count);
    return callable ? STATUS_CLEAN : STATUS_NOTHING_TESTED;
}

enum status command_api(const struct options *options, GError **error)
{
    struct config *config = options_config(options, error);
    if (!config)
        return STATUS_BAD_INPUT;
    g_autoptr(GPtrArray) details = NULL;
    g_autofree struct api *api = session_read_api(config, &details, error);
    config_free(config);
    return api ? print_api(api, details) : STATUS_BAD_INPUT;
}
