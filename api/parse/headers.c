#include "api/parse/headers.h"

#include "api/clang_flags.h"
#include "api/spelling.h"

#include <dlfcn.h>
#include <fnmatch.h>
#include <gnu/lib-names.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_DIAGNOSTICS = 8 };

static void declaration_free(void *data)
{
    struct declaration *declaration = data;
    g_free(declaration->name);
    g_ptr_array_unref(declaration->limits);
    for (unsigned i = 0; i < MAX_ARITY; i++)
        g_free(declaration->names[i]);
    g_free(declaration);
}

/* Function bodies are skipped, because gcc accepts some that libclang does not. */
static CXTranslationUnit parse(const struct parsed_headers *headers, const char *text,
                               unsigned options)
{
    struct CXUnsavedFile file = {"duet-headers.c", text, strlen(text)};
    g_autoptr(GPtrArray) arguments = clang_flags_adapt(headers->set->flags);
    list_add(arguments, "-w");
    list_add(arguments, "-fparse-all-comments");
    list_add(arguments, "-fretain-comments-from-system-headers");
    list_add(arguments, "-ferror-limit=0");
    return clang_parseTranslationUnit(headers->index, file.Filename,
                                      (const char *const *)arguments->pdata, (int)arguments->len,
                                      &file, 1, options | CXTranslationUnit_SkipFunctionBodies);
}

/* An error with no source location is about a flag that libclang does not know, and is ignored. */
static bool check_diagnostics(CXTranslationUnit unit, GError **error)
{
    g_autoptr(GPtrArray) errors = list_new();
    for (unsigned i = 0; i < clang_getNumDiagnostics(unit); i++) {
        CXDiagnostic diagnostic = clang_getDiagnostic(unit, i);
        CXFile file;
        clang_getExpansionLocation(clang_getDiagnosticLocation(diagnostic), &file, NULL, NULL,
                                   NULL);
        enum CXDiagnosticSeverity severity = clang_getDiagnosticSeverity(diagnostic);
        if (severity == CXDiagnostic_Fatal || (severity == CXDiagnostic_Error && file))
            g_ptr_array_add(errors, take_string(clang_formatDiagnostic(
                                        diagnostic, clang_defaultDiagnosticDisplayOptions())));
        clang_disposeDiagnostic(diagnostic);
    }
    if (errors->len > MAX_DIAGNOSTICS) {
        char *rest = g_strdup_printf("and %u more", errors->len - MAX_DIAGNOSTICS);
        g_ptr_array_remove_range(errors, MAX_DIAGNOSTICS, errors->len - MAX_DIAGNOSTICS);
        g_ptr_array_add(errors, rest);
    }
    g_autofree char *text = list_join(errors, "\n");
    return !errors->len || refuse(error, "the headers do not parse:\n%s", text);
}

static bool is_named_header(const struct parsed_headers *headers, CXFile file)
{
    FOR_EACH (const char, header, headers->set->paths)
        if (clang_File_isEqual(file, clang_getFile(headers->unit, header)))
            return true;
    return false;
}

struct gathering {
    struct parsed_headers *headers;
    GHashTable *by_name;
    void *libc, *libm;
    CXFile file; /* the file of the last function */
    bool own;    /* that file is a header that the user named */
};

/* These are in libc_nonshared.a or in the compiler, so dlsym does not find them. */
static bool is_linked_statically(const char *name)
{
    static const char *const names[] = {"alloca", "atexit", "at_quick_exit", "pthread_atfork",
                                        NULL};
    return g_strv_contains(names, name);
}

static bool belongs_to_libc(const struct gathering *gathering, CXCursor cursor, const char *name)
{
    return clang_Location_isInSystemHeader(clang_getCursorLocation(cursor)) &&
           (*name == '_' || is_linked_statically(name) || dlsym(gathering->libc, name) ||
            dlsym(gathering->libm, name));
}

