#include "fix/patch/source.h"

#include "api/api.h"

#include <clang-c/Index.h>

struct parsing {
    struct source *source;
    CXFile file;
    struct routine *routine;
    unsigned length; /* of the text */
};

static const char *intern_string(CXString string)
{
    const char *interned = g_intern_string(clang_getCString(string));
    clang_disposeString(string);
    return interned;
}

/* A place in a macro counts as that of the macro's name. */
static unsigned offset_of(CXSourceLocation location)
{
    unsigned offset;
    clang_getExpansionLocation(location, NULL, NULL, NULL, &offset);
    return offset;
}

static unsigned begin_of(CXCursor cursor)
{
    return offset_of(clang_getRangeStart(clang_getCursorExtent(cursor)));
}

static unsigned end_of(CXCursor cursor)
{
    return offset_of(clang_getRangeEnd(clang_getCursorExtent(cursor)));
}

static bool is_in_file(const struct parsing *parsing, CXCursor cursor)
{
    CXFile file;
    clang_getExpansionLocation(clang_getCursorLocation(cursor), &file, NULL, NULL, NULL);
    return clang_File_isEqual(file, parsing->file);
}

static unsigned line_at(const struct parsing *parsing, CXCursor near, unsigned offset)
{
    unsigned line;
    clang_getFileLocation(
        clang_getLocationForOffset(clang_Cursor_getTranslationUnit(near), parsing->file, offset),
        NULL, &line, NULL, NULL);
    return line;
}

const char *source_text(const struct source *source, unsigned begin, unsigned end)
{
    return intern_printf("%.*s", (int)(MAX(begin, end) - begin), source->text + begin);
}

/* Returns the last character of the literal or comment that starts here, or else `at` itself. */
static const char *skip_opaque(const char *at)
{
    if (g_str_has_prefix(at, "/*"))
        return strstr(at + 2, "*/") ? strstr(at + 2, "*/") + 1 : at;
    if (g_str_has_prefix(at, "//"))
        return at + strcspn(at, "\n") - 1;
    if (*at != '"' && *at != '\'')
        return at;
    const char *end = at + 1;
    while (*end && *end != *at)
        end += *end == '\\' && end[1] ? 2 : 1;
    return *end ? end : at;
}

/* Returns the offset after the first `stop` that is outside all brackets, or 0 if there is none. */
static unsigned scan_to(const char *text, unsigned from, char stop)
{
    int depth = 0;
    for (const char *at = text + from; *at && depth >= 0; at = skip_opaque(at) + 1) {
        depth += !!strchr("([{", *at) - !!strchr(")]}", *at);
        if (*at == stop && !depth)
            return (unsigned)(at + 1 - text);
    }
    return 0;
}

static enum CXChildVisitResult add_child(CXCursor cursor, CXCursor parent, CXClientData children)
{
    (void)parent;
    g_array_append_val((GArray *)children, cursor);
    return CXChildVisit_Continue;
}

static GArray *children_of(CXCursor cursor)
{
    GArray *children = g_array_new(false, false, sizeof(CXCursor));
    clang_visitChildren(cursor, add_child, children);
    return children;
}

static enum statement_kind kind_of(const char *text, CXCursor cursor, const GArray *children)
{
    bool has_body = children->len && begin_of(g_array_index(children, CXCursor,
                                                            children->len - 1)) > begin_of(cursor);
    switch (clang_getCursorKind(cursor)) {
    case CXCursor_CompoundStmt:
        return *text == '{' ? STATEMENT_BLOCK : STATEMENT_PLAIN;
    case CXCursor_IfStmt:
        return has_body ? STATEMENT_IF : STATEMENT_PLAIN;
    case CXCursor_ForStmt:
    case CXCursor_WhileStmt:
    case CXCursor_DoStmt:
        return has_body ? STATEMENT_LOOP : STATEMENT_PLAIN;
    case CXCursor_SwitchStmt:
        return has_body ? STATEMENT_SWITCH : STATEMENT_PLAIN;
    case CXCursor_LabelStmt:
    case CXCursor_CaseStmt:
    case CXCursor_DefaultStmt:
        return has_body ? STATEMENT_LABEL : STATEMENT_PLAIN;
    case CXCursor_DeclStmt:
        return STATEMENT_DECLARATION;
    case CXCursor_ReturnStmt:
        return STATEMENT_RETURN;
    case CXCursor_GotoStmt:
        return STATEMENT_GOTO;
    case CXCursor_BreakStmt:
        return STATEMENT_BREAK;
    case CXCursor_ContinueStmt:
        return STATEMENT_CONTINUE;
    default:
        return STATEMENT_PLAIN;
    }
}

