#include "api/infer/texts.h"

#include <string.h>

enum { MAX_MACRO_SAMPLES = 12 };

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
static const char *const modes[] = {"r", "w", NULL};

static void add_samples(struct reader *reader, const char *const *samples, struct param *param)
{
    for (; *samples; samples++)
        reader_add_constant(reader, *samples, 0, &param->samples);
}

/* Adds the string macros that have the parameter's name in theirs, as LIB_VERSION for `version`. */
static void add_macros(struct reader *reader, struct param *param)
{
    g_auto(GStrv) words = words_split(param->name);
    if (!words[0] || strlen(words[0]) < 3)
        return;
    FOR_EACH (const struct macro, macro, reader_macros(reader))
        if (macro->text && strlen(macro->text) < NAME_SIZE && words_have(macro->name, words[0]) &&
            param->samples.count < MAX_MACRO_SAMPLES)
            reader_add_constant(reader, macro->text, 0, &param->samples);
}

void texts_describe(struct reader *reader, struct topic *topic, const char *function,
                    struct param *param)
{
    const char *name = param->name;
    bool string = param->type.kind == TYPE_STRING;
    if (!string && (param->type.kind != TYPE_BUFFER || param->type.size != 1))
        return;
    evidence_from_name(topic, CLAIM_PATH, LIKELY,
                       provided(string, either(letters_have(name, "path filename"),
                                               words_have(name, "file dir directory"))));
    evidence_from_name(
        topic, CLAIM_DOCUMENT, LIKELY,
        either(either(words_have(function, "parse"), letters_have(function, "deserial unmarshal")),
               provided(!words_have(name, "key name"),
                        words_have(function, "load loads decode scan compile"))));
    const char *query = words_have(name, "sql");
    evidence_from_name(topic, CLAIM_DOCUMENT, LIKELY, query);
    enum claim claim =
        evidence_decide(topic, CLAIM(PATH) | CLAIM(DOCUMENT) | CLAIM(TEXT), CLAIM_NONE);
    if (claim == CLAIM_PATH || claim == CLAIM_DOCUMENT)
        add_samples(reader, claim == CLAIM_PATH ? paths : query ? statements : documents, param);
    else if (claim == CLAIM_NONE && string && letters_have(function, "open") &&
             (!*name || words_have(name, "mode")))
        add_samples(reader, modes, param);
    else if (claim == CLAIM_NONE && string)
        add_macros(reader, param);
}