static enum CXVisitorResult choose_member(CXCursor field, CXClientData data)
{
    CXType *chosen = data, type = clang_getCursorType(field);
    g_autofree char *name = take_string(clang_getCursorSpelling(field));
    bool is_public = *name != '_';
    *chosen = is_public || chosen->kind == CXType_Invalid ? type : *chosen;
    return is_public ? CXVisit_Break : CXVisit_Continue;
}

/* A caller passes a transparent union as any of its members. libclang does not show the attribute,
 * but prints it. */
static CXType passed_as(CXType type)
{
    CXCursor declaration = clang_getTypeDeclaration(clang_getCanonicalType(type));
    if (clang_getCursorKind(declaration) != CXCursor_UnionDecl)
        return type;
    g_autofree char *text = take_string(clang_getCursorPrettyPrinted(declaration, NULL));
    CXType member = {.kind = CXType_Invalid};
    if (strstr(text, "transparent_union"))
        clang_Type_visitFields(clang_getCanonicalType(type), choose_member, &member);
    return member.kind == CXType_Pointer ? member : type;
}

static void describe(struct declaration *declaration, CXCursor cursor)
{
    CXType type = clang_getCursorType(cursor);
    int arity = clang_getNumArgTypes(type);
    declaration->cursor = cursor;
    declaration->file = cursor_file(cursor);
    declaration->result = clang_getResultType(type);
    declaration->arity = (unsigned)MAX(arity, 0);
    for (unsigned i = 0; i < MIN(declaration->arity, MAX_ARITY); i++) {
        declaration->types[i] = passed_as(clang_getArgType(type, i));
        if (!declaration->names[i] || !*declaration->names[i]) {
            g_free(declaration->names[i]);
            declaration->names[i] =
                take_string(clang_getCursorSpelling(clang_Cursor_getArgument(cursor, i)));
        }
    }
}

static enum CXChildVisitResult gather(CXCursor cursor, CXCursor parent, CXClientData data)
{
    (void)parent;
    struct gathering *gathering = data;
    if (clang_getCursorKind(cursor) != CXCursor_FunctionDecl)
        return CXChildVisit_Continue;
    if (cursor_file(cursor) != gathering->file) {
        gathering->file = cursor_file(cursor);
        gathering->own = is_named_header(gathering->headers, gathering->file);
    }
    g_autofree char *name = take_string(clang_getCursorSpelling(cursor));
    if (!gathering->own && belongs_to_libc(gathering, cursor, name))
        return CXChildVisit_Continue;
    bool built_in = clang_Location_isFromMainFile(clang_getCursorLocation(cursor));
    struct declaration *declaration = g_hash_table_lookup(gathering->by_name, name);
    if (!declaration) {
        declaration = g_new0(struct declaration, 1);
        declaration->name = g_steal_pointer(&name);
        declaration->limits = list_new();
        g_hash_table_insert(gathering->by_name, declaration->name, declaration);
        g_ptr_array_add(built_in ? gathering->headers->built_ins : gathering->headers->declarations,
                        declaration);
    }
    declaration->built_in = built_in;
    declaration->own |= gathering->own;
    describe(declaration, cursor);
    return CXChildVisit_Continue;
}

/* A header that declares nothing itself stands for those that it includes from its directory. */
static void adopt_umbrella(const struct parsed_headers *headers)
{
    FOR_EACH (const struct declaration, declaration, headers->declarations)
        if (declaration->own)
            return;
    FOR_EACH (const char, header, headers->set->paths) {
        g_autofree char *parent = g_path_get_dirname(header), *directory = realpath(parent, NULL);
        FOR_EACH (struct declaration, declaration, headers->declarations) {
            g_autofree char *name = take_string(clang_getFileName(declaration->file)),
                            *path = realpath(name, NULL);
            declaration->own |= directory && path && g_str_has_prefix(path, directory);
        }
    }
}

static bool parse_unit(struct parsed_headers *headers, GError **error)
{
    clang_disposeTranslationUnit(headers->unit);
    headers->unit =
        parse(headers, api_built_ins(NULL), CXTranslationUnit_DetailedPreprocessingRecord);
    return headers->unit
               ? check_diagnostics(headers->unit, error)
               : refuse(error, "libclang cannot read the headers with these compiler flags");
}

