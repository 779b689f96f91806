#include "api/infer/objects.h"

#include "api/infer/descriptors.h"
#include "api/infer/flags.h"
#include "api/infer/handles.h"

#include <fnmatch.h>
#include <string.h>

#define CONFINED_WORDS "iter iterator cursor it txn transaction guard local tls " BLOCK_CLASS
/* Such a type is confined unless it has a constructor of its own. */
#define HELPER_WORDS                                                                               \
    "builder config cfg conf options opts params settings attr attrs batch snapshot"
#define VALUE_WORDS                                                                                \
    "status error err result code errno ret rc size len count bool boolean flags time"

enum { MIN_REQUEST_USES = 3 };

void usage_free(void *data)
{
    struct usage *usage = data;
    g_free(usage->name);
    g_ptr_array_unref(usage->aliases);
    g_free(usage);
}

static char *plain_spelling(CXType type)
{
    return take_string(clang_getTypeSpelling(clang_getCursorType(clang_getTypeDeclaration(type))));
}

struct field_count {
    unsigned fields, scalars, integers, callbacks;
};

static enum CXVisitorResult count_field(CXCursor field, CXClientData data)
{
    struct field_count *count = data;
    CXType type = clang_getCanonicalType(clang_getCursorType(field));
    count->fields++;
    count->scalars += type.kind != CXType_Pointer && type.kind != CXType_Record;
    count->callbacks += type_pointee(type).kind == CXType_FunctionProto;
    count->integers +=
        !clang_Cursor_isBitField(field) && (type_is_integer(type) || type.kind == CXType_Pointer);
    return CXVisit_Continue;
}

static struct field_count count_fields(CXType record)
{
    struct field_count count = {0};
    clang_Type_visitFields(record, count_field, &count);
    return count;
}

/* Whether the type is a struct around one integer or pointer, which travels as that does. */
static bool is_wrapper(CXType type)
{
    type = clang_getCanonicalType(type);
    if (type.kind != CXType_Record || clang_Type_getSizeOf(type) <= 0 ||
        clang_Type_getSizeOf(type) > POINTER_SIZE)
        return false;
    struct field_count count = count_fields(type);
    return count.fields == 1 && count.integers == 1;
}

/* As in `typedef void CURL`. */
static bool points_to_named_void(CXType type)
{
    return type_named(type).kind == CXType_Pointer && type_is_void_pointer(type) &&
           type_named(type_written_pointee(type)).kind == CXType_Typedef;
}

/* Returns the name that the type would have as an object, or NULL if it cannot be one. A wrapper
 * that is passed by value has a usage apart from that of pointers to it. */
static char *candidate_name(CXType type)
{
    type = type_named(type);
    if (type_pointee(type).kind == CXType_Record)
        return plain_spelling(type_pointee(type));
    if (is_wrapper(type)) {
        g_autofree char *name = plain_spelling(clang_getCanonicalType(type));
        return g_strconcat(name, " handle", NULL);
    }
    if (points_to_named_void(type))
        type = type_named(type_written_pointee(type));
    else if (type.kind != CXType_Typedef ||
             (!type_is_void_pointer(type) && !type_is_integer(type) && !type_is_string(type)))
        return NULL;
    return take_string(clang_getTypedefName(type));
}

static void note_alias(struct usage *usage, CXType type)
{
    if (type_named(type).kind != CXType_Typedef)
        return;
    g_autofree char *alias = take_string(clang_getTypedefName(type_named(type)));
    if (!list_has(usage->aliases, alias))
        list_add(usage->aliases, alias);
}

static struct usage *usage_named(struct reader *reader, const char *name, CXType type)
{
    struct usage *usage = g_hash_table_lookup(reader->usages, name);
    if (!usage) {
        usage = g_new(struct usage, 1);
        *usage = (struct usage){.type = type,
                                .name = g_strdup(name),
                                .aliases = list_new(),
                                .topic = evidence_topic(reader->evidence, "type %s", name),
                                .class = -1};
        g_hash_table_insert(reader->usages, usage->name, usage);
    }
    return usage;
}

static struct usage *usage_of(struct reader *reader, CXType type)
{
    g_autofree char *name = candidate_name(type);
    struct usage *usage = name ? usage_named(reader, name, type) : NULL;
    if (usage)
        note_alias(usage, type);
    if (usage && (type_pointee(type).kind == CXType_Record || points_to_named_void(type)))
        note_alias(usage, type_written_pointee(type));
    return usage;
}

static bool is_written_through(CXType type)
{
    return type_pointee(type).kind != CXType_Invalid && !type_points_to_const(type);
}

static bool is_mutable_record(CXType type)
{
    return type_pointee(type).kind == CXType_Record && !type_points_to_const(type);
}

