#include "api/parse/clang.h"

#include <glib.h>

char *take_string(CXString string)
{
    char *text = g_strdup(clang_getCString(string) ? clang_getCString(string) : "");
    clang_disposeString(string);
    return text;
}

CXFile cursor_file(CXCursor cursor)
{
    CXFile file;
    clang_getExpansionLocation(clang_getCursorLocation(cursor), &file, NULL, NULL, NULL);
    return file;
}

char *cursor_first_word(CXCursor cursor)
{
    CXFile file;
    unsigned start;
    size_t size = 0;
    clang_getExpansionLocation(clang_getRangeStart(clang_getCursorExtent(cursor)), &file, NULL,
                               NULL, &start);
    const char *text =
        file ? clang_getFileContents(clang_Cursor_getTranslationUnit(cursor), file, &size) : NULL;
    size_t end = start;
    while (text && end < size && (g_ascii_isalnum(text[end]) || text[end] == '_'))
        end++;
    return end > start ? g_strndup(text + start, end - start) : g_strdup("");
}

CXType type_pointee(CXType type)
{
    type = clang_getCanonicalType(type);
    if (type.kind == CXType_FunctionProto || type.kind == CXType_FunctionNoProto)
        return type;
    CXType element = clang_getArrayElementType(type);
    return element.kind != CXType_Invalid ? element : clang_getPointeeType(type);
}

CXType type_named(CXType type)
{
    return type.kind == CXType_Elaborated ? clang_Type_getNamedType(type) : type;
}

/* In a canonical type, the qualifier of an array's elements is on the array. */
bool type_points_to_const(CXType type)
{
    CXType canonical = clang_getCanonicalType(type);
    return clang_isConstQualifiedType(clang_getArrayElementType(canonical).kind == CXType_Invalid
                                          ? type_pointee(type)
                                          : canonical);
}

bool type_is_integer(CXType type)
{
    enum CXTypeKind kind = clang_getCanonicalType(type).kind;
    return kind >= CXType_Char_U && kind <= CXType_LongLong && kind != CXType_UInt128;
}

bool type_is_void_pointer(CXType type)
{
    return type_pointee(type).kind == CXType_Void;
}

bool type_is_string(CXType type)
{
    return type_pointee(type).kind == CXType_Char_S || type_pointee(type).kind == CXType_Char_U;
}

char *type_name_hints(CXType type, const char *name)
{
    g_autofree char *alias = type_named(type).kind == CXType_Typedef
                                 ? take_string(clang_getTypedefName(type_named(type)))
                                 : NULL;
    return g_strjoin(*name && alias ? "_" : "", name, alias, NULL);
}

CXType type_written_pointee(CXType type)
{
    while (type_named(type).kind == CXType_Typedef)
        type = clang_getTypedefDeclUnderlyingType(clang_getTypeDeclaration(type_named(type)));
    CXType element = clang_getArrayElementType(type);
    return element.kind != CXType_Invalid ? element : clang_getPointeeType(type);
}
