#include "api/infer/types.h"

#include "api/infer/callbacks.h"
#include "api/infer/flags.h"
#include "api/infer/objects.h"

#include <string.h>

enum { MAX_FIELDS = MAX_SLOTS - 4 };

struct enumeration {
    struct reader *reader;
    struct range *members;
};

static enum CXChildVisitResult add_enumerator(CXCursor cursor, CXCursor parent, CXClientData data)
{
    (void)parent;
    const struct enumeration *enumeration = data;
    if (clang_getCursorKind(cursor) != CXCursor_EnumConstantDecl)
        return CXChildVisit_Continue;
    g_autofree char *name = take_string(clang_getCursorSpelling(cursor));
    reader_add_constant(enumeration->reader, name, (uint64_t)clang_getEnumConstantDeclValue(cursor),
                        enumeration->members);
    return CXChildVisit_Continue;
}

static bool describe_enum(struct reader *reader, CXType type, const char *name,
                          struct type *described)
{
    CXCursor declaration = clang_getTypeDeclaration(type);
    if (!types_describe(reader, clang_getEnumDeclIntegerType(declaration), name, described))
        return false;
    described->kind = TYPE_ENUM;
    clang_visitChildren(declaration, add_enumerator,
                        &(struct enumeration){reader, &described->members});
    return true;
}

/* A callback's stub only needs to know which register each parameter is in. */
static bool describe_callback_param(struct reader *reader, CXType type, struct param *param)
{
    CXType target = type_pointee(type);
    if (target.kind == CXType_FunctionProto || target.kind == CXType_FunctionNoProto) {
        param->type = (struct type){.kind = TYPE_VOID, .size = POINTER_SIZE};
        return true;
    }
    if (!types_describe(reader, type, "", &param->type) || param->type.kind == TYPE_STRUCT)
        return false;
    if (type_pointee(target).kind == CXType_Void)
        param->passing = PASS_OUT;
    return true;
}

/* A long enum is the library's list of all errors, which promises nothing about this callback. */
static bool hears_cancellation(const struct api *api, struct range range)
{
    enum { FEW_STATUSES = 4 };
    for (const struct param *param = api_params(api, range); range.count--; param++)
        for (uint32_t i = 0;
             param->type.kind == TYPE_ENUM && param->type.members.count <= FEW_STATUSES &&
             i < param->type.members.count;
             i++)
            if (letters_have(api->constants[param->type.members.first + i].text, "cancel"))
                return true;
    return false;
}

static bool describe_callback(struct reader *reader, CXType type, const char *name,
                              struct type *described)
{
    struct callback callback = {0};
    struct param params[MAX_ARITY] = {0}, result = {0};
    int arity = MAX(clang_getNumArgTypes(type), 0);
    if (arity > MAX_ARITY || !describe_callback_param(reader, clang_getResultType(type), &result))
        return false;
    for (unsigned i = 0; i < (unsigned)arity; i++)
        if (!describe_callback_param(reader, clang_getArgType(type, i), &params[i]))
            return false;
    /* Bytes with a length need not end in a NUL. */
    for (int i = 0; i + 1 < arity; i++)
        if (params[i].type.kind == TYPE_STRING && params[i + 1].type.kind == TYPE_INT &&
            params[i + 1].type.size == POINTER_SIZE && !letters_have(name, "hash"))
            params[i].type.kind = TYPE_TOKEN;
    memcpy(reader_add_params(reader, (uint32_t)arity, &callback.params), params,
           (size_t)arity * sizeof *params);
    callback.result = result.type;
    callback.hears_cancellation = hears_cancellation(reader->api, callback.params);
    callback.signature = reader->api->callback_count;
    *described = (struct type){.kind = TYPE_CALLBACK,
                               .size = POINTER_SIZE,
                               .index = reader_add_callback(reader, callback)};
    return true;
}

struct flattening {
    struct reader *reader;
    struct param fields[MAX_FIELDS];
    uint32_t count, offset;
    const char *path;
    bool overflowed; /* the struct has more than MAX_FIELDS fields */
};

