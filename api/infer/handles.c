#include "api/infer/handles.h"

#include <string.h>

#define ALLOCATING_WORDS "alloc allocate malloc calloc acquire borrow obtain lease checkout reserve"
#define RETURNING_WORDS "free release dealloc deallocate return recycle checkin back invalidate"
#define POOL_WORDS "pool slab arena allocator freelist mempool objpool"
#define OPENING_WORDS "create new open make alloc allocate register"

struct site {
    const struct reader *reader;
    const struct declaration *declaration;
    int place;
    const char *param; /* its name, or "" */
    struct topic *topic;
    struct handle handle;
};

static bool takes_object(const struct declaration *declaration)
{
    return declaration->arity && type_pointee(declaration->types[0]).kind == CXType_Record &&
           !type_points_to_const(declaration->types[0]);
}

static bool allocates(const struct declaration *declaration)
{
    return type_is_void_pointer(declaration->result) && letters_have(declaration->name, "alloc");
}

/* Returns the function that does nothing but take back a block, or NULL. */
static const struct declaration *find_deallocator(const struct reader *reader)
{
    FOR_EACH (const struct declaration, other, reader->chosen)
        if (other->arity == 1 && type_is_void_pointer(other->types[0]) &&
            letters_end_with(other->name, "free"))
            return other;
    return NULL;
}

static void weigh_taken_block(const struct site *site)
{
    const struct declaration *declaration = site->declaration, *deallocator;
    const char *name = declaration->name;
    bool last = site->place == (int)declaration->arity - 1 &&
                !words_have(site->param, "key arg user userdata opaque") &&
                (site->place || !words_have(site->param, "handle h ctx self"));
    evidence_from_name(site->topic, CLAIM_BLOCK, LIKELY,
                       provided(last, either(either(words_end_with(name, RETURNING_WORDS),
                                                    letters_end_with(name, "free")),
                                             provided(words_have(name, POOL_WORDS),
                                                      words_end_with(name, "put give")))));
    evidence_from_types(site->topic, CLAIM_BLOCK, LIKELY,
                        allocates(declaration) && letters_have(name, "realloc"),
                        "the function reallocates");
    deallocator = *site->param ? find_deallocator(site->reader) : NULL;
    if (deallocator && deallocator != declaration &&
        g_str_equal(deallocator->names[0], site->param) &&
        (!takes_object(declaration) || allocates(declaration)))
        evidence_add(site->topic,
                     (struct fact){CLAIM_BLOCK, SOURCE_NAME, POSSIBLE,
                                   .reason = intern_printf("%s gives its parameter the same name",
                                                           deallocator->name)});
}

static void weigh_block(const struct site *site)
{
    const char *name = site->declaration->name;
    if (!site->handle.given) {
        weigh_taken_block(site);
        return;
    }
    evidence_from_name(
        site->topic, CLAIM_BLOCK, LIKELY,
        either(either(words_have(name, ALLOCATING_WORDS), letters_have(name, "alloc")),
               provided(words_have(name, POOL_WORDS), words_have(name, "get take"))));
}

static void weigh_handle(const struct site *site)
{
    bool pointer = type_is_void_pointer(site->handle.type);
    g_autofree char *alias = type_name_hints(site->handle.type, "");
    if (takes_object(site->declaration) || words_have(alias, "status error err errno result"))
        return;
    if (site->handle.given)
        evidence_from_name(site->topic, CLAIM_OBJECT, LIKELY,
                           provided(!words_have(site->declaration->name, "is has"),
                                    words_have(site->declaration->name, OPENING_WORDS)));
    else if (!site->place && !pointer)
        evidence_from_name(site->topic, CLAIM_OBJECT, LIKELY,
                           words_end_with(site->param, "handle h hd hnd id fd desc descriptor"));
    else if (!site->place && !evidence_for(site->topic, CLAIM_BLOCK))
        evidence_from_types(site->topic, CLAIM_OBJECT, POSSIBLE, true, "it is a leading void *");
}