void headers_free(struct parsed_headers *headers)
{
    g_ptr_array_unref(headers->declarations);
    g_ptr_array_unref(headers->built_ins);
    clang_disposeTranslationUnit(headers->unit);
    clang_disposeIndex(headers->index);
    g_free(headers);
}

struct parsed_headers *headers_parse(struct header_set *set, GError **error)
{
    struct parsed_headers *headers = g_new(struct parsed_headers, 1);
    *headers = (struct parsed_headers){set, clang_createIndex(false, false), NULL,
                                       g_ptr_array_new_with_free_func(declaration_free),
                                       g_ptr_array_new_with_free_func(declaration_free)};
    if (!parse_unit(headers, error) &&
        !(header_set_assume_libc(set) && parse_unit(headers, NULL))) {
        headers_free(headers);
        return NULL;
    }
    g_clear_error(error);
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    struct gathering gathering = {
        headers, by_name, dlopen(LIBC_SO, RTLD_LAZY), dlopen(LIBM_SO, RTLD_LAZY), NULL, false};
    clang_visitChildren(clang_getTranslationUnitCursor(headers->unit), gather, &gathering);
    adopt_umbrella(headers);
    return headers;
}

static enum CXChildVisitResult find_type(CXCursor cursor, CXCursor parent, CXClientData pattern)
{
    (void)parent;
    enum CXCursorKind kind = clang_getCursorKind(cursor);
    if (kind != CXCursor_TypedefDecl && kind != CXCursor_StructDecl && kind != CXCursor_UnionDecl)
        return CXChildVisit_Continue;
    g_autofree char *name = take_string(clang_getTypeSpelling(clang_getCursorType(cursor)));
    g_autofree char *tag = take_string(clang_getCursorSpelling(cursor));
    return fnmatch(pattern, name, 0) && fnmatch(pattern, tag, 0) ? CXChildVisit_Continue
                                                                 : CXChildVisit_Break;
}

bool headers_declare_type(const struct parsed_headers *headers, const char *pattern)
{
    return clang_visitChildren(clang_getTranslationUnitCursor(headers->unit), find_type,
                               (void *)pattern);
}

static void macro_free(void *data)
{
    g_free(((struct macro *)data)->text);
    g_free(((struct macro *)data)->name);
    g_free(data);
}

struct macro_search {
    GHashTable *files; /* that declare functions of the API */
    GString *probes;
    GPtrArray *macros;
};

static enum CXChildVisitResult add_enumerator(CXCursor cursor, CXCursor parent, CXClientData macros)
{
    if (clang_getCursorKind(cursor) == CXCursor_EnumConstantDecl)
        *APPEND(macros, struct macro) =
            (struct macro){.name = take_string(clang_getCursorSpelling(cursor)),
                           .value = clang_getEnumConstantDeclUnsignedValue(cursor),
                           .has_own_type = !clang_Cursor_isAnonymous(parent)};
    return CXChildVisit_Continue;
}

/* Returns the text of a macro that is one string literal with no escapes, or NULL. */
static char *string_of(CXCursor macro)
{
    CXTranslationUnit unit = clang_Cursor_getTranslationUnit(macro);
    CXToken *tokens;
    unsigned count;
    clang_tokenize(unit, clang_getCursorExtent(macro), &tokens, &count);
    g_autofree char *body =
        count == 2 ? take_string(clang_getTokenSpelling(unit, tokens[1])) : NULL;
    clang_disposeTokens(unit, tokens, count);
    return body && *body == '"' && !strchr(body, '\\') ? g_strndup(body + 1, strlen(body) - 2)
                                                       : NULL;
}

