#include "api/infer/objects.h"

#include "api/infer/flags.h"

#include <string.h>

#define HANDLE "handle"
#define CONFINED_WORDS                                                                             \
    "iter iterator cursor it txn transaction guard builder config cfg conf options opts params "   \
    "settings attr attrs local tls batch snapshot"
#define VALUE_WORDS                                                                                \
    "status error err result code errno ret rc size len count bool boolean flags time"
#define ALLOCATING_WORDS "alloc allocate malloc calloc acquire borrow obtain lease checkout reserve"
#define RETURNING_WORDS "free release dealloc deallocate return recycle checkin back invalidate"
#define POOL_WORDS "pool slab arena allocator freelist mempool objpool"

void usage_free(void *data)
{
    g_free(((struct usage *)data)->name);
    g_free(data);
}

static bool is_void_pointer(CXType type)
{
    return type_pointee(type).kind == CXType_Void;
}

static char *plain_spelling(CXType type)
{
    return take_string(clang_getTypeSpelling(clang_getCursorType(clang_getTypeDeclaration(type))));
}

/* Returns the name that the type would have as an object, or NULL if it cannot be one. */
static char *candidate_name(CXType type)
{
    type = type_named(type);
    if (type_pointee(type).kind == CXType_Record)
        return plain_spelling(type_pointee(type));
    if (type.kind != CXType_Typedef || (!is_void_pointer(type) && !type_is_integer(type)))
        return NULL;
    g_autofree char *name = take_string(clang_getTypedefName(type));
    bool general = letters_have(name, "int pointer ptr long short byte char size bool") ||
                   words_have(name, VALUE_WORDS);
    return general && !words_have(name, "handle id") ? NULL : g_steal_pointer(&name);
}

static struct usage *usage_named(struct reader *reader, const char *name, CXType type)
{
    struct usage *usage = g_hash_table_lookup(reader->usages, name);
    if (!usage) {
        usage = g_new(struct usage, 1);
        *usage = (struct usage){.type = type, .name = g_strdup(name), .class = -1};
        g_hash_table_insert(reader->usages, usage->name, usage);
    }
    return usage;
}

static struct usage *usage_of(struct reader *reader, CXType type)
{
    g_autofree char *name = candidate_name(type);
    return name ? usage_named(reader, name, type) : NULL;
}

/* Returns the pointee as it is written, so that a typedef of a handle keeps its name. */
static CXType written_pointee(CXType type)
{
    while (type_named(type).kind == CXType_Typedef)
        type = clang_getTypedefDeclUnderlyingType(clang_getTypeDeclaration(type_named(type)));
    return clang_getPointeeType(type);
}

static bool is_written_through(CXType type)
{
    return type_pointee(type).kind != CXType_Invalid && !type_points_to_const(type);
}

static bool takes_object(const struct declaration *declaration)
{
    return declaration->arity && type_pointee(declaration->types[0]).kind == CXType_Record &&
           !type_points_to_const(declaration->types[0]);
}

/* Only the names around a plain int or void * can show that it is a handle or a block of a pool. */
static const char *plain_class_name(const struct declaration *declaration, int position)
{
    CXType type = position == NO_PARAM ? declaration->result : declaration->types[position];
    const char *name = declaration->name,
               *param = position == NO_PARAM ? "" : declaration->names[position];
    bool gives = position == NO_PARAM || is_void_pointer(type_pointee(type)) ||
                 (type_is_integer(type_pointee(type)) && words_have(param, "handle h id"));
    type = gives && position != NO_PARAM ? type_pointee(type) : type;
    bool pooled = words_have(name, POOL_WORDS);
    if (is_void_pointer(type) && gives &&
        (words_have(name, ALLOCATING_WORDS) || (pooled && words_have(name, "get take"))))
        return BLOCK_CLASS;
    if (is_void_pointer(type) && !gives && position == (int)declaration->arity - 1 &&
        !words_have(param, "key") &&
        (words_end_with(name, RETURNING_WORDS) || (pooled && words_end_with(name, "put give"))) &&
        (position || !words_have(param, "handle h ctx self")))
        return BLOCK_CLASS;
    if (takes_object(declaration) || (!is_void_pointer(type) && !type_is_integer(type)))
        return NULL;
    bool leads = !position && (is_void_pointer(type) ||
                               words_end_with(param, "handle h hd hnd id fd desc descriptor"));
    if (gives ? words_have(name, "create new open make alloc allocate register") : leads)
        return is_void_pointer(type) ? HANDLE " pointer" : HANDLE;
    return NULL;
}

static void survey_plain(struct reader *reader, const struct declaration *declaration, int position)
{
    CXType type = position == NO_PARAM ? declaration->result : declaration->types[position];
    const char *name = plain_class_name(declaration, position);
    bool gives = position == NO_PARAM || is_void_pointer(type_pointee(type)) ||
                 type_is_integer(type_pointee(type));
    if (!name)
        return;
    struct usage *usage =
        usage_named(reader, name, gives && position != NO_PARAM ? type_pointee(type) : type);
    usage->made |= gives;
    usage->taken |= !gives;
}