/* Whether the parameter's type or name has the word, and those of the others do not. */
static bool is_only_one_named(const struct declaration *declaration, unsigned position,
                              const char *word)
{
    for (unsigned i = 0; i < MIN(declaration->arity, MAX_ARITY); i++) {
        g_autofree char *type = take_string(clang_getTypeSpelling(declaration->types[i]));
        bool named = is_mutable_record(declaration->types[i]) &&
                     (words_have(type, word) || words_have(declaration->names[i], word));
        if (named != (i == position))
            return false;
    }
    return true;
}

int objects_named_param(const struct declaration *declaration)
{
    g_auto(GStrv) words = words_split(declaration->name);
    unsigned verb = 0;
    while (words[verb] && !word_in(words[verb], INIT_WORDS " create"))
        verb++;
    /* In list_init_with_pool, what follows the verb is not what it initialises. */
    for (unsigned word = verb ? verb : MIN(g_strv_length(words), 2); word-- > 0;)
        for (unsigned i = 0; i < MIN(declaration->arity, MAX_ARITY); i++)
            if (is_only_one_named(declaration, i, words[word]))
                return (int)i;
    return NO_PARAM;
}

static void survey_plain(struct reader *reader, const struct declaration *declaration, int place)
{
    struct handle handle = handles_at(reader, declaration, place);
    if (!handle.class)
        return;
    struct usage *usage = usage_named(reader, handle.class, handle.type);
    usage->made |= handle.given || g_str_equal(handle.class, ANY_CLASS);
    usage->taken |= !handle.given;
}

static void survey_given(struct usage *usage, const struct declaration *declaration, bool makes)
{
    bool alone = true;
    for (unsigned i = 0; i < MIN(declaration->arity, MAX_ARITY); i++) {
        alone &= type_pointee(declaration->types[i]).kind != CXType_Record;
        usage->calls_back |=
            makes && type_pointee(declaration->types[i]).kind == CXType_FunctionProto;
    }
    usage->returned = true;
    usage->made |= makes;
    usage->made_alone |= makes && alone;
}

static bool initialises(const struct reader *reader, const struct declaration *declaration,
                        unsigned position)
{
    bool by_name = words_have(declaration->name, INIT_WORDS);
    return evidence_configured(reader_topic(reader, declaration, (int)position),
                               CLAIM_INITIALISES) ||
           (is_mutable_record(declaration->types[position]) &&
            (position
                 ? by_name && objects_named_param(declaration) == (int)position
                 : by_name || evidence_configured(reader_topic(reader, declaration, AT_FUNCTION),
                                                  CLAIM_INITIALISER)));
}

/* A typedef like size_t or gpointer says nothing of its own about what it holds. */
static const char *names_plain_value(const struct usage *usage)
{
    bool scalar = type_pointee(usage->type).kind != CXType_Record && !is_wrapper(usage->type);
    return provided(
        scalar && usage->aliases->len && !words_have(usage->name, "handle id"),
        either(letters_have(usage->name, "void int pointer ptr long short byte char size bool"),
               words_have(usage->name, VALUE_WORDS)));
}

static void survey_function(struct reader *reader, const struct declaration *declaration)
{
    const char *name = declaration->name;
    bool makes = (reader_names_maker(reader, name) || words_have(name, "register add acquire")) &&
                 !words_have(name, "error");
    struct usage *first = NULL, *usage = usage_of(reader, declaration->result), *written;
    if (usage)
        survey_given(usage, declaration, makes);
    if (!usage || names_plain_value(usage))
        survey_plain(reader, declaration, AT_RESULT);
    for (unsigned i = 0; i < MIN(declaration->arity, MAX_ARITY); i++) {
        CXType type = declaration->types[i];
        reader->has_threads |= flags_names_thread(declaration->names[i]) != NULL;
        usage = usage_of(reader, type);
        written = is_written_through(type) ? usage_of(reader, type_written_pointee(type)) : NULL;
        if (written)
            survey_given(written, declaration, makes || is_wrapper(written->type));
        if (usage && i && i + 1 == declaration->arity && is_mutable_record(type) &&
            clang_getCanonicalType(declaration->result).kind == CXType_Void)
            usage->completes++;
        if (usage) {
            usage->taken = true;
            usage->ended |= declaration->arity == 1 && letters_have(name, ENDING_WORDS);
            usage->leads += !i && (is_mutable_record(type) || is_wrapper(type));
            usage->initialised |= initialises(reader, declaration, i);
            usage->passed_along |= first && first != usage;
            if (!usage->param && *declaration->names[i])
                usage->param = declaration->names[i];
            first = i || names_plain_value(usage) ? first : usage;
        }
        if ((!usage || names_plain_value(usage)) && (!written || names_plain_value(written)))
            survey_plain(reader, declaration, (int)i);
    }
}