static enum CXChildVisitResult write_probe(CXCursor cursor, CXCursor parent, CXClientData data)
{
    (void)parent;
    struct macro_search *search = data;
    if (clang_getCursorKind(cursor) == CXCursor_EnumDecl &&
        g_hash_table_contains(search->files, cursor_file(cursor)))
        clang_visitChildren(cursor, add_enumerator, search->macros);
    if (clang_getCursorKind(cursor) != CXCursor_MacroDefinition ||
        clang_Cursor_isMacroFunctionLike(cursor) ||
        !g_hash_table_contains(search->files, cursor_file(cursor)))
        return CXChildVisit_Continue;
    g_autofree char *name = take_string(clang_getCursorSpelling(cursor));
    char *text = string_of(cursor);
    if (text)
        *APPEND(search->macros, struct macro) =
            (struct macro){.name = g_strdup(name), .text = text};
    else
        g_string_append_printf(search->probes, "static const unsigned long duet_%s = (%s);\n", name,
                               name);
    return CXChildVisit_Continue;
}

static enum CXChildVisitResult read_probe(CXCursor cursor, CXCursor parent, CXClientData macros)
{
    (void)parent;
    if (clang_getCursorKind(cursor) != CXCursor_VarDecl ||
        !clang_Location_isFromMainFile(clang_getCursorLocation(cursor)))
        return CXChildVisit_Continue;
    CXEvalResult result = clang_Cursor_Evaluate(cursor);
    if (!result)
        return CXChildVisit_Continue;
    if (clang_EvalResult_getKind(result) == CXEval_Int) {
        g_autofree char *name = take_string(clang_getCursorSpelling(cursor));
        *APPEND(macros, struct macro) =
            (struct macro){.name = g_strdup(name + strlen("duet_")),
                           .value = clang_EvalResult_getAsUnsigned(result)};
    }
    clang_EvalResult_dispose(result);
    return CXChildVisit_Continue;
}

static GHashTable *files_of(const GPtrArray *declarations)
{
    GHashTable *files = g_hash_table_new(NULL, NULL);
    FOR_EACH (const struct declaration, declaration, declarations)
        if (declaration)
            g_hash_table_add(files, declaration->file);
    return files;
}

/* libclang does not evaluate macros, so a second parse initialises a variable with each. */
GPtrArray *headers_macros(const struct parsed_headers *headers, const GPtrArray *declarations)
{
    g_autoptr(GHashTable) files = files_of(declarations);
    g_autoptr(GString) probes = g_string_new(NULL);
    GPtrArray *macros = g_ptr_array_new_with_free_func(macro_free);
    clang_visitChildren(clang_getTranslationUnitCursor(headers->unit), write_probe,
                        &(struct macro_search){files, probes, macros});
    CXTranslationUnit unit = parse(headers, probes->str, CXTranslationUnit_KeepGoing);
    if (unit) {
        clang_visitChildren(clang_getTranslationUnitCursor(unit), read_probe, macros);
        clang_disposeTranslationUnit(unit);
    }
    return macros;
}

struct wrapper_search {
    CXTranslationUnit unit;
    GHashTable *files;
    GPtrArray *texts;
};

static enum CXChildVisitResult add_wrapper(CXCursor cursor, CXCursor parent, CXClientData data)
{
    (void)parent;
    const struct wrapper_search *search = data;
    if (clang_getCursorKind(cursor) != CXCursor_MacroDefinition ||
        !clang_Cursor_isMacroFunctionLike(cursor) ||
        !g_hash_table_contains(search->files, cursor_file(cursor)))
        return CXChildVisit_Continue;
    CXSourceRange extent = clang_getCursorExtent(cursor);
    unsigned start, end;
    clang_getFileLocation(clang_getRangeStart(extent), NULL, NULL, NULL, &start);
    clang_getFileLocation(clang_getRangeEnd(extent), NULL, NULL, NULL, &end);
    const char *contents = clang_getFileContents(search->unit, cursor_file(cursor), NULL);
    if (contents)
        g_ptr_array_add(search->texts, g_strndup(contents + start, end - start));
    return CXChildVisit_Continue;
}

GPtrArray *headers_function_macros(const struct parsed_headers *headers,
                                   const GPtrArray *declarations)
{
    g_autoptr(GHashTable) files = files_of(declarations);
    struct wrapper_search search = {headers->unit, files, list_new()};
    clang_visitChildren(clang_getTranslationUnitCursor(headers->unit), add_wrapper, &search);
    return search.texts;
}
