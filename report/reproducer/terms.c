#include "report/reproducer/terms.h"

#include "model/test_print.h"

#include <stdlib.h>

enum { DECIMAL = 10, DIGITS_IN_ANY_LONG = 18 };

struct reading {
    const struct draft *draft;
    GPtrArray *terms;
    GPtrArray *fresh; /* of struct term: each unknown pointer, with its text as the condition */
    const char *at;
};

static void add(const struct reading *reading, const char *expression, const char *condition)
{
    *APPEND(reading->terms, struct term) = (struct term){expression, condition, NULL, TERM_VALUE};
}

/* Returns the text of the value that is next, or "" if the cell is cut off in it. */
static const char *take_value(struct reading *reading)
{
    const char *start = reading->at, *end = start;
    if (*end == '"') {
        for (end++; *end && *end != '"'; end++)
            end += *end == '\\' && end[1];
        start = *end ? start : end;
    }
    reading->at = end + strcspn(end, ",}");
    return intern_printf("%.*s", (int)(reading->at - start), start);
}

static void add_bytes(const struct reading *reading, const char *expression, const char *text,
                      bool is_string)
{
    g_autoptr(GString) literal = g_string_new_len(text, strrchr(text, '"') + 1 - text);
    while (g_string_replace(literal, "??", "?\\?", 0))
        continue;
    size_t length = 0;
    for (const char *at = text + 1; *at != '"'; length++)
        at += *at != '\\' ? 1 : g_ascii_isdigit(at[1]) ? 4 : 2;
    if (!is_string)
        add(reading, expression,
            intern_printf("!memcmp(%s, %s, %zu)", expression, literal->str, length));
    else if (g_str_has_suffix(text, "..."))
        add(reading, expression,
            intern_printf("%1$s && !strncmp((const char *)%1$s, %2$s, %3$zu)", expression,
                          literal->str, length));
    else
        add(reading, expression,
            intern_printf("%1$s && !strcmp((const char *)%1$s, %2$s)", expression, literal->str));
}

/* Returns the draft's name for what the text of a test calls `text`, or NULL. */
static const char *known_object(const struct draft *draft, const char *text)
{
    const char *item =
        g_str_has_prefix(text, "item") ? intern_printf("item_%s", text + strlen("item")) : "";
    if (list_has(draft->items, item))
        return item;
    for (uint32_t i = 0; i < draft->test->prefix; i++) {
        char name[NAME_SIZE] = "";
        FILE *out = fmemopen(name, sizeof name, "w");
        test_print_variable(out, draft->api, draft->test, i);
        fclose(out);
        if (draft->names[i].product && g_str_equal(name, text))
            return draft->names[i].product;
    }
    return NULL;
}

static void add_identities(const struct reading *reading, const char *expression, const char *text)
{
    FOR_EACH (const struct term, other, reading->fresh)
        *APPEND(reading->terms, struct term) =
            (struct term){intern_printf("%s, %s", other->expression, expression),
                          intern_printf("(size_t)%s %s (size_t)%s", expression,
                                        other->condition == text ? "==" : "!=", other->expression),
                          NULL, TERM_IDENTITY};
    *APPEND(reading->fresh, struct term) = (struct term){expression, text, NULL, TERM_IDENTITY};
}

static void add_reference(const struct reading *reading, const struct type *type,
                          const char *expression, const char *text)
{
    const struct api *api = reading->draft->api;
    const char *known = known_object(reading->draft, text);
    bool is_pointer = api_is_pointer(api, type);
    expression = api_to_scalar(api, type, expression);
    if (known)
        add(reading, expression,
            intern_printf(is_pointer ? "(void *)%s == %s" : "%s == %s", expression,
                          api_to_scalar(api, type, known)));
    else if (g_str_equal(text, "NULL"))
        add(reading, expression, intern_printf("!%s", expression));
    else if (*text == '-' || g_ascii_isdigit(*text))
        add(reading, expression, intern_printf("(long)%s == %s", expression, text));
    else if (!g_str_equal(text, "a freed string"))
        add(reading, expression, intern_printf(is_pointer ? "%s" : "(long)%s >= 0", expression));
    if (g_str_has_prefix(text, FRESH_POINTER))
        add_identities(reading, expression, text);
}

static void add_number(const struct reading *reading, const struct type *type,
                       const char *expression, const char *text)
{
    bool is_numeral = g_ascii_isdigit(text[*text == '-']);
    if (type->kind == TYPE_BOOL)
        add(reading, expression, intern_printf(*text == 't' ? "%s" : "!%s", expression));
    else if (type->kind != TYPE_FLOAT || is_numeral)
        *APPEND(reading->terms, struct term) = (struct term){
            expression,
            intern_printf("%s == %s%s", expression, text,
                          type->kind != TYPE_FLOAT && is_numeral && !type->is_signed &&
                                  strlen(text) > DIGITS_IN_ANY_LONG
                              ? "u"
                              : ""),
            is_numeral && type->kind != TYPE_FLOAT ? text : NULL, TERM_VALUE};
}

