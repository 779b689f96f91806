#include "api/infer/corrections.h"

#include "api/infer/contract.h"
#include "api/infer/objects.h"

#include <string.h>

/* A role is one word, or "calls FUNCTION". The claim is CLAIM_NONE if it is neither. */
static struct fact fact_of(const struct rule *rule, const char *role)
{
    const char *space = strchr(role, ' ');
    g_autofree char *word = g_strndup(role, space ? (size_t)(space - role) : strlen(role));
    struct fact fact = {CLAIM_NONE, SOURCE_CONFIG, CERTAIN,
                        .reason = intern_printf("\"roles\" says so of %s", rule->key),
                        .operand = space ? g_intern_string(space + 1) : NULL};
    for (enum claim claim = CLAIM_NONE + 1; claim < CLAIM_COUNT; claim++)
        if (g_str_equal(word, claim_word(claim)) && (claim == CLAIM_CALLS) == (space != NULL))
            fact.claim = claim;
    return fact;
}

static bool check_words(const struct rule *rule, GError **error)
{
    g_autoptr(GPtrArray) words = list_new();
    for (enum claim claim = CLAIM_NONE + 1; claim < CLAIM_COUNT; claim++)
        list_add(words, claim == CLAIM_CALLS ? "calls FUNCTION" : claim_word(claim));
    FOR_EACH (const char, role, rule->values) {
        if (fact_of(rule, role).claim != CLAIM_NONE)
            continue;
        g_autofree char *suggestion = suggest(role, words), *all = list_join(words, ", ");
        return refuse(error, "\"roles\" gives %s the role \"%s\", which does not exist.%s%s",
                      rule->key, role,
                      *suggestion ? suggestion : " The roles are: ", *suggestion ? "" : all);
    }
    return true;
}

/* These two return the topics that the key of a rule names, in an array that the caller unrefs. */
static GPtrArray *function_topics(struct reader *reader, const char *key,
                                  const GPtrArray *declarations)
{
    GPtrArray *topics = g_ptr_array_new();
    FOR_EACH (const struct declaration, declaration, declarations)
        for (int at = AT_FUNCTION; at < (int)MIN(declaration->arity, MAX_ARITY); at++)
            if (contract_names_place(key, declaration, at))
                g_ptr_array_add(topics, reader_topic(reader, declaration, at));
    return topics;
}

static GPtrArray *type_topics(const struct reader *reader, const char *key)
{
    GPtrArray *topics = g_ptr_array_new();
    g_autoptr(GPtrArray) usages = objects_named(reader, key);
    FOR_EACH (const struct usage, usage, usages)
        g_ptr_array_add(topics, usage->topic);
    return topics;
}

static void add_facts(const struct rule *rule, const GPtrArray *topics)
{
    FOR_EACH (struct topic, topic, topics)
        FOR_EACH (const char, role, rule->values)
            evidence_add(topic, fact_of(rule, role));
}

bool corrections_read_functions(struct reader *reader, GError **error)
{
    FOR_EACH (const struct rule, rule, reader->config->roles) {
        if (!check_words(rule, error))
            return false;
        g_autoptr(GPtrArray) topics = function_topics(reader, rule->key, reader->chosen);
        add_facts(rule, topics);
    }
    return true;
}

bool corrections_read_types(struct reader *reader, GError **error)
{
    FOR_EACH (const struct rule, rule, reader->config->roles) {
        g_autoptr(GPtrArray) types = type_topics(reader, rule->key);
        g_autoptr(GPtrArray) places =
            function_topics(reader, rule->key, reader->headers->declarations);
        add_facts(rule, types);
        if (!types->len && !places->len && !headers_declare_type(reader->headers, rule->key))
            return contract_refuse_place(reader, "roles", rule->key, error);
    }
    return true;
}

static bool is_accepted(const GPtrArray *topics, enum claim claim)
{
    FOR_EACH (const struct topic, topic, topics)
        if (evidence_for(topic, claim)->standing == ACCEPTED)
            return true;
    return false;
}

bool corrections_check(struct reader *reader, GError **error)
{
    g_autoptr(GPtrArray) declarations = g_ptr_array_new();
    FOR_EACH (struct declaration, declaration, reader->chosen)
        if (declaration)
            g_ptr_array_add(declarations, declaration);
    FOR_EACH (const struct rule, rule, reader->config->roles) {
        g_autoptr(GPtrArray) topics = function_topics(reader, rule->key, declarations);
        g_ptr_array_extend_and_steal(topics, type_topics(reader, rule->key));
        FOR_EACH (const char, role, rule->values)
            if (topics->len && !is_accepted(topics, fact_of(rule, role).claim))
                return refuse(error,
                              "\"roles\" gives %s the role \"%s\", which does not fit its C types "
                              "or another of its roles. Without that line, `duet api --why` shows "
                              "how it is read.",
                              rule->key, role);
    }
    return true;
}
