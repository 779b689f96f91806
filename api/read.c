#include "api/read.h"

#include "api/infer/contract.h"
#include "api/infer/locks.h"
#include "api/infer/nodes.h"
#include "api/infer/objects.h"
#include "api/infer/params.h"
#include "api/infer/reachability.h"
#include "api/infer/roles.h"
#include "api/infer/selection.h"
#include "api/infer/types.h"

static void describe_functions(struct reader *reader)
{
    FOR_EACH (const struct declaration, declaration, reader->chosen) {
        struct function *function = &reader->api->functions[reader->api->function_count++];
        *function = (struct function){.product_param = NO_PARAM,
                                      .helper = !declaration->selected,
                                      .lock = NO_FUNCTION,
                                      .unlock = NO_FUNCTION};
        if (g_strlcpy(function->name, declaration->name, sizeof function->name) >=
            sizeof function->name)
            function_exclude(function, "has a name of more than %d characters", NAME_SIZE - 1);
        if (clang_getCursorAvailability(declaration->cursor) == CXAvailability_NotAvailable)
            function_exclude(function, "is marked unavailable");
        reader->limits = declaration->limits;
        params_describe(reader, declaration, function);
    }
}

static void free_detail(void *data)
{
    struct detail *detail = data;
    for (unsigned i = 0; i < MAX_ARITY; i++)
        g_free(detail->types[i]);
    g_ptr_array_unref(detail->limits);
    g_free(detail);
}

static bool says_single_threaded(const struct declaration *declaration)
{
    g_autofree char *comment = take_string(clang_Cursor_getRawCommentText(declaration->cursor));
    bool produces = words_have(declaration->name, "push enqueue put send write produce");
    bool consumes = words_have(declaration->name, "pop dequeue get recv receive read consume");
    return (produces && words_have(declaration->name, "spsc spmc spnc sp")) ||
           (consumes && words_have(declaration->name, "spsc mpsc npsc sc")) ||
           g_regex_match_simple("(producer|consumer|writer|reader)[ -]only|(only|at most) (from "
                                "|by )?(one|a single) (thread|producer|consumer|writer)|"
                                "must not be called concurrently|not thread[ -]safe",
                                comment, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

static struct detail *detail_of(const struct declaration *declaration)
{
    struct detail *detail = g_new0(struct detail, 1);
    detail->limits = declaration ? g_ptr_array_ref(declaration->limits) : list_new();
    if (!declaration)
        return detail;
    detail->is_inline = clang_Cursor_isFunctionInlined(declaration->cursor);
    detail->returns_nothing =
        clang_getCanonicalType(clang_getCursorResultType(declaration->cursor)).kind == CXType_Void;
    detail->is_static = clang_getCursorLinkage(declaration->cursor) == CXLinkage_Internal;
    detail->single_threaded = says_single_threaded(declaration);
    for (unsigned i = 0; i < MIN(declaration->arity, MAX_ARITY); i++)
        detail->types[i] = take_string(clang_getTypeSpelling(declaration->types[i]));
    return detail;
}

static GPtrArray *run_stages(struct reader *reader, GError **error)
{
    if (!contract_check_names(reader, error) || !selection_choose(reader, error))
        return NULL;
    objects_survey(reader);
    describe_functions(reader);
    roles_assign(reader);
    nodes_provide(reader);
    locks_pair(reader);
    if (!contract_apply(reader, error))
        return NULL;
    reachability_resolve(reader);
    selection_drop_idle_helpers(reader);
    if (reader->full_table) {
        refuse(error, "the API has more than the limit of %s. Name fewer headers.",
               reader->full_table);
        return NULL;
    }
    GPtrArray *details = g_ptr_array_new_with_free_func(free_detail);
    for (unsigned i = 0; i < reader->chosen->len; i++)
        g_ptr_array_add(details, detail_of(reader->chosen->pdata[i]));
    return details;
}

GPtrArray *api_read(const struct config *config, struct header_set *headers, struct api *api,
                    GError **error)
{
    struct parsed_headers *parsed = headers_parse(headers, error);
    if (!parsed)
        return NULL;
    g_autoptr(GPtrArray) chosen = g_ptr_array_new();
    g_autoptr(GHashTable) usages = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, usage_free);
    g_autoptr(GHashTable) known_types =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, known_type_free);
    struct reader reader = {.config = config,
                            .headers = parsed,
                            .api = api,
                            .chosen = chosen,
                            .usages = usages,
                            .known_types = known_types};
    GPtrArray *details = run_stages(&reader, error);
    g_clear_pointer(&reader.macros, g_ptr_array_unref);
    headers_free(parsed);
    return details;
}