/* Unions, bit-fields and fields past the limit stay zero, and are not compared. */
static enum CXVisitorResult add_field(CXCursor cursor, CXClientData data)
{
    struct flattening *flattening = data;
    g_autofree char *name = take_string(clang_getCursorSpelling(cursor));
    g_autofree char *path =
        g_strconcat(flattening->path, *flattening->path && *name ? "." : "", name, NULL);
    CXType type = clang_getCursorType(cursor), canonical = clang_getCanonicalType(type);
    bool in_union =
        clang_getCursorKind(clang_getCursorSemanticParent(cursor)) == CXCursor_UnionDecl;
    flattening->overflowed |= flattening->count == MAX_FIELDS;
    if (flattening->overflowed || in_union)
        return CXVisit_Break;
    if (clang_Cursor_isBitField(cursor) || clang_Type_getSizeOf(type) <= 0 ||
        words_have(name, "reserved pad padding unused private priv"))
        return CXVisit_Continue;
    struct param field = {.length = NO_PARAM,
                          .offset = flattening->offset +
                                    (uint32_t)(clang_Cursor_getOffsetOfField(cursor) / 8)};
    if (canonical.kind == CXType_Record) {
        const char *outer_path = flattening->path;
        uint32_t outer_offset = flattening->offset;
        flattening->path = path;
        flattening->offset = field.offset;
        clang_Type_visitFields(canonical, add_field, flattening);
        flattening->path = outer_path;
        flattening->offset = outer_offset;
        return CXVisit_Continue;
    }
    if (canonical.kind == CXType_ConstantArray) {
        CXType element = clang_getArrayElementType(canonical);
        if (!type_is_integer(element))
            return CXVisit_Continue;
        field.passing = PASS_OUT;
        field.type = (struct type){.kind = TYPE_BUFFER,
                                   .size = (uint32_t)clang_Type_getSizeOf(type),
                                   .is_signed = element.kind == CXType_Char_S};
    } else if (!types_describe(flattening->reader, type, name, &field.type)) {
        return CXVisit_Continue;
    }
    /* A field that points to an object or to typed data stays NULL: the struct may not need it. */
    if (field.type.kind == TYPE_OBJECT ||
        (field.type.kind == TYPE_TOKEN && type_pointee(type).kind != CXType_Void))
        field.type.kind = TYPE_VOID;
    reader_copy_name(flattening->reader, field.name, sizeof field.name, path);
    struct topic *topic =
        evidence_topic(flattening->reader->evidence, "field %s %u", path, clang_hashCursor(cursor));
    callbacks_assign(flattening->reader, topic, type, name, &field.type);
    flags_describe(flattening->reader, topic, "", true, &field);
    flattening->fields[flattening->count++] = field;
    return CXVisit_Continue;
}

static bool describe_struct(struct reader *reader, CXType record, const char *name,
                            struct type *described)
{
    (void)name;
    struct flattening flattening = {.reader = reader, .path = ""};
    long long size = clang_Type_getSizeOf(record);
    if (size < 0 || size > MAX_STRUCT_SIZE)
        return false;
    clang_Type_visitFields(record, add_field, &flattening);
    g_autofree char *spelling = take_string(clang_getTypeSpelling(record));
    if (flattening.overflowed)
        reader_note_limit(reader, "only the first %d fields of %s are set and compared", MAX_FIELDS,
                          spelling);
    *described = (struct type){.kind = TYPE_STRUCT, .size = (uint32_t)size};
    memcpy(reader_add_params(reader, flattening.count, &described->members), flattening.fields,
           flattening.count * sizeof *flattening.fields);
    return true;
}

struct known_type {
    struct type type;
    GPtrArray *limits; /* those that describing it reached */
};

void known_type_free(void *known)
{
    g_ptr_array_unref(((struct known_type *)known)->limits);
    g_free(known);
}

