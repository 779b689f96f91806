#include "api/infer/samples.h"

#include "api/infer/callers.h"

#include <string.h>

enum { MAX_SAMPLES = 24, MAX_MACRO_SAMPLES = 12, MAX_QUOTED = 4, MAX_NUMBER = 1024 };

/* In nanoseconds since 1970 this is the year 2116, and adding to it does not overflow. */
#define FAR_FUTURE ((uint64_t)1 << 62)

/* Workers run in a scratch directory, which these paths stay in. */
static const char *const paths[] = {".", "a", "b", NULL};
static const char *const documents[] = {"{\"a\":[1,2.5,\"b\"],\"c\":null}",
                                        "[1,true]",
                                        "<a b=\"c\">d</a>",
                                        "a=1",
                                        "a: 1\n",
                                        "1",
                                        "-2.5",
                                        "a://b/c?d=1",
                                        NULL};
static const char *const statements[] = {"select 1", "create table a(b)", "insert into a values(?)",
                                         "select * from a", NULL};
/* Sockets are in memory, and reach only the subject's own threads. */
static const char *const addresses[] = {
    "127.0.0.1",  "localhost", "tcp://127.0.0.1:7000", "http://localhost/a?b=1", "ipc://a",
    "inproc://a", NULL};
static const char *const modes[] = {"r", "w", NULL};

#define LITERAL "\"((?:\\\\.|[^\"\\\\])*)\""

/* Samples only help, so they leave half of the table to the constants that are needed. */
static void add_sample(struct reader *reader, const char *text, uint64_t value, struct param *param)
{
    for (uint32_t i = 0; i < param->samples.count; i++) {
        const struct constant *known = &reader->api->constants[param->samples.first + i];
        if (known->value == value && g_str_equal(known->text, text))
            return;
    }
    if (strlen(text) < NAME_SIZE && param->samples.count < MAX_SAMPLES &&
        reader->api->constant_count < API_MAX_CONSTANTS / 2)
        reader_add_constant(reader, text, value, &param->samples);
}

static void add_samples(struct reader *reader, const char *const *samples, struct param *param)
{
    for (; *samples; samples++)
        add_sample(reader, *samples, 0, param);
}

static const struct macro *find_macro(struct reader *reader, const char *name)
{
    FOR_EACH (const struct macro, macro, reader_macros(reader))
        if (g_str_equal(macro->name, name))
            return macro;
    return NULL;
}

/* Takes a string macro, or adjacent string literals after any cast. */
static void add_passed_text(struct reader *reader, const char *argument, struct param *param)
{
    if (!g_regex_match_simple("^(\\([\\w *]+\\))?(\\s*" LITERAL ")+$", argument, G_REGEX_RAW, 0)) {
        const struct macro *macro = find_macro(reader, argument);
        if (macro && macro->text)
            add_sample(reader, macro->text, 0, param);
        return;
    }
    g_autoptr(GString) text = g_string_new(NULL);
    g_auto(GStrv) parts = g_regex_split_simple(LITERAL, argument, G_REGEX_RAW, 0);
    for (char **part = parts; part[0] && part[1]; part += 2) {
        g_autofree char *plain = g_strcompress(part[1]);
        g_string_append(text, plain);
    }
    add_sample(reader, text->str, 0, param);
}

/* Takes small numbers and the headers' constants, with '|' between them. */
static void add_passed_number(struct reader *reader, const char *argument, struct param *param)
{
    g_auto(GStrv) terms = g_strsplit(argument, "|", 0);
    uint64_t value = 0;
    for (char **term = terms; *term; term++) {
        char *end;
        int64_t number = g_ascii_strtoll(g_strstrip(*term), &end, 0);
        const struct macro *macro = end == *term ? find_macro(reader, *term) : NULL;
        if (macro ? macro->text != NULL
                  : end == *term || *end || number < -1 || number > MAX_NUMBER)
            return;
        value |= macro ? macro->value : (uint64_t)number;
    }
    if (*terms)
        add_sample(reader, "", value, param);
}

/* Whether the macro has a word of the name, or a longer form of one, as VERSION is of "ver". The
 * first word of a macro only names the library. */
static bool is_named_after(const struct macro *macro, GStrv words)
{
    g_auto(GStrv) own = words_split(macro->name);
    for (char **word = words; own[0] && *word; word++)
        for (char **other = own + 1; strlen(*word) > 2 && *other; other++)
            if (g_str_has_prefix(*other, *word) && !g_str_equal(*word, own[0]))
                return true;
    return false;
}

