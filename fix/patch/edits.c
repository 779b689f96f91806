#include "fix/patch/edits.h"

struct edit {
    unsigned begin, end;
    const char *text;
};

struct edits edits_start(const struct source *source)
{
    return (struct edits){source, g_array_new(false, false, sizeof(struct edit)), false, false};
}

void edits_replace(struct edits *edits, unsigned begin, unsigned end, const char *text)
{
    g_autoptr(GString) lines = g_string_new(text);
    g_string_replace(lines, "\r\n", "\n", 0);
    g_string_replace(lines, "\n", edits->source->line_end, 0);
    struct edit edit = {begin, end, g_intern_string(lines->str)};
    g_array_append_val(edits->list, edit);
}

/* An insertion comes before a replacement at the same place. GLib's sort is stable. */
static int compare_edits(const void *left, const void *right)
{
    const struct edit *a = left, *b = right;
    return a->begin != b->begin ? (int)a->begin - (int)b->begin : (int)a->end - (int)b->end;
}

unsigned edits_span(const struct edits *edits)
{
    unsigned begin = UINT_MAX, end = 0;
    for (unsigned i = 0; i < edits->list->len; i++) {
        begin = MIN(begin, g_array_index(edits->list, struct edit, i).begin);
        end = MAX(end, g_array_index(edits->list, struct edit, i).end);
    }
    return end - MIN(begin, end);
}

char *edits_finish(struct edits *edits)
{
    g_autoptr(GArray) list = edits->list;
    g_autoptr(GString) text = g_string_new(NULL);
    unsigned copied = 0;
    g_array_sort(list, compare_edits);
    for (unsigned i = 0; i < list->len; i++) {
        const struct edit *edit = &g_array_index(list, struct edit, i);
        if (edit->begin < copied)
            return NULL;
        g_string_append_len(text, edits->source->text + copied, edit->begin - copied);
        g_string_append(text, edit->text);
        copied = edit->end;
    }
    return list->len ? g_strconcat(text->str, edits->source->text + copied, NULL) : NULL;
}

static unsigned line_start(const struct source *source, unsigned offset)
{
    while (offset && source->text[offset - 1] != '\n')
        offset--;
    return offset;
}

static const char *indent_at(const struct source *source, unsigned offset)
{
    unsigned start = line_start(source, offset);
    return source_text(source, start, start + (unsigned)strspn(source->text + start, " \t"));
}

static bool starts_line(const struct source *source, unsigned offset)
{
    return line_start(source, offset) + strlen(indent_at(source, offset)) == offset;
}

/* Returns the end of the line if only a comment follows on it, and otherwise `offset`. */
static unsigned past_comment(const struct source *source, unsigned offset)
{
    unsigned end = offset + (unsigned)strcspn(source->text + offset, "\r\n");
    return g_regex_match_simple("^\\s*(//.*|/\\*((?!\\*/).)*\\*/\\s*)?$",
                                source_text(source, offset, end), G_REGEX_RAW, 0)
               ? end
               : offset;
}

static const char *indented(const char *lines, const char *separator)
{
    g_autoptr(GString) text = g_string_new(lines);
    g_string_replace(text, "\n", separator, 0);
    return g_intern_string(text->str);
}

static bool puts_braces_on_own_lines(const struct source *source)
{
    FOR_EACH (const struct routine, routine, source->routines)
        FOR_EACH (const struct statement, block, routine->statements)
            if (block->kind == STATEMENT_BLOCK && block->parent &&
                block->parent->kind == STATEMENT_IF)
                return starts_line(source, block->begin);
    return false;
}

static void open_brace(struct edits *edits, const struct statement *statement, const char *outer)
{
    const struct source *source = edits->source;
    unsigned start = line_start(source, statement->begin), at = start;
    while (at && g_ascii_isspace(source->text[at - 1]))
        at--;
    if (!starts_line(source, statement->begin))
        edits_replace(edits, statement->begin, statement->begin, "{ ");
    else if (puts_braces_on_own_lines(source) ||
             strstr(source_text(source, line_start(source, at), at), "//"))
        edits_replace(edits, start, start, intern_printf("%s{\n", outer));
    else
        edits_replace(edits, at, at, " {");
}

void edits_surround(struct edits *edits, const struct statement *statement, const char *before,
                    const char *text, const char *after)
{
    const struct source *source = edits->source;
    enum statement_kind around = statement->parent->kind;
    bool has_line = starts_line(source, statement->begin);
    bool needs_braces = around != STATEMENT_BLOCK && around != STATEMENT_LABEL && (before || after);
    const char *separator =
        has_line ? intern_printf("\n%s", indent_at(source, statement->begin)) : " ";
    const char *outer = indent_at(source, statement->parent->begin);
    unsigned end = has_line ? past_comment(source, statement->end) : statement->end;
    if (needs_braces)
        open_brace(edits, statement, outer);
    if (before)
        edits_replace(edits, statement->begin, statement->begin,
                      indented(intern_printf("%s\n", before), separator));
    if (text)
        edits_replace(edits, statement->begin, statement->end, text);
    if (after)
        edits_replace(edits, end, end, indented(intern_printf("\n%s", after), separator));
    if (needs_braces)
        edits_replace(edits, end, end, has_line ? intern_printf("\n%s}", outer) : " }");
}

const char *edits_conditional(const struct source *source, const struct statement *choice,
                              const char *condition)
{
    const struct statement *branch = choice->parts->pdata[0];
    const char *head = source_text(source, choice->begin, branch->begin);
    const char *open = strchr(head, '('), *close = strrchr(head, ')');
    if (!open || !close)
        return NULL;
    g_autoptr(GString) text = g_string_new_len(head, open + 1 - head);
    g_string_append_printf(text, "%s%s%s", condition, close,
                           source_text(source, branch->begin, branch->end));
    g_string_replace(text, intern_printf("\n%s", indent_at(source, choice->begin)), "\n", 0);
    return g_intern_string(text->str);
}

void edits_remove(struct edits *edits, const struct statement *statement)
{
    const struct source *source = edits->source;
    unsigned end = past_comment(source, statement->end);
    if (statement->parent->kind != STATEMENT_BLOCK)
        edits_replace(edits, statement->begin, statement->end, "{}");
    else if (starts_line(source, statement->begin) &&
             g_str_has_prefix(source->text + end, source->line_end))
        edits_replace(edits, line_start(source, statement->begin),
                      end + (unsigned)strlen(source->line_end), "");
    else
        edits_replace(edits, statement->begin, statement->end, "");
}

void edits_declare(struct edits *edits, const struct routine *routine, const char *text)
{
    const struct source *source = edits->source;
    unsigned at = line_start(source, routine->begin);
    while (at) {
        unsigned above = line_start(source, at - 1);
        if (!g_regex_match_simple("^\\s*(//|/\\*|\\*)", source_text(source, above, at), G_REGEX_RAW,
                                  0))
            break;
        at = above;
    }
    edits_replace(edits, at, at, intern_printf("%s\n\n", text));
}
