/* Takes the headers through the stages of reader.h. */
#include "api/reader.h"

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
        params_describe(reader, declaration, function);
    }
}

static const struct param *first_unmade(const struct reader *reader,
                                        const struct function *function, const bool *made)
{
    const struct param *params = reader_params(reader, function);
    for (const struct param *param = params; param < params + function->params.count; param++)
        if (param_needs_object(param) && !made[param->type.index])
            return param;
    return NULL;
}

static void find_made(const struct reader *reader, bool *made)
{
    for (bool grew = true; grew;) {
        grew = false;
        FOR_EACH_FUNCTION (function, reader->api) {
            if (function->product.kind == TYPE_OBJECT && !made[function->product.index] &&
                function_callable(function) && !first_unmade(reader, function, made))
                grew = made[function->product.index] = true;
        }
    }
}

/* An object that nothing makes is passed as NULL, unless it is what the function is about. */
static void resolve_objects(const struct reader *reader)
{
    bool made[API_MAX_CLASSES] = {false}, offered[API_MAX_CLASSES] = {false};
    FOR_EACH_FUNCTION (function, reader->api)
        if (function->product.kind == TYPE_OBJECT && function_callable(function))
            offered[function->product.index] = true;
    FOR_EACH_FUNCTION (function, reader->api) {
        struct param *params = reader_params(reader, function);
        for (struct param *param = params; param < params + function->params.count; param++)
            if (param_needs_object(param) && !offered[param->type.index] && !param->consumes &&
                (param > params || function->role == ROLE_CONSTRUCTOR))
                param->type.kind = TYPE_VOID;
    }
    find_made(reader, made);
    FOR_EACH_FUNCTION (function, reader->api) {
        const struct param *unmade = first_unmade(reader, function, made);
        if (unmade)
            function_exclude(function,
                             "needs a %s, and no function that duet can call makes one; add a "
                             "static inline function that does",
                             reader->api->classes[unmade->type.index].name);
    }
}

static void free_detail(void *data)
{
    struct detail *detail = data;
    for (unsigned i = 0; i < MAX_ARITY; i++)
        g_free(detail->types[i]);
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
    if (!headers_parse(reader, error) || !contract_check_names(reader, error) ||
        !selection_choose(reader, error))
        return NULL;
    objects_survey(reader);
    describe_functions(reader);
    roles_assign(reader);
    nodes_provide(reader);
    locks_pair(reader);
    if (!contract_apply(reader, error))
        return NULL;
    resolve_objects(reader);
    selection_drop_idle_helpers(reader);
    if (reader->full) {
        refuse(error, "the API has more types than duet's tables hold. Name fewer headers.");
        return NULL;
    }
    GPtrArray *details = g_ptr_array_new_with_free_func(free_detail);
    for (unsigned i = 0; i < reader->chosen->len; i++)
        g_ptr_array_add(details, detail_of(reader->chosen->pdata[i]));
    return details;
}

GPtrArray *api_read(const struct config *config, struct recipe *recipe, struct api *api,
                    GError **error)
{
    g_autoptr(GPtrArray) declarations = g_ptr_array_new_with_free_func(declaration_free);
    g_autoptr(GPtrArray) chosen = g_ptr_array_new();
    g_autoptr(GHashTable) usages = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, usage_free);
    g_autoptr(GHashTable) shared = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    struct reader reader = {.config = config,
                            .recipe = recipe,
                            .api = api,
                            .declarations = declarations,
                            .chosen = chosen,
                            .usages = usages,
                            .shared = shared};
    GPtrArray *details = run_stages(&reader, error);
    if (reader.macros)
        g_array_unref(reader.macros);
    clang_disposeTranslationUnit(reader.unit);
    clang_disposeIndex(reader.index);
    return details;
}
