#include "api/infer/contract.h"

#include "api/infer/objects.h"

#include <fnmatch.h>
#include <string.h>

static bool matches(const char *pattern, const char *name)
{
    return fnmatch(pattern, name, 0) == 0;
}

bool contract_names_place(const char *key, const struct declaration *declaration, int place)
{
    const char *dot = strrchr(key, '.');
    if (!dot || place == AT_FUNCTION)
        return !dot && place == AT_FUNCTION && matches(key, declaration->name);
    g_autofree char *function = g_strndup(key, (size_t)(dot - key));
    g_autofree char *number = g_strdup_printf("%d", place);
    if (!matches(function, declaration->name) || !dot[1])
        return false;
    return place == AT_RESULT
               ? strcmp(dot + 1, "return") == 0
               : strcmp(dot + 1, number) == 0 || strcmp(dot + 1, declaration->names[place]) == 0;
}

const struct rule *contract_arguments(const struct reader *reader,
                                      const struct declaration *declaration, unsigned position)
{
    FOR_EACH (const struct rule, rule, reader->config->arguments)
        if (contract_names_place(rule->key, declaration, (int)position))
            return rule;
    return NULL;
}

static bool check_function(const struct reader *reader, const char *key, const char *pattern,
                           GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    FOR_EACH (const struct declaration, declaration, reader->headers->declarations) {
        if (matches(pattern, declaration->name))
            return true;
        g_ptr_array_add(names, declaration->name);
    }
    g_autofree char *suggestion = suggest(pattern, names);
    return refuse(error, "\"%s\" names %s, which the headers do not declare.%s", key, pattern,
                  suggestion);
}

static bool check_param(const struct reader *reader, const char *key, const char *place,
                        GError **error)
{
    const char *dot = strrchr(place, '.');
    g_autofree char *function = g_strndup(place, dot ? (size_t)(dot - place) : strlen(place));
    if (!check_function(reader, key, function, error))
        return false;
    FOR_EACH (const struct declaration, declaration, reader->headers->declarations)
        for (unsigned i = 0; i < MIN(declaration->arity, MAX_ARITY); i++)
            if (contract_names_place(place, declaration, (int)i))
                return true;
    return refuse(
        error, "\"%s\" names %s, which is not a parameter. Write %s.NAME, or %s.0 for the first.",
        key, place, function, function);
}

bool contract_refuse_place(const struct reader *reader, const char *key, const char *place,
                           GError **error)
{
    return strchr(place, '.') ? check_param(reader, key, place, error)
                              : check_function(reader, key, place, error);
}

static bool check_lengths(const char *key, const struct rule *rule, GError **error)
{
    FOR_EACH (const char, value, rule->values)
        if (!*value || strlen(value) >= NAME_SIZE)
            return refuse(error,
                          "\"%s\": an expression for %s must have 1 to %d characters. Put a longer "
                          "one in a header.",
                          key, rule->key, NAME_SIZE - 1);
    return true;
}

bool contract_check_names(const struct reader *reader, GError **error)
{
    const struct config *config = reader->config;
    bool valid = !config->setup || check_function(reader, "setup", config->setup, error);
    valid = valid &&
            (!config->invariant || check_function(reader, "invariant", config->invariant, error));
    FOR_EACH (const char, pattern, config->only)
        valid = valid && check_function(reader, "only", pattern, error);
    FOR_EACH (const char, pattern, config->skip)
        valid = valid && check_function(reader, "skip", pattern, error);
    FOR_EACH (const char, pattern, config->alone)
        valid = valid && check_function(reader, "alone", pattern, error);
    FOR_EACH (const char, place, config->consumes)
        valid = valid && check_param(reader, "consumes", place, error);
    FOR_EACH (const struct rule, rule, config->arguments)
        valid = valid && check_param(reader, "arguments", rule->key, error) &&
                check_lengths("arguments", rule, error);
    FOR_EACH (const struct rule, rule, config->weak)
        valid = valid && check_function(reader, "weak", rule->key, error) &&
                check_lengths("weak", rule, error);
    FOR_EACH (const struct rule, rule, config->exclusive)
        FOR_EACH (const char, pattern, rule->values)
            valid = valid && check_function(reader, "exclusive", pattern, error);
    if (valid && config->exclusive->len > API_MAX_EXCLUSIONS)
        return refuse(error, "\"exclusive\" has more than the limit of %d pairs. Use globs.",
                      API_MAX_EXCLUSIONS);
    return valid;
}

