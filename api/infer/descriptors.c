#include "api/infer/descriptors.h"

#define DESCRIPTOR_WORDS "fd fds fildes filedes fileno sockfd"

static bool is_only_int(const struct declaration *declaration, int place)
{
    for (int i = 0; i < (int)MIN(declaration->arity, MAX_ARITY); i++)
        if ((clang_getCanonicalType(declaration->types[i]).kind == CXType_Int) != (i == place) &&
            (i != place || type_pointee(declaration->types[i]).kind != CXType_Int))
            return false;
    return true;
}

/* Where the header names no parameter, only the function's name is left to go by. */
static const char *function_names_it(const struct declaration *declaration, int place)
{
    for (int i = 0; i < place; i++)
        if (clang_getCanonicalType(declaration->types[i]).kind == CXType_Int)
            return NULL;
    return provided(!*declaration->names[place] && type_is_integer(declaration->types[place]),
                    words_have(declaration->name, "fd fdopen descriptor"));
}

static const char *names_descriptor(const struct declaration *declaration, int place, CXType type)
{
    if (place == AT_RESULT)
        return provided(declaration->arity == 1 &&
                            type_pointee(declaration->types[0]).kind == CXType_Record,
                        words_end_with(declaration->name, "fd fdesc fileno"));
    const char *name = declaration->names[place];
    /* Portable code often names the type of a socket with a macro. */
    g_autofree char *written =
        cursor_first_word(clang_Cursor_getArgument(declaration->cursor, (unsigned)place));
    g_autofree char *alias = type_name_hints(type, g_str_has_suffix(written, "_t") ? written : "");
    return either(either(provided(!words_have(name, "max min num n count"),
                                  words_end_with(name, DESCRIPTOR_WORDS " sock socket")),
                         provided(is_only_int(declaration, place),
                                  either(letters_end_with(declaration->name, "fd"),
                                         provided(!type_is_integer(declaration->types[place]),
                                                  letters_have(declaration->name, "socketpair"))))),
                  words_end_with(alias, "fd file filehandle sock socket"));
}

bool descriptors_at(const struct reader *reader, const struct declaration *declaration, int place)
{
    CXType type = place == AT_RESULT ? declaration->result : declaration->types[place];
    if (place != AT_RESULT && type_pointee(type).kind != CXType_Invalid)
        type = type_written_pointee(type);
    if (clang_getCanonicalType(type).kind != CXType_Int)
        return false;
    struct topic *topic = reader_topic(reader, declaration, place);
    evidence_from_types(topic, CLAIM_DESCRIPTOR, CERTAIN, declaration->built_in, "duet makes it");
    evidence_from_name(topic, CLAIM_DESCRIPTOR, LIKELY, names_descriptor(declaration, place, type));
    if (place != AT_RESULT)
        evidence_from_name(topic, CLAIM_DESCRIPTOR, POSSIBLE,
                           function_names_it(declaration, place));
    return evidence_for(topic, CLAIM_DESCRIPTOR) &&
           evidence_decide(topic, CLAIM(DESCRIPTOR) | CLAIM(NUMBER), CLAIM_NUMBER) ==
               CLAIM_DESCRIPTOR;
}

static bool is_taken(const struct reader *reader, CXType made)
{
    FOR_EACH (const struct declaration, declaration, reader->chosen) {
        for (unsigned i = 0; i < MIN(declaration->arity, MAX_ARITY); i++) {
            CXType type = declaration->types[i];
            if (type_is_integer(made)
                    ? type_is_integer(type) && descriptors_at(reader, declaration, (int)i)
                    : clang_equalTypes(type_pointee(type), type_pointee(made)))
                return true;
        }
    }
    return false;
}

void descriptors_choose_makers(struct reader *reader)
{
    FOR_EACH (struct declaration, maker, reader->headers->built_ins)
        if (is_taken(reader, maker->result))
            g_ptr_array_add(reader->chosen, maker);
}
