#include "api/infer/reader.h"

#include <string.h>

static struct topic *topic_at(const struct reader *reader, const char *function, int place)
{
    return evidence_topic(reader->evidence, "%s.%d", function, place);
}

struct topic *reader_topic(const struct reader *reader, const struct declaration *declaration,
                           int place)
{
    return topic_at(reader, declaration->name, place);
}

struct topic *reader_function_topic(const struct reader *reader, const struct function *function,
                                    int place)
{
    return reader_topic(reader, reader->chosen->pdata[function - reader->api->functions], place);
}

bool reader_names_maker(const struct reader *reader, const char *function)
{
    const struct topic *topic = topic_at(reader, function, AT_FUNCTION);
    return words_have(function, MAKING_WORDS) || evidence_configured(topic, CLAIM_CONSTRUCTOR) ||
           evidence_configured(topic, CLAIM_INITIALISER);
}

static bool is_copy(const struct api *api, const struct function *function)
{
    const struct param *first = api_params(api, function->params);
    return function->params.count && param_needs_object(first) && !first->optional &&
           first->type.index == function->product.index;
}

bool reader_constructs(const struct reader *reader, uint32_t class)
{
    FOR_EACH_FUNCTION (function, reader->api)
        if (api_makes(reader->api, function, class) && !is_copy(reader->api, function) &&
            (function->role == ROLE_CONSTRUCTOR || function->role == ROLE_INITIALISER))
            return true;
    return false;
}

const GPtrArray *reader_macros(struct reader *reader)
{
    if (!reader->macros)
        reader->macros = headers_macros(reader->headers, reader->chosen);
    return reader->macros;
}

void reader_note_limit(struct reader *reader, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *note = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (!list_has(reader->limits, note))
        list_add(reader->limits, note);
}

void reader_copy_name(struct reader *reader, char *field, size_t size, const char *name)
{
    if (g_strlcpy(field, name, size) >= size)
        reader_note_limit(reader, "the name %s is cut to %zu characters", name, size - 1);
}

static bool has_room(struct reader *reader, uint32_t needed, uint32_t limit, const char *entries)
{
    if (needed > limit && !reader->full_table)
        reader->full_table = intern_printf("%u %s", limit, entries);
    return needed <= limit;
}

struct param *reader_add_params(struct reader *reader, uint32_t count, struct range *range)
{
    struct api *api = reader->api;
    bool fits = has_room(reader, api->param_count + count, API_MAX_PARAMS, "parameters and fields");
    *range = (struct range){fits ? api->param_count : API_MAX_PARAMS - count, count};
    api->param_count = range->first + count;
    for (uint32_t i = 0; i < count; i++)
        api->params[range->first + i] = (struct param){.length = NO_PARAM};
    return &api->params[range->first];
}

void reader_add_constant(struct reader *reader, const char *text, uint64_t value,
                         struct range *range)
{
    struct api *api = reader->api;
    if (!has_room(reader, api->constant_count + 1, API_MAX_CONSTANTS, "constants"))
        return;
    if (!range->count++)
        range->first = api->constant_count;
    struct constant *constant = &api->constants[api->constant_count++];
    reader_copy_name(reader, constant->text, sizeof constant->text, text);
    constant->value = value;
}

uint32_t reader_add_class(struct reader *reader, struct object_class class)
{
    struct api *api = reader->api;
    if (has_room(reader, api->class_count + 1, API_MAX_CLASSES, "types of object"))
        api->classes[api->class_count++] = class;
    return api->class_count - 1;
}

uint32_t reader_add_callback(struct reader *reader, struct callback callback)
{
    struct api *api = reader->api;
    if (has_room(reader, api->callback_count + 1, API_MAX_CALLBACKS, "types of callback"))
        api->callbacks[api->callback_count++] = callback;
    return api->callback_count - 1;
}

void function_exclude(struct function *function, const char *format, ...)
{
    static const char ellipsis[] = "...";
    if (!function_callable(function))
        return;
    va_list arguments;
    va_start(arguments, format);
    if (g_vsnprintf(function->why_not, MESSAGE_SIZE, format, arguments) >= MESSAGE_SIZE)
        memcpy(function->why_not + MESSAGE_SIZE - sizeof ellipsis, ellipsis, sizeof ellipsis);
    va_end(arguments);
}

struct function *reader_add_own_function(struct reader *reader, enum role role, const char *verb,
                                         uint32_t class)
{
    g_auto(GStrv) words = words_split(reader->api->classes[class].name);
    g_autofree char *stem =
        g_strjoinv("_", words + (words[0] && word_in(words[0], "struct union")));
    struct function *function = &reader->api->functions[reader->api->function_count++];
    *function = (struct function){.role = role,
                                  .product_param = NO_PARAM,
                                  .helper = true,
                                  .lock = NO_FUNCTION,
                                  .unlock = NO_FUNCTION};
    g_snprintf(function->name, sizeof function->name, "%s_%s", verb, stem);
    /* The stem has no digits, so color_8 and color_16 have the same one. */
    for (const struct function *other = reader->api->functions; other < function; other++)
        if (g_str_equal(other->name, function->name))
            g_snprintf(function->name, sizeof function->name, "%s_%s_%u", verb, stem, class);
    g_ptr_array_add(reader->chosen, NULL);
    return function;
}