static enum CXChildVisitResult find_call(CXCursor cursor, CXCursor parent, CXClientData name)
{
    (void)parent;
    if (clang_getCursorKind(cursor) != CXCursor_CallExpr)
        return CXChildVisit_Recurse;
    const char *callee = intern_string(clang_getCursorSpelling(cursor));
    if (g_str_has_prefix(callee, "__builtin"))
        return CXChildVisit_Recurse;
    *(const char **)name = callee;
    return CXChildVisit_Break;
}

/* The call may be all of a statement, or of the condition of an `if` that has no `else`. Its
 * result may be assigned to a variable, and in a condition be compared with a constant. */
static void note_call(const struct source *source, struct statement *statement)
{
    bool is_if = statement->kind == STATEMENT_IF;
    const struct statement *branch = is_if ? statement->parts->pdata[0] : NULL;
    g_autoptr(GRegex) start =
        g_regex_new(is_if ? "^if\\s*[(!\\s]+(?:(\\w+)\\s*=\\s*)?(\\w+)\\s*\\("
                          : "^(?:\\(void\\)\\s*|(\\w+)\\s*=\\s*)?(\\w+)\\s*\\(",
                    G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    unsigned end = branch ? branch->begin : statement->end;
    int length;
    if (!g_regex_match(start, source_text(source, statement->begin, end), 0, &match))
        return;
    g_match_info_fetch_pos(match, 0, NULL, &length);
    unsigned open = statement->begin + (unsigned)length,
             close = scan_to(source->text, open - 1, ')');
    if (!close || !g_regex_match_simple(is_if ? "^[)\\s]*([!=<]=?\\s*\\w+[)\\s]*)?$" : "^\\s*;$",
                                        source_text(source, close, end), G_REGEX_RAW, 0))
        return;
    g_autofree char *result = g_match_info_fetch(match, 1), *callee = g_match_info_fetch(match, 2),
                    *arguments = g_strdup(source_text(source, open, close - 1));
    statement->result = *result ? g_intern_string(result) : NULL;
    statement->callee = g_intern_string(callee);
    statement->arguments = g_intern_string(g_strstrip(arguments));
}

static const struct statement *read_statement(const struct parsing *parsing, CXCursor cursor,
                                              const struct statement *parent);

/* Returns where the last part ends. A macro may expand to several statements, which are one part.
 */
static unsigned read_parts(const struct parsing *parsing, struct statement *statement,
                           CXCursor cursor, const GArray *children)
{
    bool is_do = clang_getCursorKind(cursor) == CXCursor_DoStmt;
    unsigned first = statement->kind == STATEMENT_BLOCK || is_do ? 0
                     : statement->kind == STATEMENT_IF           ? 1
                                                                 : children->len - 1;
    unsigned end = statement->begin + 1;
    for (unsigned i = first; i < (is_do ? 1 : children->len); i++) {
        CXCursor child = g_array_index(children, CXCursor, i);
        if (begin_of(child) < end || !is_in_file(parsing, child))
            continue;
        const struct statement *part = read_statement(parsing, child, statement);
        g_ptr_array_add(statement->parts, (void *)part);
        end = part->end;
    }
    return is_do ? scan_to(parsing->source->text, end, ';') : end;
}

static const struct statement *read_statement(const struct parsing *parsing, CXCursor cursor,
                                              const struct statement *parent)
{
    const char *text = parsing->source->text;
    g_autoptr(GArray) children = children_of(cursor);
    unsigned begin = MIN(begin_of(cursor), parsing->length), end;
    struct statement *statement = APPEND(parsing->routine->statements, struct statement);
    *statement = (struct statement){.kind = kind_of(text + begin, cursor, children),
                                    .begin = begin,
                                    .parent = parent,
                                    .routine = parsing->routine,
                                    .parts = g_ptr_array_new()};
    if (statement->kind >= STATEMENT_BLOCK && statement->kind <= STATEMENT_LABEL)
        end = read_parts(parsing, statement, cursor, children);
    else
        end = scan_to(text, begin, ';');
    statement->end =
        MIN(statement->kind == STATEMENT_BLOCK || !end ? end_of(cursor) : end, parsing->length);
    statement->line = line_at(parsing, cursor, begin);
    statement->last_line = line_at(parsing, cursor, statement->end);
    if (statement->kind == STATEMENT_PLAIN ||
        (statement->kind == STATEMENT_IF && statement->parts->len == 1))
        note_call(parsing->source, statement);
    if (statement->callee && find_call(cursor, cursor, &statement->expansion) != CXChildVisit_Break)
        clang_visitChildren(cursor, find_call, &statement->expansion);
    return statement;
}

static void note_update(const struct parsing *parsing, CXCursor cursor)
{
    g_autoptr(GArray) operands = children_of(cursor);
    const struct source *source = parsing->source;
    if (!operands->len)
        return;
    CXCursor target = g_array_index(operands, CXCursor, 0),
             last = g_array_index(operands, CXCursor, operands->len - 1);
    unsigned begin = begin_of(cursor), end = end_of(cursor);
    bool is_unary = operands->len == 1, is_prefix = begin < begin_of(target);
    g_autofree char *sign =
        g_strdup(is_prefix ? source_text(source, begin, begin_of(target))
                           : source_text(source, end_of(target), is_unary ? end : begin_of(last)));
    if (g_strv_contains((const char *const[]){"++", "--", "+=", "-=", NULL}, g_strstrip(sign)))
        *APPEND(parsing->routine->updates, struct update) =
            (struct update){begin,
                            end,
                            line_at(parsing, cursor, begin),
                            source_text(source, begin_of(target), end_of(target)),
                            is_unary ? "1" : source_text(source, begin_of(last), end),
                            *sign == '+',
                            is_unary && !is_prefix};
}

static const char *unqualified_type(CXCursor cursor)
{
    g_autoptr(GString) type = g_string_new(
        intern_string(clang_getTypeSpelling(clang_getCanonicalType(clang_getCursorType(cursor)))));
    g_string_replace(type, "const", "", 0);
    g_string_replace(type, " ", "", 0);
    return g_intern_string(type->str);
}

static enum CXChildVisitResult read_inside(CXCursor cursor, CXCursor parent, CXClientData data)
{
    const struct parsing *parsing = data;
    enum CXCursorKind kind = clang_getCursorKind(cursor);
    if (!is_in_file(parsing, cursor))
        return CXChildVisit_Continue;
    if (kind == CXCursor_ParmDecl || kind == CXCursor_VarDecl)
        *APPEND(parsing->routine->locals, struct local) =
            (struct local){intern_string(clang_getCursorSpelling(cursor)), unqualified_type(cursor),
                           begin_of(cursor), clang_Cursor_getStorageClass(cursor) == CX_SC_Static};
    else if (kind == CXCursor_UnaryOperator || kind == CXCursor_CompoundAssignOperator)
        note_update(parsing, cursor);
    else if (kind == CXCursor_CompoundStmt && clang_getCursorKind(parent) == CXCursor_FunctionDecl)
        parsing->routine->body = read_statement(parsing, cursor, NULL);
    return CXChildVisit_Recurse;
}

static void free_statement(void *statement)
{
    g_ptr_array_unref(((struct statement *)statement)->parts);
    g_free(statement);
}

static void free_routine(void *data)
{
    struct routine *routine = data;
    g_ptr_array_unref(routine->statements);
    g_ptr_array_unref(routine->locals);
    g_ptr_array_unref(routine->updates);
    g_free(routine);
}

static enum CXChildVisitResult read_routine(CXCursor cursor, CXCursor parent, CXClientData data)
{
    struct parsing *parsing = data;
    GPtrArray *routines = parsing->source->routines;
    (void)parent;
    if (clang_getCursorKind(cursor) != CXCursor_FunctionDecl || !clang_isCursorDefinition(cursor) ||
        !is_in_file(parsing, cursor) ||
        source_routine(parsing->source, intern_string(clang_getCursorSpelling(cursor))))
        return CXChildVisit_Continue;
    parsing->routine = APPEND(routines, struct routine);
    *parsing->routine = (struct routine){
        .name = intern_string(clang_getCursorSpelling(cursor)),
        .result = intern_string(clang_getTypeSpelling(clang_getCursorResultType(cursor))),
        .begin = begin_of(cursor),
        .name_begin = offset_of(clang_getCursorLocation(cursor)),
        .statements = g_ptr_array_new_with_free_func(free_statement),
        .locals = g_ptr_array_new_with_free_func(g_free),
        .updates = g_ptr_array_new_with_free_func(g_free)};
    clang_visitChildren(cursor, read_inside, parsing);
    if (g_str_equal(parsing->routine->result, "_Bool"))
        parsing->routine->result = "bool";
    if (!parsing->routine->body || parsing->routine->body->kind != STATEMENT_BLOCK)
        g_ptr_array_remove_index(routines, routines->len - 1);
    return CXChildVisit_Continue;
}

/* gcc accepts some code that libclang does not. What libclang makes of it will do, since every
 * patch is compiled and tried. */
struct source *source_parse(const char *path, const GPtrArray *flags)
{
    char *text;
    if (!g_file_get_contents(path, &text, NULL, NULL))
        return NULL;
    struct source *source = g_new(struct source, 1);
    *source = (struct source){g_intern_string(path), text, strstr(text, "\r\n") ? "\r\n" : "\n",
                              g_ptr_array_new_with_free_func(free_routine)};
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    g_autoptr(GPtrArray) arguments = clang_flags_adapt(flags);
    list_add(arguments, "-w");
    list_add(arguments, "-ferror-limit=0");
    CXIndex index = clang_createIndex(0, 0);
    CXTranslationUnit unit =
        clang_parseTranslationUnit(index, absolute, (const char *const *)arguments->pdata,
                                   (int)arguments->len, NULL, 0, CXTranslationUnit_KeepGoing);
    if (unit)
        clang_visitChildren(
            clang_getTranslationUnitCursor(unit), read_routine,
            &(struct parsing){source, clang_getFile(unit, absolute), NULL, (unsigned)strlen(text)});
    else
        g_clear_pointer(&source, source_free);
    clang_disposeTranslationUnit(unit);
    clang_disposeIndex(index);
    return source;
}

void source_free(void *data)
{
    struct source *source = data;
    g_ptr_array_unref(source->routines);
    g_free(source->text);
    g_free(source);
}

const struct routine *source_routine(const struct source *source, const char *name)
{
    FOR_EACH (const struct routine, routine, source->routines)
        if (routine->name == name)
            return routine;
    return NULL;
}

const struct statement *source_statement_at(const struct source *source, unsigned line)
{
    const struct statement *found = NULL;
    FOR_EACH (const struct routine, routine, source->routines)
        FOR_EACH (const struct statement, statement, routine->statements)
            if (statement->kind != STATEMENT_BLOCK && statement->line <= line &&
                line <= statement->last_line)
                found = statement;
    return found;
}

const struct statement *statement_sibling(const struct statement *statement, int distance)
{
    const struct statement *block = statement->parent;
    unsigned at;
    if (block && block->kind == STATEMENT_LABEL && distance > 0)
        return statement_sibling(block, distance);
    if (!block || block->kind != STATEMENT_BLOCK || !g_ptr_array_find(block->parts, statement, &at))
        return NULL;
    at += (unsigned)distance;
    return at < block->parts->len ? block->parts->pdata[at] : NULL;
}
