#include "api/infer/comments.h"

#include <string.h>

enum { MAX_QUOTE = 60 };

/* The text that a phrase is looked for in. In OF_PARAM, '%' stands for a name. */
enum scope {
    IN_COMMENT,  /* the function's comment */
    IN_ENTRY,    /* the entry of a parameter there, from its tag to the next */
    OF_PARAM,    /* the function's comment, with the parameter's name */
    OF_FUNCTION, /* any comment of a header; the first group is the function's name */
    OF_CALLBACK, /* the same; the groups are a parameter's name, and that of a function */
};

#define MAY_BE_NULL "(may|can) (also )?be (a )?.?null"
#define ENDS_IT "(may|can|safe to)[^.]{0,24} (free|destroy|delete|release)"

static const struct phrase {
    enum scope scope;
    enum claim claim;
    enum confidence confidence;
    const char *pattern;
} phrases[] = {
    {IN_COMMENT, CLAIM_ONE_THREAD, LIKELY,
     "(producer|consumer|writer|reader)[ -]only|(only|at most) (from |by )?(one|a single) "
     "(thread|producer|consumer|writer)|must not be called concurrently|not thread[ -]safe"},
    {IN_COMMENT, CLAIM_NEEDS_LOCK, POSSIBLE,
     "caller must (already )?hold the [\\w' ]{0,24}(lock|mutex)|"
     "must be called (with|while holding) the [\\w' ]{0,24}(lock|mutex)( held|\\.)"},
    {IN_COMMENT, CLAIM_RETAINS, STRONG,
     "^(atomically )?(increments?|increases?) the ref(erence)?[ -]?count|"
     "^(adds?|takes?|acquires?) (a|an additional|another|one more) reference"},
    {IN_COMMENT, CLAIM_AWAITS, STRONG,
     "(once|after|when) (it|this) (has returned|returns)[^.]*" ENDS_IT},
    {OF_FUNCTION, CLAIM_AWAITS, STRONG,
     "(?:once|after|when) (\\w+)(\\(\\))? (has returned|returns)[^.]*" ENDS_IT},
    {OF_CALLBACK, CLAIM_CALLS, STRONG,
     "\\b(\\w+?)s?\\W{1,2}(?:may|can) (?:safely )?call \\W?(\\w+)"},
    {IN_ENTRY, CLAIM_OUT, STRONG, "^\\[out\\]|\\(out( [a-z-]+)?\\)"},
    {IN_ENTRY, CLAIM_IN, LIKELY, "^\\[in\\]|\\(in\\)"},
    {IN_ENTRY, CLAIM_ARRAY, STRONG, "\\(array[^)]*\\)"},
    {IN_ENTRY, CLAIM_CONSUMES, STRONG,
     "\\(transfer full\\)|takes ownership|ownership is (taken|transferred)"},
    {IN_ENTRY, CLAIM_REQUIRED, STRONG,
     "\\(not nullable\\)|(must not|may not|cannot|never) be .?null"},
    {IN_ENTRY, CLAIM_OPTIONAL, LIKELY,
     "\\((nullable|allow-none)\\)|\\boptional\\b|" MAY_BE_NULL
     "|\\bor .?null\\b|\\bnull (for|to|if)\\b|\\bif .?null\\b"},
    {OF_PARAM, CLAIM_OPTIONAL, LIKELY, "\\b%\\W{1,3}((argument|parameter) )?" MAY_BE_NULL},
    {OF_PARAM, CLAIM_CONSUMES, STRONG,
     "(?<!not )(takes? (over )?(the )?ownership of|steals? (a|the) reference to) (the )?\\W?%\\b"},
};

struct reading {
    struct reader *reader;
    GHashTable *patterns; /* GRegex, by its text */
    GHashTable *headers;  /* the CXFile of each header that has been read */
};