void objects_survey(struct reader *reader)
{
    handles_find_families(reader);
    FOR_EACH (const struct declaration, declaration, reader->chosen)
        survey_function(reader, declaration);
}

static const char *without_keyword(const char *name)
{
    bool tagged = g_str_has_prefix(name, "struct ") || g_str_has_prefix(name, "union ");
    return tagged ? strchr(name, ' ') + 1 : name;
}

GPtrArray *objects_named(const struct reader *reader, const char *pattern)
{
    GPtrArray *found = g_ptr_array_new();
    GHashTableIter iterator;
    void *value;
    for (g_hash_table_iter_init(&iterator, reader->usages);
         g_hash_table_iter_next(&iterator, NULL, &value);) {
        const struct usage *usage = value;
        bool named = fnmatch(without_keyword(pattern), without_keyword(usage->name), 0) == 0;
        FOR_EACH (const char, alias, usage->aliases)
            named |= fnmatch(pattern, alias, 0) == 0;
        if (named)
            g_ptr_array_add(found, value);
    }
    return found;
}

const struct usage *objects_usage(const struct reader *reader, uint32_t class)
{
    const struct usage *usage =
        g_hash_table_lookup(reader->usages, reader->api->classes[class].name);
    return usage && usage->class == (int)class ? usage : NULL;
}

