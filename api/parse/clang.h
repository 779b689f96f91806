/* Small queries on libclang's strings, cursors and types. */
#ifndef DUET_API_PARSE_CLANG_H
#define DUET_API_PARSE_CLANG_H

#include <clang-c/Index.h>
#include <stdbool.h>

/* Disposes of `string`, and returns a copy that the caller frees. The copy is never NULL. */
char *take_string(CXString string);

/* Returns the file that holds the cursor, or that holds the macro call which produced it. */
CXFile cursor_file(CXCursor cursor);

/* Returns the word that the declaration begins with, before macros are expanded. The caller frees
 * it. */
char *cursor_first_word(CXCursor cursor);

/* Returns the canonical type that a pointer points to, or that an array or a function decays to a
 * pointer to. For any other type the result is invalid. */
CXType type_pointee(CXType type);

/* Returns the pointee as it is written, so that a typedef of a handle keeps its name. */
CXType type_written_pointee(CXType type);

/* Strips the elaborated type in which libclang 16 and later wrap every type name. */
CXType type_named(CXType type);

bool type_points_to_const(CXType type);

/* Returns whether the type is an integer of at most 64 bits. Enums and bool do not count. */
bool type_is_integer(CXType type);

/* These return whether the type points to void, or to plain char. */
bool type_is_void_pointer(CXType type);
bool type_is_string(CXType type);

/* Returns `name` joined with that of the type's typedef, if it has one. The caller frees it. */
char *type_name_hints(CXType type, const char *name);

#endif