static const GRegex *regex_of(const struct reading *reading, const char *pattern)
{
    GRegex *regex = g_hash_table_lookup(reading->patterns, pattern);
    if (!regex) {
        regex = g_regex_new(pattern, G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
        g_hash_table_insert(reading->patterns, g_strdup(pattern), regex);
    }
    return regex;
}

/* Returns the match, or its first group if `group` is 1, or NULL. The caller frees it. */
static char *find(const struct reading *reading, const char *pattern, const char *text, int group)
{
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(regex_of(reading, pattern), text, 0, &match)
               ? g_match_info_fetch(match, group)
               : NULL;
}

/* The same for a pattern in which '%' stands for a name. */
static char *find_named(const struct reading *reading, const char *pattern, const char *name,
                        const char *text, int group)
{
    if (!*name || !strstr(text, name))
        return NULL;
    g_autoptr(GString) named = g_string_new(pattern);
    g_autofree char *literal = g_regex_escape_string(name, -1);
    g_string_replace(named, "%", literal, 0);
    return find(reading, named->str, text, group);
}

/* Appends a comment as one line, without its frame. */
static void append_prose(GString *prose, const char *comment, size_t length)
{
    for (const char *at = comment; at < comment + length; at++) {
        if (!g_ascii_isspace(*at) && !strchr("*/!", *at))
            g_string_append_c(prose, *at);
        else if (prose->len && prose->str[prose->len - 1] != ' ')
            g_string_append_c(prose, ' ');
    }
}

/* Returns all comments of a header as one line, which the caller frees. */
static char *header_prose(const struct reading *reading, CXFile file)
{
    size_t size = 0;
    const char *contents = clang_getFileContents(reading->reader->headers->unit, file, &size);
    g_autofree char *text = g_strndup(contents ? contents : "", size);
    GString *prose = g_string_new(NULL);
    for (const char *at = text; (at = strchr(at, '/')); at++) {
        const char *end = at[1] == '*'   ? strstr(at + 1, "*/")
                          : at[1] == '/' ? strchr(at, '\n')
                                         : NULL;
        if (end) {
            append_prose(prose, at, (size_t)(end - at) + 1);
            at = end + (*end == '*');
        }
    }
    return g_string_free(prose, false);
}

static struct fact fact_of(enum claim claim, enum confidence confidence, const char *quote)
{
    return (struct fact){claim, SOURCE_COMMENT, confidence,
                         .reason = intern_printf("a comment says \"%.*s%s\"", MAX_QUOTE, quote,
                                                 strlen(quote) > MAX_QUOTE ? "..." : "")};
}

/* `name` is NULL in the scopes whose phrases have none. */
static void read_scope(const struct reading *reading, struct topic *topic, enum scope scope,
                       const char *name, const char *text)
{
    for (const struct phrase *phrase = phrases; phrase < phrases + G_N_ELEMENTS(phrases);
         phrase++) {
        if (phrase->scope != scope || !*text)
            continue;
        g_autofree char *quote = name ? find_named(reading, phrase->pattern, name, text, 0)
                                      : find(reading, phrase->pattern, text, 0);
        if (quote)
            evidence_add(topic, fact_of(phrase->claim, phrase->confidence, quote));
    }
}

/* Reads "a listener may call dial_position", for each callback of that name or for all. */
static void read_reentry(const struct reading *reading, const struct phrase *phrase,
                         const GMatchInfo *match)
{
    g_autofree char *quote = g_match_info_fetch(match, 0), *caller = g_match_info_fetch(match, 1),
                    *callee = g_match_info_fetch(match, 2);
    struct fact fact = fact_of(phrase->claim, phrase->confidence, quote);
    fact.operand = g_intern_string(callee);
    FOR_EACH (const struct declaration, declaration, reading->reader->chosen)
        for (unsigned i = 0; i < MIN(declaration->arity, MAX_ARITY); i++)
            if (!g_ascii_strcasecmp(caller, declaration->names[i]) ||
                !g_ascii_strcasecmp(caller, "callback"))
                evidence_add(reader_topic(reading->reader, declaration, (int)i), fact);
}

static void read_mention(const struct reading *reading, const struct phrase *phrase,
                         const GMatchInfo *match)
{
    g_autofree char *quote = g_match_info_fetch(match, 0), *name = g_match_info_fetch(match, 1);
    FOR_EACH (const struct declaration, declaration, reading->reader->chosen)
        if (g_str_equal(declaration->name, name))
            evidence_add(reader_topic(reading->reader, declaration, AT_FUNCTION),
                         fact_of(phrase->claim, phrase->confidence, quote));
}

static void read_header(const struct reading *reading, CXFile file)
{
    g_autofree char *prose = header_prose(reading, file);
    for (const struct phrase *phrase = phrases; phrase < phrases + G_N_ELEMENTS(phrases);
         phrase++) {
        g_autoptr(GMatchInfo) match = NULL;
        if (phrase->scope != OF_FUNCTION && phrase->scope != OF_CALLBACK)
            continue;
        for (g_regex_match(regex_of(reading, phrase->pattern), prose, 0, &match);
             g_match_info_matches(match); g_match_info_next(match, NULL)) {
            if (phrase->scope == OF_CALLBACK)
                read_reentry(reading, phrase, match);
            else
                read_mention(reading, phrase, match);
        }
    }
}

static void read_param(const struct reading *reading, const struct declaration *declaration,
                       unsigned position, const char *comment)
{
    static const char entry_pattern[] =
        "(?|[@\\\\]param ?((?:\\[[a-z, ]+\\])? ?%\\b.*?)|@(%:.*?))"
        "(?= [@\\\\](?:param|return|retval|note|see|since)| @\\w+:| returns:|$)";
    struct topic *topic = reader_topic(reading->reader, declaration, (int)position);
    const char *name = declaration->names[position];
    g_autofree char *entry = find_named(reading, entry_pattern, name, comment, 1);
    read_scope(reading, topic, IN_ENTRY, NULL, entry ? entry : "");
    read_scope(reading, topic, OF_PARAM, name, comment);
}

static void read_function(const struct reading *reading, const struct declaration *declaration)
{
    struct topic *topic = reader_topic(reading->reader, declaration, AT_FUNCTION);
    g_autofree char *raw = take_string(clang_Cursor_getRawCommentText(declaration->cursor));
    g_autoptr(GString) comment = g_string_new(NULL);
    append_prose(comment, raw, strlen(raw));
    read_scope(reading, topic, IN_COMMENT, NULL, comment->str);
    if (g_hash_table_add(reading->headers, declaration->file))
        read_header(reading, declaration->file);
    for (unsigned i = 0; i < MIN(declaration->arity, MAX_ARITY); i++)
        read_param(reading, declaration, i, comment->str);
}

void comments_read(struct reader *reader)
{
    g_autoptr(GHashTable) patterns =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_regex_unref);
    g_autoptr(GHashTable) headers = g_hash_table_new(NULL, NULL);
    FOR_EACH (const struct declaration, declaration, reader->chosen)
        read_function(&(struct reading){reader, patterns, headers}, declaration);
}