/* A type with members is described once, so that all its uses share the members. */
static bool describe_once(struct reader *reader, CXType type, const char *name,
                          struct type *described,
                          bool (*describe)(struct reader *, CXType, const char *, struct type *))
{
    g_autofree char *spelling = take_string(clang_getTypeSpelling(type));
    g_autofree char *key = g_strconcat(spelling, " ", name, NULL);
    const struct known_type *known = g_hash_table_lookup(reader->known_types, key);
    if (!known) {
        g_autoptr(GPtrArray) limits = list_new();
        GPtrArray *outer_limits = reader->limits;
        reader->limits = limits;
        bool possible = describe(reader, type, name, described);
        reader->limits = outer_limits;
        if (!possible) {
            *described = (struct type){0};
            return false;
        }
        struct known_type *added = g_new(struct known_type, 1);
        *added = (struct known_type){*described, g_steal_pointer(&limits)};
        g_hash_table_insert(reader->known_types, g_steal_pointer(&key), added);
        known = added;
    }
    *described = known->type;
    FOR_EACH (const char, limit, known->limits)
        reader_note_limit(reader, "%s", limit);
    return true;
}

static void describe_pointer(struct reader *reader, CXType type, const char *name,
                             struct type *described)
{
    CXType target = type_pointee(type);
    if (target.kind == CXType_FunctionProto || target.kind == CXType_FunctionNoProto) {
        g_autofree char *names = type_name_hints(type, name);
        if (!describe_once(reader, target, names, described, describe_callback))
            *described = (struct type){.kind = TYPE_VOID, .size = POINTER_SIZE};
        return;
    }
    *described = (struct type){.kind = target.kind == CXType_Char_S || target.kind == CXType_Char_U
                                           ? TYPE_STRING
                                           : TYPE_TOKEN,
                               .size = POINTER_SIZE,
                               .writable = !type_points_to_const(type)};
}

bool types_describe(struct reader *reader, CXType type, const char *name, struct type *described)
{
    CXType canonical = clang_getCanonicalType(type);
    bool pointer = type_pointee(type).kind != CXType_Invalid;
    int class = objects_class_of(reader, type);
    *described = (struct type){.size = pointer ? POINTER_SIZE
                                               : (uint32_t)MAX(clang_Type_getSizeOf(canonical), 1)};
    if (type_is_integer(type)) {
        described->kind = TYPE_INT;
        described->is_signed = canonical.kind >= CXType_Char_S;
    } else if (canonical.kind == CXType_Bool) {
        described->kind = TYPE_BOOL;
    } else if (canonical.kind == CXType_Float || canonical.kind == CXType_Double) {
        described->kind = TYPE_FLOAT;
    } else if (canonical.kind == CXType_Record && class >= 0) {
        described->kind = TYPE_OBJECT;
    } else if (canonical.kind == CXType_Enum || canonical.kind == CXType_Record) {
        return describe_once(reader, canonical, "", described,
                             canonical.kind == CXType_Enum ? describe_enum : describe_struct);
    } else if (pointer) {
        describe_pointer(reader, type, name, described);
    } else {
        return canonical.kind == CXType_Void;
    }
    if (class >= 0) {
        described->kind = TYPE_OBJECT;
        described->index = (uint32_t) class;
    }
    return true;
}

static bool is_length_field(const struct param *field)
{
    return field->type.kind == TYPE_INT && field->meaning == MEANS_ANYTHING &&
           letters_end_with(field->name, "len length size");
}

bool types_is_position(const struct param *field)
{
    return field->type.kind == TYPE_INT && words_end_with(field->name, "pos position offset used");
}

void types_link_fields(struct reader *reader, struct type *described)
{
    struct param fields[MAX_FIELDS];
    int count = (int)described->members.count;
    bool linked = false;
    memcpy(fields, api_params(reader->api, described->members), (size_t)count * sizeof *fields);
    for (int i = 0; i < count; i++) {
        int length = i + 1 < count && is_length_field(&fields[i + 1]) ? i + 1
                     : count == 2 && i && is_length_field(fields)     ? 0
                                                                      : NO_PARAM;
        if (length == NO_PARAM ||
            (fields[i].type.kind != TYPE_STRING && fields[i].type.kind != TYPE_TOKEN) ||
            words_have(fields[i].name, "user userdata ctx context arg opaque"))
            continue;
        fields[i].type.kind = TYPE_STRING;
        fields[i].type.writable = true;
        fields[i].length = length;
        fields[length].meaning = MEANS_LENGTH;
        if (length + 1 < count && types_is_position(&fields[length + 1]))
            fields[length + 1].fixed = true;
        linked = true;
    }
    if (linked)
        memcpy(reader_add_params(reader, (uint32_t)count, &described->members), fields,
               (size_t)count * sizeof *fields);
}