/* Returns what follows `stem` in the name of a function, or NULL if it does not start so. */
static const char *after_stem(const struct declaration *declaration, const char *stem,
                              size_t length)
{
    return strncmp(declaration->name, stem, length) == 0 ? declaration->name + length : NULL;
}

static bool makes_string(const struct declaration *declaration, const char *stem, size_t length)
{
    const char *verb = after_stem(declaration, stem, length);
    return verb && type_is_string(declaration->result) &&
           words_start_with(verb, "new create make intern");
}

/* A family of functions has strings as handles if STEM_new returns one and STEM_free takes only
 * one. Returns the length of the stem that the function shares with such a family, or 0. */
static size_t string_family(const struct reader *reader, const struct declaration *declaration)
{
    FOR_EACH (const struct declaration, ender, reader->chosen) {
        if (ender->arity != 1 || !type_is_string(ender->types[0]))
            continue;
        const char *verb = letters_end_with(ender->name, ENDING_WORDS " decref");
        size_t length = verb ? strlen(ender->name) - strlen(verb) : 0;
        if (!length || !after_stem(declaration, ender->name, length))
            continue;
        FOR_EACH (const struct declaration, maker, reader->chosen)
            if (makes_string(maker, ender->name, length))
                return length;
    }
    return 0;
}

static void weigh_string(const struct site *site)
{
    const struct declaration *declaration = site->declaration;
    size_t stem = site->place <= 0 ? string_family(site->reader, declaration) : 0;
    bool maker = makes_string(declaration, declaration->name, stem);
    bool passes_on = declaration->arity && type_is_string(declaration->types[0]) &&
                     clang_equalTypes(declaration->result, declaration->types[0]);
    evidence_from_types(site->topic, CLAIM_OBJECT, LIKELY,
                        stem && (site->handle.given ? maker || passes_on : !maker),
                        "functions of this prefix make such a string and end it");
}

/* A role in duet.json for the function says what its plain values are. */
static void weigh_role(const struct site *site)
{
    const struct topic *function = reader_topic(site->reader, site->declaration, AT_FUNCTION);
    bool ends = evidence_configured(function, CLAIM_DESTRUCTOR) ||
                evidence_configured(function, CLAIM_RETAINS);
    bool implied = site->place == AT_RESULT ? evidence_configured(function, CLAIM_CONSTRUCTOR)
                                            : ends && !site->place;
    evidence_from_types(site->topic, CLAIM_OBJECT, POSSIBLE, implied,
                        "its function's role needs one");
}

/* Returns the name without its last word if that is in the vocabulary, or NULL. It is interned. */
static const char *stem_before(const char *name, const char *vocabulary)
{
    const char *verb = words_end_with(name, vocabulary);
    size_t length = verb ? strlen(name) - strlen(verb) : 0;
    return length && !g_ascii_strcasecmp(name + length, verb)
               ? intern_printf("%.*s", (int)length, name)
               : NULL;
}

static const char *counting_stem(const struct declaration *declaration, const char *vocabulary)
{
    return declaration->arity == 1 && type_is_void_pointer(declaration->types[0])
               ? stem_before(declaration->name, vocabulary)
               : NULL;
}

/* Two functions that count the references of a `void *` which nothing makes are for objects of
 * every type. Returns what they call their parameter, or NULL. */
static const char *name_of_any_object(const struct reader *reader)
{
    FOR_EACH (const struct declaration, releaser, reader->chosen) {
        const char *stem = counting_stem(releaser, "unref decref release");
        if (!stem || !*releaser->names[0] || g_ptr_array_find(reader->families, stem, NULL))
            continue;
        FOR_EACH (const struct declaration, retainer, reader->chosen)
            if (counting_stem(retainer, "ref incref retain") == stem)
                return releaser->names[0];
    }
    return NULL;
}