static void survey_function(struct reader *reader, const struct declaration *declaration)
{
    bool makes = words_have(declaration->name, MAKING_WORDS " register add acquire") &&
                 !words_have(declaration->name, "error");
    struct usage *first = NULL, *usage = usage_of(reader, declaration->result);
    if (usage) {
        usage->returned = true;
        usage->made |= makes;
    } else {
        survey_plain(reader, declaration, NO_PARAM);
    }
    for (unsigned i = 0; i < MIN(declaration->arity, MAX_ARITY); i++) {
        CXType type = declaration->types[i];
        reader->has_threads |= flags_names_thread(declaration->names[i]);
        if ((usage = usage_of(reader, type))) {
            usage->taken = true;
            usage->leads += !i && takes_object(declaration);
            usage->initialised |=
                !i && takes_object(declaration) && words_have(declaration->name, INIT_WORDS);
            usage->passed_along |= first && first != usage;
            if (!usage->param && *declaration->names[i])
                usage->param = declaration->names[i];
            first = i ? first : usage;
        } else if (is_written_through(type) && (usage = usage_of(reader, written_pointee(type)))) {
            usage->returned = true;
            usage->made |= makes;
        } else {
            survey_plain(reader, declaration, (int)i);
        }
    }
}

void objects_survey(struct reader *reader)
{
    FOR_EACH (const struct declaration, declaration, reader->chosen)
        survey_function(reader, declaration);
}

static enum CXVisitorResult find_sharing(CXCursor field, CXClientData data)
{
    bool *found = data;
    CXType type = clang_getCursorType(field), canonical = clang_getCanonicalType(type);
    g_autofree char *spelling = take_string(clang_getTypeSpelling(type));
    CXCursor self = clang_getCanonicalCursor(clang_getCursorSemanticParent(field));
    while (clang_getArrayElementType(canonical).kind != CXType_Invalid)
        canonical = clang_getCanonicalType(clang_getArrayElementType(canonical));
    CXType target = type_pointee(canonical);
    *found |=
        canonical.kind == CXType_Atomic || clang_isVolatileQualifiedType(canonical) ||
        words_have(spelling, "mutex rwlock spinlock cond sem mtx cnd") ||
        (target.kind == CXType_Record &&
         clang_equalCursors(clang_getCanonicalCursor(clang_getTypeDeclaration(target)), self));
    if (canonical.kind == CXType_Record && clang_Type_getSizeOf(canonical) > 0)
        clang_Type_visitFields(canonical, find_sharing, found);
    return *found ? CXVisit_Break : CXVisit_Continue;
}

/* A struct that holds a lock, an atomic or a pointer to its own type is an object too. */
static bool is_object(const struct usage *usage)
{
    CXType record = type_pointee(usage->type);
    bool shares = false;
    if (record.kind != CXType_Record)
        return usage->made && usage->taken;
    long long size = clang_Type_getSizeOf(record);
    if (size < 0 || size > MAX_STRUCT_SIZE || usage->returned || usage->initialised ||
        usage->leads >= 2)
        return true;
    clang_Type_visitFields(record, find_sharing, &shares);
    return shares;
}

static char initial_of(const struct usage *usage)
{
    g_auto(GStrv) words = words_split(
        usage->param && !words_have(usage->param, "self this") ? usage->param : usage->name);
    unsigned count = g_strv_length(words);
    while (count > 1 && strlen(words[count - 1]) == 1)
        count--;
    return (char)(count ? words[count - 1][0] : 'x');
}

static int class_of(struct reader *reader, struct usage *usage)
{
    if (!usage || usage->class >= 0 || !is_object(usage))
        return usage ? usage->class : -1;
    CXType record = type_pointee(usage->type);
    long long size = record.kind == CXType_Record ? clang_Type_getSizeOf(record) : 0;
    struct object_class class = {
        .initial = initial_of(usage),
        .size = size > 0 && size <= INT32_MAX ? (uint32_t)size : 0,
        .is_integer = type_is_integer(usage->type),
        .confined = words_end_with(usage->name, CONFINED_WORDS " " BLOCK_CLASS) ||
                    letters_have(usage->name, "iterator"),
    };
    reader_copy_name(reader, class.name, sizeof class.name, usage->name);
    return usage->class = (int)reader_add_class(reader, class);
}

int objects_class_of(struct reader *reader, CXType type)
{
    return class_of(reader, usage_of(reader, type));
}

int objects_class_at(struct reader *reader, const struct declaration *declaration, int position)
{
    CXType type = position == NO_PARAM ? declaration->result : declaration->types[position];
    int class = objects_class_of(reader, type);
    if (class < 0 && position != NO_PARAM && is_written_through(type))
        class = objects_class_of(reader, written_pointee(type));
    const char *name = class < 0 ? plain_class_name(declaration, position) : NULL;
    if (!name)
        return class;
    class = class_of(reader, g_hash_table_lookup(reader->usages, name));
    /* With no pool in the API, what looked like a block being freed is a handle being destroyed. */
    bool handle = class < 0 && !position && strcmp(name, BLOCK_CLASS) == 0;
    return handle ? class_of(reader, g_hash_table_lookup(reader->usages, HANDLE " pointer"))
                  : class;
}
