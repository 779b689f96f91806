/* The evidence about an API, and the one resolver that weighs it. Every guess is a fact: a claim
 * about a topic, with a source and a confidence. A stage of inference adds the facts that it can
 * see, and then asks which of the claims that fit the C types is best supported. */
#ifndef DUET_API_INFER_EVIDENCE_H
#define DUET_API_INFER_EVIDENCE_H

#include "base/support.h"

#include <stdint.h>

/* The vocabulary of "roles" in duet.json. docs/configuration.md says what each word means. */
#define FOR_EACH_CLAIM(X)                                                                          \
    X(OPERATION, "operation")                                                                      \
    X(CONSTRUCTOR, "constructor")                                                                  \
    X(INITIALISER, "initialiser")                                                                  \
    X(RETAINS, "retains")                                                                          \
    X(DESTRUCTOR, "destructor")                                                                    \
    X(STARTUP, "startup")                                                                          \
    X(SHUTDOWN, "shutdown")                                                                        \
    X(NO_LOCK, "no-lock")                                                                          \
    X(NEEDS_LOCK, "needs-lock")                                                                    \
    X(LOCKS, "locks")                                                                              \
    X(UNLOCKS, "unlocks")                                                                          \
    X(SETTER, "setter")                                                                            \
    X(OPENS, "opens")                                                                              \
    X(STATISTIC, "statistic")                                                                      \
    X(AWAITS, "awaits")                                                                            \
    X(ONE_THREAD, "one-thread")                                                                    \
    X(ORDINARY, "ordinary")                                                                        \
    X(OBJECT, "object")                                                                            \
    X(BLOCK, "block")                                                                              \
    X(VALUE, "value")                                                                              \
    X(ITEM, "item")                                                                                \
    X(STRING, "string")                                                                            \
    X(BUFFER, "buffer")                                                                            \
    X(ARRAY, "array")                                                                              \
    X(SINGLE, "single")                                                                            \
    X(NULL, "null")                                                                                \
    X(IN, "in")                                                                                    \
    X(OUT, "out")                                                                                  \
    X(INITIALISES, "initialises")                                                                  \
    X(CONSUMES, "consumes")                                                                        \
    X(BORROWS, "borrows")                                                                          \
    X(LINKS, "links")                                                                              \
    X(UNLINKS, "unlinks")                                                                          \
    X(OPTIONAL, "optional")                                                                        \
    X(REQUIRED, "required")                                                                        \
    X(DESCRIPTOR, "descriptor")                                                                    \
    X(NUMBER, "number")                                                                            \
    X(LENGTH, "length")                                                                            \
    X(THREAD, "thread-number")                                                                     \
    X(THREAD_LIMIT, "thread-limit")                                                                \
    X(WORKERS, "thread-count")                                                                     \
    X(FLAGS, "flags")                                                                              \
    X(ON, "always-on")                                                                             \
    X(OFF, "always-off")                                                                           \
    X(PATH, "path")                                                                                \
    X(DOCUMENT, "document")                                                                        \
    X(ADDRESS, "address")                                                                          \
    X(TEXT, "text")                                                                                \
    X(NOTIFY, "notify")                                                                            \
    X(PREDICATE, "predicate")                                                                      \
    X(HASH, "hash")                                                                                \
    X(COMPARE, "compare")                                                                          \
    X(EQUAL, "equal")                                                                              \
    X(ALLOCATES, "allocates")                                                                      \
    X(RELEASES, "releases")                                                                        \
    X(CALLS, "calls")                                                                              \
    X(CONFINED, "confined")                                                                        \
    X(BOUND, "thread-bound")                                                                       \
    X(SHARED, "shared")

#define CLAIM_ENUMERATOR(name, word) CLAIM_##name,
enum claim { CLAIM_NONE, FOR_EACH_CLAIM(CLAIM_ENUMERATOR) CLAIM_COUNT };
#undef CLAIM_ENUMERATOR

typedef uint64_t claim_set;
_Static_assert(CLAIM_COUNT <= 64, "a claim_set has a bit for each claim");

/* The set of one claim, and that set or the empty one. */
#define CLAIM(name) ((claim_set)1 << CLAIM_##name)
#define CLAIM_IF(condition, name) ((condition) ? (claim_set)1 << CLAIM_##name : 0)

/* Both are in rising order of trust. */
enum source {
    SOURCE_NAME,
    SOURCE_TYPE,
    SOURCE_COMMENT,
    SOURCE_ATTRIBUTE,
    SOURCE_CALLER,
    SOURCE_CONFIG
};
enum confidence { POSSIBLE, LIKELY, STRONG, CERTAIN };

enum standing { UNWEIGHED, OVERRULED, ACCEPTED };

/* The strings are interned or static. */
struct fact {
    enum claim claim;
    enum source source;
    enum confidence confidence;
    const char *reason;  /* a clause, as in "its name has 'free'" */
    const char *operand; /* for CLAIM_CALLS, the function */
    enum standing standing;
};

/* What claims are about: a function, one of its parameters, its result, or a type. */
struct topic;

/* Returns an empty body of evidence, which the caller unrefs. It owns its topics. */
GHashTable *evidence_new(void);

/* Returns the topic with this name, and makes it if it is new. */
G_GNUC_PRINTF(2, 3) struct topic *evidence_topic(GHashTable *evidence, const char *format, ...);

/* Adds a fact, unless the topic has it already. */
void evidence_add(struct topic *topic, struct fact fact);

/* Adds the fact that a name suggests by `word`. It does nothing if `word` is NULL. */
void evidence_from_name(struct topic *topic, enum claim claim, enum confidence confidence,
                        const char *word);

/* Adds the fact that the C types suggest, if it `holds`. */
void evidence_from_types(struct topic *topic, enum claim claim, enum confidence confidence,
                         bool holds, const char *reason);

/* Returns the best-supported of the `possible` claims, or `fallback` if no fact makes one of them.
 * The higher confidence wins, then the more trusted source, then the earlier fact. */
enum claim evidence_decide(struct topic *topic, claim_set possible, enum claim fallback);

/* Returns the best fact for a claim without deciding anything, or NULL. It is valid until the topic
 * gets another fact. */
const struct fact *evidence_for(const struct topic *topic, enum claim claim);

/* Returns whether duet.json makes the claim. */
bool evidence_configured(const struct topic *topic, enum claim claim);

/* Appends a line to `lines` for each fact that a decision has weighed. Each starts with `label`. */
void evidence_explain(const struct topic *topic, const char *label, GPtrArray *lines);

/* Returns the claim's word in "roles". The string is static. */
const char *claim_word(enum claim claim);

#endif
