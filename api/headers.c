/* Parses the headers with libclang. */
#include "api/reader.h"

#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <string.h>

enum { MAX_DIAGNOSTICS = 8 };

char *take_string(CXString string)
{
    char *text = g_strdup(clang_getCString(string) ? clang_getCString(string) : "");
    clang_disposeString(string);
    return text;
}

void declaration_free(void *data)
{
    struct declaration *declaration = data;
    g_free(declaration->name);
    for (unsigned i = 0; i < MAX_ARITY; i++)
        g_free(declaration->names[i]);
    g_free(declaration);
}

/* Bodies are the compiler's to judge: gcc accepts some that libclang does not. */
static CXTranslationUnit parse(const struct reader *reader, const char *text, unsigned options)
{
    const GPtrArray *flags = reader->recipe->header_flags;
    struct CXUnsavedFile file = {"duet-headers.c", text, strlen(text)};
    g_autoptr(GPtrArray) arguments = list_new();
    list_add_all(arguments, flags);
    list_add(arguments, "-w");
    list_add(arguments, "-fparse-all-comments");
    list_add(arguments, "-ferror-limit=0");
    return clang_parseTranslationUnit(reader->index, file.Filename,
                                      (const char *const *)arguments->pdata, (int)arguments->len,
                                      &file, 1, options | CXTranslationUnit_SkipFunctionBodies);
}

/* An error with no place is about a flag that only the real compiler needs to know. */
static bool check_diagnostics(CXTranslationUnit unit, GError **error)
{
    g_autoptr(GPtrArray) errors = list_new();
    for (unsigned i = 0; i < clang_getNumDiagnostics(unit) && errors->len < MAX_DIAGNOSTICS; i++) {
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
    g_autofree char *text = list_join(errors, "\n");
    return !errors->len || refuse(error, "the headers do not parse:\n%s", text);
}

static CXFile file_of(CXCursor cursor)
{
    CXFile file;
    clang_getExpansionLocation(clang_getCursorLocation(cursor), &file, NULL, NULL, NULL);
    return file;
}

static bool is_named_header(const struct reader *reader, CXFile file)
{
    FOR_EACH (const char, header, reader->recipe->headers)
        if (clang_File_isEqual(file, clang_getFile(reader->unit, header)))
            return true;
    return false;
}

struct gathering {
    struct reader *reader;
    GHashTable *by_name;
    void *libc, *libm;
    CXFile file; /* of the last function, and whether it is a named header */
    bool own;
};

static bool belongs_to_libc(const struct gathering *gathering, CXCursor cursor, const char *name)
{
    return clang_Location_isInSystemHeader(clang_getCursorLocation(cursor)) &&
           (*name == '_' || strcmp(name, "atexit") == 0 || strcmp(name, "alloca") == 0 ||
            dlsym(gathering->libc, name) || dlsym(gathering->libm, name));
}

static void describe(struct declaration *declaration, CXCursor cursor)
{
    CXType type = clang_getCursorType(cursor);
    int arity = clang_getNumArgTypes(type);
    declaration->cursor = cursor;
    declaration->file = file_of(cursor);
    declaration->result = clang_getResultType(type);
    declaration->arity = (unsigned)MAX(arity, 0);
    for (unsigned i = 0; i < MIN(declaration->arity, MAX_ARITY); i++) {
        declaration->types[i] = clang_getArgType(type, i);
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
    if (file_of(cursor) != gathering->file) {
        gathering->file = file_of(cursor);
        gathering->own = is_named_header(gathering->reader, gathering->file);
    }
    g_autofree char *name = take_string(clang_getCursorSpelling(cursor));
    if (!gathering->own && belongs_to_libc(gathering, cursor, name))
        return CXChildVisit_Continue;
    struct declaration *declaration = g_hash_table_lookup(gathering->by_name, name);
    if (!declaration) {
        declaration = g_new0(struct declaration, 1);
        declaration->name = g_steal_pointer(&name);
        g_hash_table_insert(gathering->by_name, declaration->name, declaration);
        g_ptr_array_add(gathering->reader->declarations, declaration);
    }
    declaration->own |= gathering->own;
    describe(declaration, cursor);
    return CXChildVisit_Continue;
}

/* A header that declares nothing itself stands for those that it includes from its directory. */
static void adopt_umbrella(const struct reader *reader)
{
    FOR_EACH (const struct declaration, declaration, reader->declarations)
        if (declaration->own)
            return;
    FOR_EACH (const char, header, reader->recipe->headers) {
        g_autofree char *directory = g_path_get_dirname(header);
        FOR_EACH (struct declaration, declaration, reader->declarations) {
            g_autofree char *path = take_string(clang_getFileName(declaration->file));
            declaration->own |= g_str_has_prefix(path, directory);
        }
    }
}

static bool parse_unit(struct reader *reader, GError **error)
{
    clang_disposeTranslationUnit(reader->unit);
    reader->unit = parse(reader, "", CXTranslationUnit_DetailedPreprocessingRecord);
    return reader->unit
               ? check_diagnostics(reader->unit, error)
               : refuse(error, "libclang cannot read the headers with these compiler flags");
}

bool headers_parse(struct reader *reader, GError **error)
{
    reader->index = clang_createIndex(false, false);
    if (!parse_unit(reader, error) &&
        !(recipe_assume_standard_headers(reader->recipe) && parse_unit(reader, NULL)))
        return false;
    g_clear_error(error);
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    struct gathering gathering = {
        reader, by_name, dlopen(LIBC_SO, RTLD_LAZY), dlopen(LIBM_SO, RTLD_LAZY), NULL, false};
    clang_visitChildren(clang_getTranslationUnitCursor(reader->unit), gather, &gathering);
    adopt_umbrella(reader);
    return true;
}

struct macro_search {
    GHashTable *files; /* that declare functions of the API */
    GString *probes;
};

static enum CXChildVisitResult write_probe(CXCursor cursor, CXCursor parent, CXClientData data)
{
    (void)parent;
    struct macro_search *search = data;
    if (clang_getCursorKind(cursor) != CXCursor_MacroDefinition ||
        clang_Cursor_isMacroFunctionLike(cursor) ||
        !g_hash_table_contains(search->files, file_of(cursor)))
        return CXChildVisit_Continue;
    g_autofree char *name = take_string(clang_getCursorSpelling(cursor));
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
        struct constant macro = {.value = clang_EvalResult_getAsUnsigned(result)};
        g_strlcpy(macro.text, name + strlen("duet_"), sizeof macro.text);
        g_array_append_val((GArray *)macros, macro);
    }
    clang_EvalResult_dispose(result);
    return CXChildVisit_Continue;
}

/* libclang does not evaluate macros, so a second parse gives each to a variable. */
const GArray *headers_macros(struct reader *reader)
{
    if (reader->macros)
        return reader->macros;
    g_autoptr(GHashTable) files = g_hash_table_new(NULL, NULL);
    g_autoptr(GString) probes = g_string_new(NULL);
    FOR_EACH (const struct declaration, declaration, reader->chosen)
        g_hash_table_add(files, declaration->file);
    clang_visitChildren(clang_getTranslationUnitCursor(reader->unit), write_probe,
                        &(struct macro_search){files, probes});
    reader->macros = g_array_new(false, false, sizeof(struct constant));
    CXTranslationUnit unit = parse(reader, probes->str, CXTranslationUnit_KeepGoing);
    if (unit) {
        clang_visitChildren(clang_getTranslationUnitCursor(unit), read_probe, reader->macros);
        clang_disposeTranslationUnit(unit);
    }
    return reader->macros;
}
