#include "api/infer/locks.h"

static bool takes_only_object(const struct reader *reader, const struct function *function)
{
    return function->params.count == 1 && param_needs_object(reader_params(reader, function));
}

static bool has_lock_role(const struct function *function)
{
    return function->role != ROLE_STORAGE && function->role != ROLE_CONSTRUCTOR &&
           function->role != ROLE_INITIALISER;
}

static enum claim lock_role(const struct reader *reader, const struct function *function)
{
    const char *name = function->name;
    struct topic *topic = reader_function_topic(reader, function, AT_FUNCTION);
    evidence_from_name(topic, CLAIM_NEEDS_LOCK, LIKELY,
                       provided(!words_have(name, "is"),
                                words_end_with(name, "unlocked locked nolock unsafe nosync")));
    evidence_from_name(topic, CLAIM_UNLOCKS, LIKELY,
                       either(words_end_with(name, "unlock rdunlock wrunlock"),
                              letters_end_with(name, "unlockfile")));
    evidence_from_name(
        topic, CLAIM_LOCKS, LIKELY,
        provided(!words_have(name, "get is has set"),
                 either(words_end_with(name, "lock trylock rdlock wrlock tryrdlock trywrlock"),
                        letters_end_with(name, "flockfile trylockfile"))));
    return evidence_decide(
        topic, CLAIM(NO_LOCK) | CLAIM(NEEDS_LOCK) | CLAIM(LOCKS) | CLAIM(UNLOCKS), CLAIM_NONE);
}

/* Returns the function that has the role and takes only the same object, or NO_FUNCTION. A lock
 * for readers protects too little. Among several, the longest common prefix wins. */
static int find_partner(const struct reader *reader, const struct function *function,
                        enum claim role)
{
    const struct param *object = reader_params(reader, function);
    bool has_object = function->params.count && param_needs_object(object);
    int best = NO_FUNCTION;
    size_t longest = 0;
    FOR_EACH_FUNCTION (other, reader->api) {
        bool fits = has_object ? takes_only_object(reader, other) &&
                                     reader_params(reader, other)->type.index == object->type.index
                               : !other->params.count;
        if (!fits || !has_lock_role(other) || lock_role(reader, other) != role ||
            words_have(other->name, "and ref unref") ||
            letters_have(other->name, "trylock tryrd trywr") ||
            (words_end_with(other->name, "rdlock rdunlock") &&
             !words_end_with(function->name, "rdlock")))
            continue;
        size_t common = 1;
        while (other->name[common - 1] && other->name[common - 1] == function->name[common - 1])
            common++;
        if (common > longest) {
            longest = common;
            best = (int)(other - reader->api->functions);
        }
    }
    return best;
}

static void pair(const struct reader *reader, struct function *function)
{
    const char *name = function->name;
    enum claim role = lock_role(reader, function);
    function->lends_lock =
        role == CLAIM_LOCKS || (role != CLAIM_NO_LOCK &&
                                words_have(name, "lock trylock rdlock wrlock acquire begin enter"));
    if (role == CLAIM_NEEDS_LOCK) {
        function->lock = find_partner(reader, function, CLAIM_LOCKS);
        function->unlock = find_partner(reader, function, CLAIM_UNLOCKS);
        if (function->lock == NO_FUNCTION || function->unlock == NO_FUNCTION) {
            function->lock = function->unlock = NO_FUNCTION;
            function_exclude(function, "is for a caller that holds the lock, and the API has no "
                                       "lock and unlock for it");
        }
    } else if (role == CLAIM_UNLOCKS) {
        function_exclude(function,
                         "releases a lock, so it is only called after the function that takes it");
    } else if (role == CLAIM_LOCKS) {
        bool certain = !letters_have(name, "try timed") && function->params.count <= 1;
        function->unlock = certain ? find_partner(reader, function, CLAIM_UNLOCKS) : NO_FUNCTION;
        if (function->unlock == NO_FUNCTION)
            function_exclude(
                function,
                "takes a lock; wrap it with the call that releases it in a static inline function");
    }
}

void locks_pair(struct reader *reader)
{
    FOR_EACH_FUNCTION (function, reader->api)
        if (has_lock_role(function))
            pair(reader, function);
}
