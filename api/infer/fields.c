#include "api/infer/fields.h"

#include "api/infer/objects.h"

#include <string.h>

#define INPUT_WORDS "in input src source"
#define OUTPUT_WORDS "out output dst dest destination"
#define LENGTH_WORDS "avail available len length size bytes left remaining"

struct assignment {
    struct reader *reader;
    struct param params[MAX_ARITY];
    uint32_t count;
    CXCursor previous; /* field */
};

static bool points_to_bytes(CXType type)
{
    CXType target = type_pointee(type);
    return target.kind == CXType_Void ||
           (type_is_integer(target) && clang_Type_getSizeOf(target) == 1);
}

static void add_param(struct assignment *assignment, CXCursor field, struct param param)
{
    g_autofree char *name = take_string(clang_getCursorSpelling(field));
    param.slot = assignment->count;
    param.offset = (uint32_t)(clang_Cursor_getOffsetOfField(field) / 8);
    reader_copy_name(assignment->reader, param.name, sizeof param.name, name);
    assignment->params[assignment->count++] = param;
}

/* A header may show fields that are the library's own, such as the buffer and the size of a ring.
 * So a buffer and its length must both be named after the same direction. */
static enum CXVisitorResult visit_field(CXCursor field, CXClientData data)
{
    struct assignment *assignment = data;
    CXCursor buffer = assignment->previous;
    CXType type = clang_getCursorType(field);
    g_autofree char *name = take_string(clang_getCursorSpelling(field)),
                    *buffer_name = take_string(clang_getCursorSpelling(buffer));
    bool output = words_have(name, OUTPUT_WORDS) && words_have(buffer_name, OUTPUT_WORDS);
    bool input = words_have(name, INPUT_WORDS) && words_have(buffer_name, INPUT_WORDS);
    assignment->previous = field;
    if (input == output || !points_to_bytes(clang_getCursorType(buffer)) ||
        !type_is_integer(type) || clang_Cursor_isBitField(field) ||
        !words_have(name, LENGTH_WORDS) || assignment->count + 2 > MAX_ARITY)
        return CXVisit_Continue;
    add_param(assignment, buffer,
              (struct param){.type = {TYPE_BUFFER, 1, .writable = true},
                             .passing = output ? PASS_OUT : PASS_VALUE,
                             .length = (int)assignment->count + 1});
    add_param(
        assignment, field,
        (struct param){.type = {.kind = TYPE_INT, .size = (uint32_t)clang_Type_getSizeOf(type)},
                       .meaning = MEANS_LENGTH,
                       .length = NO_PARAM});
    return CXVisit_Continue;
}

static bool is_callers(const struct reader *reader, uint32_t class)
{
    FOR_EACH_FUNCTION (function, reader->api)
        if ((function->role == ROLE_INITIALISER || function->role == ROLE_STORAGE) &&
            function_callable(function) && function->product.index == class)
            return true;
    return false;
}

void fields_provide(struct reader *reader)
{
    for (uint32_t class = 0; class < reader->api->class_count; class ++) {
        const struct usage *usage = objects_usage(reader, class);
        if (!usage || !reader->api->classes[class].size || !is_callers(reader, class) ||
            reader->api->function_count == API_MAX_FUNCTIONS)
            continue;
        struct assignment assignment = {reader,
                                        {{"object",
                                          {TYPE_OBJECT, POINTER_SIZE, .index = class},
                                          .length = NO_PARAM,
                                          .nonnull = true}},
                                        1,
                                        clang_getNullCursor()};
        clang_Type_visitFields(type_pointee(usage->type), visit_field, &assignment);
        if (assignment.count == 1)
            continue;
        struct function *function =
            reader_add_own_function(reader, ROLE_ASSIGNMENT, "buffers_of", class);
        function->slots = assignment.count;
        memcpy(reader_add_params(reader, assignment.count, &function->params), assignment.params,
               assignment.count * sizeof *assignment.params);
    }
}