static void read_value(struct reading *reading, const struct type *type, const char *expression,
                       bool is_field);

static void read_fields(struct reading *reading, const struct type *type, const char *expression)
{
    const struct param *field = api_params(reading->draft->api, type->members);
    reading->at++;
    for (uint32_t i = 0; i < type->members.count; i++, field++) {
        const char *label = intern_printf(".%s = ", field->name);
        reading->at += strspn(reading->at, ", ");
        if (!g_str_has_prefix(reading->at, label))
            continue;
        reading->at += strlen(label);
        struct type array = {.kind = TYPE_BUFFER};
        read_value(reading,
                   field->passing == PASS_VALUE || *reading->at != '"' ? &field->type : &array,
                   intern_printf("%s.%s", expression, field->name), true);
    }
    reading->at += *reading->at == '}';
}

/* A string that a field points at is not copied, and may be gone when the test looks. */
static void read_value(struct reading *reading, const struct type *type, const char *expression,
                       bool is_field)
{
    if (*reading->at == '{') {
        read_fields(reading, type, expression);
        return;
    }
    const char *text = take_value(reading);
    if (!*text)
        return;
    if (*text == '"' && !(is_field && type->kind == TYPE_STRING))
        add_bytes(reading, expression, text, type->kind == TYPE_STRING);
    else if (type->kind >= TYPE_STRING)
        add_reference(reading, type, expression, text);
    else
        add_number(reading, type, expression, text);
}

const char *terms_callback_count(uint32_t index)
{
    return intern_printf("callbacks_of_call_%u", index + 1);
}

static void read_cell(struct reading *reading, uint32_t index, const char *cell)
{
    const struct function *function = draft_function(reading->draft, index);
    const struct call_names *names = &reading->draft->names[index];
    g_auto(GStrv) parts = g_strsplit(cell, "\t", 0);
    unsigned count = g_strv_length(parts) - (strlen(cell) >= CELL_TEXT_SIZE - 2);
    for (unsigned i = 0; i < count && function->weakness != WEAK_ANY; i++) {
        unsigned long at = strtoul(parts[i], NULL, DECIMAL);
        reading->at = i ? strchr(parts[i], ':') + 1 : parts[i];
        if (!i && names->result)
            read_value(reading, &function->result, names->result, false);
        else if (i && *parts[i] == 'c')
            *APPEND(reading->terms, struct term) =
                (struct term){terms_callback_count(index),
                              intern_printf("%s == %lu", terms_callback_count(index),
                                            strtoul(reading->at, NULL, DECIMAL)),
                              NULL, TERM_CALLBACKS};
        else if (i && at < function->params.count && names->outs[at])
            read_value(reading, &api_params(reading->draft->api, function->params)[at].type,
                       names->outs[at], false);
    }
}

static void free_row(void *row)
{
    g_ptr_array_unref(((struct row *)row)->terms);
    g_free(row);
}

GPtrArray *terms_read_rows(const struct draft *draft, const char *text)
{
    GPtrArray *rows = g_ptr_array_new_with_free_func(free_row);
    g_auto(GStrv) lines = g_strsplit(text, "\n", 0);
    uint32_t first = draft->test->prefix, count = test_length(draft->test) - first;
    for (char **line = lines; *line && **line; line++) {
        g_auto(GStrv) cells = g_strsplit(*line + 1, CELL_START, 0);
        g_autoptr(GPtrArray) fresh = g_ptr_array_new_with_free_func(g_free);
        struct row *row = APPEND(rows, struct row);
        char *head = cells[0];
        row->tag = (enum row_tag)(unsigned char)**line;
        row->terms = g_ptr_array_new_with_free_func(g_free);
        row->leaked = (unsigned)strtoul(head, &head, DECIMAL);
        row->holding = (unsigned)strtoul(head, &head, DECIMAL);
        row->has_threads = (unsigned)strtoul(head, &head, DECIMAL);
        row->abandons = (unsigned)strtoul(head, &head, DECIMAL);
        for (uint32_t i = 0; i < MAX_CONCURRENT; i++)
            row->preceding[i] = (unsigned)strtoul(head, &head, DECIMAL);
        struct reading reading = {draft, row->terms, fresh, NULL};
        for (uint32_t i = 0; i < count && cells[i + 1]; i++) {
            row->states[i] = (enum call_state)(*cells[i + 1] - '0');
            read_cell(&reading, first + i, cells[i + 1] + 1);
        }
    }
    return rows;
}