/* Adds the macros that are named after the parameter, as LIB_VERSION is after `version`. */
static void add_macros(struct reader *reader, struct param *param)
{
    g_auto(GStrv) words = words_split(param->name);
    bool text = param->type.kind != TYPE_INT;
    uint32_t limit = param->samples.count + MAX_MACRO_SAMPLES;
    if (!words[0] ||
        (!text && !words_have(param->name, "version ver option opt op mode level type kind what "
                                           "method format cmd command action verb event events")))
        return;
    FOR_EACH (const struct macro, macro, reader_macros(reader))
        if (text == (macro->text != NULL) && param->samples.count < limit &&
            is_named_after(macro, words))
            add_sample(reader, text ? macro->text : "", macro->value, param);
}

/* Adds the single words that the function's comment has in double quotes. */
static void add_quoted(struct reader *reader, const struct declaration *declaration,
                       struct param *param)
{
    g_autofree char *comment = take_string(clang_Cursor_getRawCommentText(declaration->cursor));
    g_auto(GStrv) parts = g_regex_split_simple("\"([\\w.:/+-]{1,32})\"", comment, G_REGEX_RAW, 0);
    uint32_t limit = param->samples.count + MAX_QUOTED;
    for (char **part = parts; part[0] && part[1] && param->samples.count < limit; part += 2)
        add_sample(reader, part[1], 0, param);
}

static void describe_text(struct reader *reader, struct topic *topic,
                          const struct declaration *declaration, struct param *param)
{
    const char *function = declaration->name;
    const char *name = param->name;
    bool string = param->type.kind == TYPE_STRING;
    evidence_from_name(topic, CLAIM_PATH, LIKELY,
                       provided(string, either(letters_have(name, "path filename"),
                                               words_have(name, "file dir directory"))));
    evidence_from_name(topic, CLAIM_PATH, POSSIBLE,
                       provided(string && !*name && topic == reader_topic(reader, declaration, 0),
                                letters_end_with(function, "open")));
    evidence_from_name(
        topic, CLAIM_DOCUMENT, LIKELY,
        either(either(words_have(function, "parse"), letters_have(function, "deserial unmarshal")),
               provided(!words_have(name, "key name"),
                        words_have(function, "load loads decode scan compile"))));
    evidence_from_name(topic, CLAIM_DOCUMENT, LIKELY, words_have(name, "document json xml yaml"));
    const char *query = words_have(name, "sql");
    evidence_from_name(topic, CLAIM_DOCUMENT, LIKELY, query);
    evidence_from_name(
        topic, CLAIM_ADDRESS, LIKELY,
        provided(string, *name ? words_have(name, "url uri endpoint host hostname ip addr address")
                               : either(words_end_with(function, "dial listen connect bind"),
                                        provided(words_have(function, MAKING_WORDS),
                                                 words_have(function, "dialer listener url")))));
    enum claim claim = evidence_decide(
        topic, CLAIM(PATH) | CLAIM(DOCUMENT) | CLAIM(ADDRESS) | CLAIM(TEXT), CLAIM_NONE);
    param->is_path = claim == CLAIM_PATH;
    if (claim == CLAIM_ADDRESS)
        add_samples(reader, addresses, param);
    else if (claim == CLAIM_PATH || claim == CLAIM_DOCUMENT)
        add_samples(reader, claim == CLAIM_PATH ? paths : query ? statements : documents, param);
    else if (claim == CLAIM_NONE && string && letters_have(function, "open") &&
             (!*name || words_have(name, "mode")))
        add_samples(reader, modes, param);
    else if (claim == CLAIM_NONE && string)
        add_macros(reader, param);
    if (claim == CLAIM_NONE && string)
        add_quoted(reader, declaration, param);
}

void samples_describe(struct reader *reader, struct topic *topic,
                      const struct declaration *declaration, struct param *param)
{
    bool text = param->type.kind == TYPE_STRING ||
                (param->type.kind == TYPE_BUFFER && param->type.size == 1);
    bool number = param->type.kind == TYPE_INT && !param->fixed &&
                  (param->meaning == MEANS_ANYTHING || param->meaning == MEANS_FLAGS);
    const struct passed *passed = callers_of(reader, topic);
    for (unsigned i = 0; passed && (text || number) && i < passed->arguments->len; i++)
        (text ? add_passed_text : add_passed_number)(reader, list_at(passed->arguments, i), param);
    if (number && param->type.size == sizeof(int64_t) &&
        words_have(param->name, "time timestamp deadline when expiry expires"))
        add_sample(reader, "", FAR_FUTURE, param);
    if (text)
        describe_text(reader, topic, declaration, param);
    else if (number && param->meaning == MEANS_ANYTHING)
        add_macros(reader, param);
}