/* A family has a function that makes a `void *` and one that ends it, with one stem. */
void handles_find_families(struct reader *reader)
{
    g_autoptr(GHashTable) made = g_hash_table_new(NULL, NULL);
    reader->families = g_ptr_array_new();
    FOR_EACH (const struct declaration, maker, reader->chosen)
        if (type_is_void_pointer(maker->result) && !takes_object(maker))
            g_hash_table_add(made, (void *)stem_before(maker->name, "create new open make"));
    FOR_EACH (const struct declaration, ender, reader->chosen) {
        const char *stem = ender->arity == 1 ? stem_before(ender->name, ENDING_WORDS) : NULL;
        if (stem && g_hash_table_remove(made, stem))
            g_ptr_array_add(reader->families, (void *)stem);
    }
    reader->any_object = name_of_any_object(reader);
}

/* Where an API has several families, the longest stem of a function says whose handle it has. */
const char *handles_pointer_class(const struct reader *reader,
                                  const struct declaration *declaration)
{
    const char *best = "";
    FOR_EACH (const char, stem, reader->families)
        if (g_str_has_prefix(declaration->name, stem) && strlen(stem) > strlen(best))
            best = stem;
    size_t length = strlen(best) - (g_str_has_suffix(best, "_") ? 1 : 0);
    return length && reader->families->len > 1 ? intern_printf("handle %.*s", (int)length, best)
                                               : POINTER_CLASS;
}

static bool is_written_handle(const struct site *site, CXType type)
{
    CXType target = type_pointee(type);
    return type_is_void_pointer(target) || (type_is_integer(target) && !type_is_string(type) &&
                                            (words_have(site->param, "handle h id") ||
                                             evidence_configured(site->topic, CLAIM_OBJECT)));
}

struct handle handles_at(const struct reader *reader, const struct declaration *declaration,
                         int place)
{
    CXType type = place == AT_RESULT ? declaration->result : declaration->types[place];
    struct site site = {reader,
                        declaration,
                        place,
                        place == AT_RESULT ? "" : declaration->names[place],
                        reader_topic(reader, declaration, place),
                        {NULL, type, place == AT_RESULT}};
    if (place != AT_RESULT && is_written_handle(&site, type))
        site.handle = (struct handle){NULL, type_pointee(type),
                                      !words_end_with(declaration->name, ENDING_WORDS)};
    bool pointer = type_is_void_pointer(site.handle.type),
         string = type_is_string(site.handle.type);
    if (!pointer && !string && !type_is_integer(site.handle.type))
        return site.handle;
    if (pointer)
        weigh_block(&site);
    if (string)
        weigh_string(&site);
    else
        weigh_handle(&site);
    weigh_role(&site);
    bool is_any = pointer && !site.handle.given && g_strcmp0(site.param, reader->any_object) == 0;
    evidence_from_types(site.topic, CLAIM_OBJECT, STRONG, is_any,
                        "the functions that count references give their parameter this name");
    claim_set plain =
        pointer || string ? CLAIM(ITEM) | CLAIM(BUFFER) | CLAIM(STRING) : CLAIM(NUMBER);
    bool configured = evidence_configured(site.topic, CLAIM_VALUE);
    for (enum claim claim = CLAIM_NONE; claim < CLAIM_COUNT; claim++)
        configured |= (plain >> claim & 1) && evidence_configured(site.topic, claim);
    enum claim claim = evidence_decide(site.topic,
                                       CLAIM(OBJECT) | CLAIM_IF(pointer, BLOCK) |
                                           (configured ? plain | CLAIM(VALUE) : 0),
                                       CLAIM_NONE);
    if (claim == CLAIM_BLOCK)
        site.handle.class = BLOCK_CLASS;
    else if (claim == CLAIM_OBJECT)
        site.handle.class = is_any    ? ANY_CLASS
                            : pointer ? handles_pointer_class(reader, declaration)
                            : string  ? "handle string"
                                      : "handle";
    return site.handle;
}
