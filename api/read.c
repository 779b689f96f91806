#include "api/read.h"

#include "api/infer/attributes.h"
#include "api/infer/bases.h"
#include "api/infer/callers.h"
#include "api/infer/comments.h"
#include "api/infer/contract.h"
#include "api/infer/corrections.h"
#include "api/infer/descriptors.h"
#include "api/infer/enablers.h"
#include "api/infer/fields.h"
#include "api/infer/locks.h"
#include "api/infer/nodes.h"
#include "api/infer/objects.h"
#include "api/infer/ownership.h"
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
                                      .built_in = declaration->built_in,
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
    g_ptr_array_unref(detail->evidence);
    g_ptr_array_unref(detail->type_evidence);
    g_free(detail);
}

static void explain_type(const struct reader *reader, CXType type, GPtrArray *lines)
{
    const struct usage *usage = objects_usage_of(reader, type);
    if (usage)
        evidence_explain(usage->topic, usage->name, lines);
}

static void explain(const struct reader *reader, const struct declaration *declaration,
                    struct detail *detail)
{
    evidence_explain(reader_topic(reader, declaration, AT_FUNCTION), declaration->name,
                     detail->evidence);
    evidence_explain(reader_topic(reader, declaration, AT_RESULT),
                     intern_printf("%s.return", declaration->name), detail->evidence);
    explain_type(reader, declaration->result, detail->type_evidence);
    for (unsigned i = 0; i < MIN(declaration->arity, MAX_ARITY); i++) {
        g_autofree char *label =
            *declaration->names[i]
                ? g_strdup_printf("%s.%s", declaration->name, declaration->names[i])
                : g_strdup_printf("%s.%u", declaration->name, i);
        evidence_explain(reader_topic(reader, declaration, (int)i), label, detail->evidence);
        explain_type(reader, declaration->types[i], detail->type_evidence);
    }
}

static struct detail *detail_of(const struct reader *reader, const struct declaration *declaration)
{
    struct detail *detail = g_new0(struct detail, 1);
    detail->limits = declaration ? g_ptr_array_ref(declaration->limits) : list_new();
    detail->evidence = list_new();
    detail->type_evidence = list_new();
    if (!declaration)
        return detail;
    CXFile file;
    clang_getExpansionLocation(clang_getCursorLocation(declaration->cursor), &file, &detail->line,
                               NULL, NULL);
    g_autofree char *path = file ? take_string(clang_getFileName(file)) : NULL;
    detail->file = g_intern_string(path);
    detail->is_inline = clang_Cursor_isFunctionInlined(declaration->cursor);
    detail->returns_nothing =
        clang_getCanonicalType(clang_getCursorResultType(declaration->cursor)).kind == CXType_Void;
    g_autofree char *result =
        take_string(clang_getTypeSpelling(clang_getCursorResultType(declaration->cursor)));
    detail->result = g_intern_string(result);
    detail->is_static = clang_getCursorLinkage(declaration->cursor) == CXLinkage_Internal;
    explain(reader, declaration, detail);
    for (unsigned i = 0; i < MIN(declaration->arity, MAX_ARITY); i++)
        detail->types[i] = take_string(clang_getTypeSpelling(declaration->types[i]));
    return detail;
}

static GPtrArray *run_stages(struct reader *reader, GError **error)
{
    if (!contract_check_names(reader, error) || !selection_choose(reader, error) ||
        !corrections_read_functions(reader, error))
        return NULL;
    descriptors_choose_makers(reader);
    FOR_EACH (const struct declaration, declaration, reader->chosen)
        attributes_read(reader, declaration);
    comments_read(reader);
    callers_read(reader);
    objects_survey(reader);
    if (!corrections_read_types(reader, error))
        return NULL;
    describe_functions(reader);
    roles_assign(reader);
    ownership_assign(reader);
    enablers_find(reader);
    bases_assign(reader);
    nodes_provide(reader);
    locks_pair(reader);
    if (!contract_apply(reader, error) || !corrections_check(reader, error))
        return NULL;
    reachability_resolve(reader);
    reader_add_constant(reader, "NULL", 0, &reader->api->null_expression);
    selection_drop_idle_helpers(reader);
    enablers_require(reader);
    fields_provide(reader);
    if (reader->full_table) {
        refuse(error, "the API has more than the limit of %s. Name fewer headers.",
               reader->full_table);
        return NULL;
    }
    GPtrArray *details = g_ptr_array_new_with_free_func(free_detail);
    for (unsigned i = 0; i < reader->chosen->len; i++)
        g_ptr_array_add(details, detail_of(reader, reader->chosen->pdata[i]));
    return details;
}

static GPtrArray *describe_program(struct api *api)
{
    GPtrArray *details = g_ptr_array_new_with_free_func(free_detail);
    api->is_program = true;
    api->functions[api->function_count++] = (struct function){
        .name = "main", .product_param = NO_PARAM, .lock = NO_FUNCTION, .unlock = NO_FUNCTION};
    g_ptr_array_add(details, detail_of(NULL, NULL));
    return details;
}

GPtrArray *api_read(const struct config *config, struct header_set *headers, struct api *api,
                    GError **error)
{
    if (config->program->len)
        return describe_program(api);
    struct parsed_headers *parsed = headers_parse(headers, error);
    if (!parsed)
        return NULL;
    g_autoptr(GPtrArray) chosen = g_ptr_array_new();
    g_autoptr(GHashTable) usages = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, usage_free);
    g_autoptr(GHashTable) known_types =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, known_type_free);
    g_autoptr(GHashTable) evidence = evidence_new();
    struct reader reader = {.config = config,
                            .headers = parsed,
                            .api = api,
                            .chosen = chosen,
                            .usages = usages,
                            .evidence = evidence,
                            .known_types = known_types};
    GPtrArray *details = run_stages(&reader, error);
    g_clear_pointer(&reader.macros, g_ptr_array_unref);
    g_clear_pointer(&reader.families, g_ptr_array_unref);
    g_clear_pointer(&reader.callers, g_hash_table_unref);
    headers_free(parsed);
    return details;
}
