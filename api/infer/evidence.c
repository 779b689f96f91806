#include "api/infer/evidence.h"

struct topic {
    GPtrArray *facts;
};

static void topic_free(void *topic)
{
    g_ptr_array_unref(((struct topic *)topic)->facts);
    g_free(topic);
}

GHashTable *evidence_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, topic_free);
}

struct topic *evidence_topic(GHashTable *evidence, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *name = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    struct topic *topic = g_hash_table_lookup(evidence, name);
    if (!topic) {
        topic = g_new(struct topic, 1);
        topic->facts = g_ptr_array_new_with_free_func(g_free);
        g_hash_table_insert(evidence, g_steal_pointer(&name), topic);
    }
    return topic;
}

void evidence_add(struct topic *topic, struct fact fact)
{
    FOR_EACH (const struct fact, known, topic->facts)
        if (known->claim == fact.claim && known->source == fact.source &&
            known->confidence >= fact.confidence)
            return;
    *APPEND(topic->facts, struct fact) = fact;
}

void evidence_from_name(struct topic *topic, enum claim claim, enum confidence confidence,
                        const char *word)
{
    if (word)
        evidence_add(topic, (struct fact){claim, SOURCE_NAME, confidence,
                                          .reason = intern_printf("a name has '%s'", word)});
}

void evidence_from_types(struct topic *topic, enum claim claim, enum confidence confidence,
                         bool holds, const char *reason)
{
    if (holds)
        evidence_add(topic, (struct fact){claim, SOURCE_TYPE, confidence, .reason = reason});
}

static bool is_among(const struct fact *fact, claim_set claims)
{
    return claims >> fact->claim & 1;
}

static bool outweighs(const struct fact *a, const struct fact *b)
{
    return a->confidence != b->confidence ? a->confidence > b->confidence : a->source > b->source;
}

static const struct fact *best_fact(const struct topic *topic, claim_set claims)
{
    const struct fact *best = NULL;
    FOR_EACH (const struct fact, fact, topic->facts)
        if (is_among(fact, claims) && (!best || outweighs(fact, best)))
            best = fact;
    return best;
}

enum claim evidence_decide(struct topic *topic, claim_set possible, enum claim fallback)
{
    const struct fact *best = best_fact(topic, possible);
    if (!best)
        return fallback;
    FOR_EACH (struct fact, fact, topic->facts)
        if (is_among(fact, possible))
            fact->standing = fact->claim == best->claim ? ACCEPTED : OVERRULED;
    return best->claim;
}

const struct fact *evidence_for(const struct topic *topic, enum claim claim)
{
    return best_fact(topic, (claim_set)1 << claim);
}

bool evidence_configured(const struct topic *topic, enum claim claim)
{
    const struct fact *fact = evidence_for(topic, claim);
    return fact && fact->source == SOURCE_CONFIG;
}

void evidence_explain(const struct topic *topic, const char *label, GPtrArray *lines)
{
    static const char *const sources[] = {
        [SOURCE_NAME] = "names",      [SOURCE_TYPE] = "types",
        [SOURCE_COMMENT] = "comment", [SOURCE_ATTRIBUTE] = "attribute",
        [SOURCE_CALLER] = "callers",  [SOURCE_CONFIG] = "duet.json"};
    static const char *const confidences[] = {
        [POSSIBLE] = "possible", [LIKELY] = "likely", [STRONG] = "strong", [CERTAIN] = "certain"};
    FOR_EACH (const struct fact, fact, topic->facts) {
        bool accepted = fact->standing == ACCEPTED;
        if (fact->standing != UNWEIGHED)
            g_ptr_array_add(
                lines, g_strdup_printf("%s: %s%s%s%s, %s %s (%s, %s)", label,
                                       accepted ? "" : "not ", claim_word(fact->claim),
                                       fact->operand ? " " : "", fact->operand ? fact->operand : "",
                                       accepted ? "since" : "although", fact->reason,
                                       sources[fact->source], confidences[fact->confidence]));
    }
}

const char *claim_word(enum claim claim)
{
#define CLAIM_WORD(name, word) [CLAIM_##name] = (word),
    static const char *const words[CLAIM_COUNT] = {[CLAIM_NONE] = "", FOR_EACH_CLAIM(CLAIM_WORD)};
#undef CLAIM_WORD
    return words[claim];
}