const struct usage *objects_usage_of(const struct reader *reader, CXType type)
{
    g_autofree char *name = candidate_name(type);
    if (name)
        return g_hash_table_lookup(reader->usages, name);
    return type_pointee(type).kind == CXType_Pointer
               ? objects_usage_of(reader, type_written_pointee(type))
               : NULL;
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

/* Whether it is a struct of numbers from a system header that declares none of the functions, as
 * struct timeval is. */
static bool is_foreign_data(const struct reader *reader, CXType record)
{
    CXCursor definition = clang_getTypeDeclaration(record);
    struct field_count count = count_fields(record);
    if (!clang_Location_isInSystemHeader(clang_getCursorLocation(definition)) ||
        count.scalars < count.fields)
        return false;
    FOR_EACH (const struct declaration, declaration, reader->headers->declarations)
        if (clang_File_isEqual(declaration->file, cursor_file(definition)))
            return false;
    return true;
}

static void weigh_record(struct reader *reader, const struct usage *usage, CXType record)
{
    struct topic *topic = usage->topic;
    bool shares = false;
    clang_Type_visitFields(record, find_sharing, &shares);
    evidence_from_types(topic, CLAIM_VALUE, CERTAIN,
                        is_wrapper(record) && objects_class_of(reader, record) >= 0,
                        "it points to a handle");
    struct field_count count = count_fields(record);
    evidence_from_types(topic, CLAIM_VALUE, STRONG,
                        count.callbacks && count.callbacks == count.fields && !usage->returned,
                        "it is a table of callbacks");
    evidence_from_types(topic, CLAIM_OBJECT, STRONG, usage->initialised,
                        "a function initialises it");
    evidence_from_types(topic, CLAIM_VALUE, STRONG, is_foreign_data(reader, record),
                        "it is another library's struct of numbers");
    evidence_from_types(topic, CLAIM_OBJECT, STRONG, usage->made, "a function makes it");
    evidence_from_types(topic, CLAIM_OBJECT, STRONG, shares,
                        "it holds a lock, an atomic or a pointer to its own type");
    evidence_from_types(topic, CLAIM_OBJECT, LIKELY, usage->returned, "a function returns it");
    evidence_from_types(topic, CLAIM_OBJECT, LIKELY, usage->leads >= 2,
                        "several functions take it first");
}

static bool is_object(struct reader *reader, const struct usage *usage)
{
    CXType record = type_pointee(usage->type);
    long long size = record.kind == CXType_Record ? clang_Type_getSizeOf(record) : 0;
    bool opaque = size < 0 || size > MAX_STRUCT_SIZE;
    evidence_from_types(usage->topic, CLAIM_OBJECT, STRONG, opaque, "it is opaque or large");
    if (record.kind != CXType_Record) {
        bool ended = !type_is_string(usage->type) || !usage->aliases->len || usage->ended;
        evidence_from_name(usage->topic, CLAIM_VALUE, STRONG, names_plain_value(usage));
        evidence_from_types(usage->topic, CLAIM_OBJECT, LIKELY,
                            usage->made && usage->taken && ended &&
                                (usage->leads || !is_wrapper(usage->type)),
                            "one function makes it and another takes it");
    } else if (!opaque) {
        weigh_record(reader, usage, record);
    }
    return evidence_decide(usage->topic, CLAIM(OBJECT) | CLAIM_IF(!opaque, VALUE), CLAIM_VALUE) ==
           CLAIM_OBJECT;
}

static bool is_of_system(const struct usage *usage)
{
    return g_str_equal(usage->name, STREAM_CLASS) || g_str_equal(usage->name, VA_LIST_CLASS) ||
           g_str_equal(usage->name, DESCRIPTOR_CLASS);
}

static enum claim decide_sharing(const struct usage *usage)
{
    evidence_from_types(usage->topic, CLAIM_CONFINED, STRONG, is_of_system(usage),
                        "each use moves its position");
    evidence_from_name(
        usage->topic, CLAIM_CONFINED, STRONG,
        either(words_end_with(usage->name, CONFINED_WORDS), letters_have(usage->name, "iterator")));
    evidence_from_types(usage->topic, CLAIM_CONFINED, STRONG,
                        usage->calls_back && usage->completes >= MIN_REQUEST_USES,
                        "it is a request, through which several calls give their results later");
    evidence_from_name(usage->topic, CLAIM_CONFINED, LIKELY,
                       words_end_with(usage->name, HELPER_WORDS));
    evidence_from_types(usage->topic, CLAIM_SHARED, LIKELY,
                        usage->made_alone && evidence_for(usage->topic, CLAIM_CONFINED),
                        "it has a constructor of its own");
    return evidence_decide(usage->topic, CLAIM(BOUND) | CLAIM(CONFINED) | CLAIM(SHARED),
                           CLAIM_SHARED);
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

/* The longer typedefs of a type are mostly those for const and for pointers. */
static const char *short_name_of(const struct usage *usage)
{
    const char *shortest = NULL;
    FOR_EACH (const char, alias, usage->aliases)
        shortest = !shortest || strlen(alias) < strlen(shortest) ? alias : shortest;
    return shortest ? shortest : without_keyword(usage->name);
}

static int class_of(struct reader *reader, struct usage *usage)
{
    if (!usage)
        return -1;
    if (usage->decided)
        return usage->class;
    usage->decided = true;
    if (!is_object(reader, usage))
        return -1;
    CXType record = type_pointee(usage->type);
    long long size = record.kind == CXType_Record ? clang_Type_getSizeOf(record) : 0;
    enum claim sharing = decide_sharing(usage);
    struct object_class class = {
        .initial = initial_of(usage),
        .size = size > 0 && size <= INT32_MAX ? (uint32_t)size : 0,
        .is_integer = type_is_integer(usage->type) || is_wrapper(usage->type),
        .is_wrapped = is_wrapper(usage->type),
        .confined = sharing != CLAIM_SHARED,
        .is_bound = sharing == CLAIM_BOUND,
        .of_system = is_of_system(usage),
    };
    reader_copy_name(reader, class.name, sizeof class.name, usage->name);
    reader_copy_name(reader, class.short_name, sizeof class.short_name, short_name_of(usage));
    return usage->class = (int)reader_add_class(reader, class);
}

int objects_class_of(struct reader *reader, CXType type)
{
    return class_of(reader, usage_of(reader, type));
}

static int own_class_at(struct reader *reader, const struct declaration *declaration, int place,
                        CXType type)
{
    int class = objects_class_of(reader, type);
    if (class < 0 && place != AT_RESULT && is_written_through(type))
        class = objects_class_of(reader, type_written_pointee(type));
    const char *name = class < 0 ? handles_at(reader, declaration, place).class : NULL;
    if (!name)
        return class;
    class = class_of(reader, g_hash_table_lookup(reader->usages, name));
    /* With no pool in the API, what looked like a block being freed is a handle being destroyed. */
    bool handle = class < 0 && !place && strcmp(name, BLOCK_CLASS) == 0;
    return handle
               ? class_of(reader, g_hash_table_lookup(reader->usages,
                                                      handles_pointer_class(reader, declaration)))
               : class;
}

/* Only duet's own functions give descriptors. One from the subject may be closed by it. */
int objects_class_at(struct reader *reader, const struct declaration *declaration, int place)
{
    CXType type = place == AT_RESULT ? declaration->result : declaration->types[place];
    int class = own_class_at(reader, declaration, place, type);
    if (class >= 0 || !type_is_integer(type) || (place == AT_RESULT && !declaration->built_in) ||
        !descriptors_at(reader, declaration, place))
        return class;
    struct usage *usage = usage_named(reader, DESCRIPTOR_CLASS, type);
    usage->made = usage->taken = true;
    return class_of(reader, usage);
}
