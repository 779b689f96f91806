/* libclang exposes few attributes as cursors, so they are read from the printed declaration. */
#include "api/infer/attributes.h"

#include <stdlib.h>
#include <string.h>

/* OPERANDS are the parameters that the attribute numbers, from 1, or all if it has no number. */
enum target { FUNCTION, RESULT, OPERANDS, FIRST_OPERAND };

static const struct attribute {
    const char *name;
    enum target target;
    enum claim claim;
} attributes[] = {
    {"malloc", RESULT, CLAIM_BLOCK},
    {"alloc_size", RESULT, CLAIM_BLOCK},
    {"ownership_returns", RESULT, CLAIM_BLOCK},
    {"ownership_takes", OPERANDS, CLAIM_CONSUMES},
    {"ownership_holds", OPERANDS, CLAIM_CONSUMES},
    {"nonnull", OPERANDS, CLAIM_REQUIRED},
    {"format", FIRST_OPERAND, CLAIM_TEXT},
    {"requires_capability", FUNCTION, CLAIM_NEEDS_LOCK},
    {"exclusive_locks_required", FUNCTION, CLAIM_NEEDS_LOCK},
    {"acquire_capability", FUNCTION, CLAIM_LOCKS},
    {"exclusive_lock_function", FUNCTION, CLAIM_LOCKS},
    {"release_capability", FUNCTION, CLAIM_UNLOCKS},
    {"unlock_function", FUNCTION, CLAIM_UNLOCKS},
};

static void add(struct topic *topic, enum claim claim, const char *attribute)
{
    evidence_add(topic, (struct fact){claim, SOURCE_ATTRIBUTE, STRONG,
                                      .reason = intern_printf("it is declared %s", attribute)});
}

/* `text` follows the attribute's name. Returns a bit for each parameter that it numbers. */
static unsigned numbered_params(const char *text, bool first_only)
{
    unsigned params = 0;
    for (const char *at = text; *at && *at != ')' && !(params && first_only); at++) {
        unsigned long number = strchr("( ", *at) ? strtoul(at + 1, NULL, 10) : 0;
        if (number && number <= MAX_ARITY)
            params |= 1U << (number - 1);
    }
    return params;
}

static void apply(struct reader *reader, const struct declaration *declaration,
                  const struct attribute *attribute, const char *operands)
{
    if (attribute->target == FUNCTION || attribute->target == RESULT) {
        add(reader_topic(reader, declaration,
                         attribute->target == RESULT ? AT_RESULT : AT_FUNCTION),
            attribute->claim, attribute->name);
        return;
    }
    unsigned params = numbered_params(operands, attribute->target == FIRST_OPERAND);
    for (unsigned i = 0; i < MIN(declaration->arity, MAX_ARITY); i++)
        if (!params || params >> i & 1)
            add(reader_topic(reader, declaration, (int)i), attribute->claim, attribute->name);
}

static void read_nullability(struct topic *topic, CXCursor param)
{
    g_autofree char *text = take_string(clang_getCursorPrettyPrinted(param, NULL));
    if (strstr(text, "_Nullable"))
        add(topic, CLAIM_OPTIONAL, "_Nullable");
    else if (strstr(text, "_Nonnull"))
        add(topic, CLAIM_REQUIRED, "_Nonnull");
}

void attributes_read(struct reader *reader, const struct declaration *declaration)
{
    g_autofree char *text = take_string(clang_getCursorPrettyPrinted(declaration->cursor, NULL));
    for (size_t i = 0; i < G_N_ELEMENTS(attributes); i++) {
        g_autofree char *opening = g_strconcat("__attribute__((", attributes[i].name, NULL);
        for (const char *at = text; (at = strstr(at, opening));) {
            at += strlen(opening);
            if (*at == '(' || *at == ')')
                apply(reader, declaration, &attributes[i], at);
        }
    }
    for (unsigned i = 0; i < MIN(declaration->arity, MAX_ARITY); i++)
        read_nullability(reader_topic(reader, declaration, (int)i),
                         clang_Cursor_getArgument(declaration->cursor, i));
}