static bool apply_weakness(struct reader *reader, struct function *function, const char *value,
                           GError **error)
{
    struct range result = {0, 0};
    function->weakness = strcmp(value, "any") == 0 ? WEAK_ANY : WEAK_RESULT;
    if (function->weakness == WEAK_ANY)
        return true;
    if (function->result.kind == TYPE_VOID || function->result.kind == TYPE_STRUCT)
        return refuse(error,
                      "\"weak\" gives %s the result %s, but it returns no scalar. Use \"any\".",
                      function->name, value);
    reader_add_constant(reader, value, 0, &result);
    function->weak_result = result.first;
    return true;
}

static bool apply(struct reader *reader, const struct declaration *declaration,
                  struct function *function, GError **error)
{
    const struct config *config = reader->config;
    FOR_EACH (const char, place, config->consumes)
        for (unsigned i = 0; i < function->params.count; i++)
            reader_params(reader, function)[i].consumes |=
                contract_names_place(place, declaration, (int)i);
    FOR_EACH (const char, pattern, config->alone)
        function->alone |= matches(pattern, function->name);
    for (unsigned i = 0; i < config->exclusive->len; i++) {
        const struct rule *rule = config->exclusive->pdata[i];
        function->exclusive_left |= (uint64_t)matches(list_at(rule->values, 0), function->name)
                                    << i;
        function->exclusive_right |= (uint64_t)matches(list_at(rule->values, 1), function->name)
                                     << i;
    }
    FOR_EACH (const struct rule, rule, config->weak)
        if (matches(rule->key, function->name) &&
            !apply_weakness(reader, function, list_at(rule->values, 0), error))
            return false;
    if (g_strcmp0(config->invariant, function->name) == 0) {
        function->invariant = function->helper = true;
        if (function->result.kind != TYPE_BOOL && function->result.kind != TYPE_INT)
            return refuse(error,
                          "\"invariant\" names %s, which must return true for a valid object",
                          function->name);
    }
    if (g_strcmp0(config->setup, function->name) != 0)
        return true;
    function->role = ROLE_SETUP;
    function->product = (struct type){.kind = TYPE_VOID};
    return !declaration->arity || refuse(error,
                                         "\"setup\" names %s, which takes parameters. Wrap a call "
                                         "in a static inline function.",
                                         function->name);
}

/* A type that only the functions outside `only` take has no class, and that is no error. */
static bool apply_unshared(struct reader *reader, const char *pattern, GError **error)
{
    g_autoptr(GPtrArray) usages = objects_named(reader, pattern);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    bool applies = false;
    FOR_EACH (const struct usage, usage, usages) {
        if (usage->class >= 0)
            applies = reader->api->classes[usage->class].unshared = true;
    }
    if (applies || (!usages->len && headers_declare_type(reader->headers, pattern)))
        return true;
    if (usages->len)
        return refuse(error,
                      "\"unshared\" names %s, which duet takes for a value that each call gets "
                      "afresh. If it is an object, add \"roles\": {\"%s\": \"object\"}.",
                      pattern, pattern);
    for (uint32_t i = 0; i < reader->api->class_count; i++)
        g_ptr_array_add(names, reader->api->classes[i].short_name);
    g_autofree char *suggestion = suggest(pattern, names);
    return refuse(error, "\"unshared\" names %s, which is not a type of the headers.%s", pattern,
                  suggestion);
}

bool contract_apply(struct reader *reader, GError **error)
{
    FOR_EACH (const char, pattern, reader->config->unshared)
        if (!apply_unshared(reader, pattern, error))
            return false;
    for (unsigned i = 0; i < reader->chosen->len; i++)
        if (reader->chosen->pdata[i] &&
            !apply(reader, reader->chosen->pdata[i], &reader->api->functions[i], error))
            return false;
    return true;
}
