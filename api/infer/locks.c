#include "api/infer/locks.h"

static bool takes_only_object(const struct reader *reader, const struct function *function)
{
    return function->params.count == 1 && param_needs_object(reader_params(reader, function));
}

/* Returns the function whose name ends in a word of the vocabulary and that takes only the same
 * object, or NO_FUNCTION. Among several, the longest common prefix wins. */
static int find_partner(const struct reader *reader, const struct function *function,
                        const char *vocabulary)
{
    const struct param *object = reader_params(reader, function);
    bool has_object = function->params.count && param_needs_object(object);
    int best = NO_FUNCTION;
    size_t longest = 0;
    FOR_EACH_FUNCTION (other, reader->api) {
        bool fits = has_object ? takes_only_object(reader, other) &&
                                     reader_params(reader, other)->type.index == object->type.index
                               : !other->params.count;
        if (!fits || !words_end_with(other->name, vocabulary) ||
            words_have(other->name, "try and ref unref"))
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
    function->lends_lock = words_have(name, "lock trylock rdlock wrlock acquire begin enter");
    if (words_end_with(name, "unlocked locked nolock unsafe nosync") && !words_have(name, "is")) {
        function->lock = find_partner(reader, function, "lock");
        function->unlock = find_partner(reader, function, "unlock");
        if (function->lock == NO_FUNCTION || function->unlock == NO_FUNCTION) {
            function->lock = function->unlock = NO_FUNCTION;
            function_exclude(function, "is for a caller that holds the lock, by its name, and the "
                                       "API has no lock and unlock for it");
        }
    } else if (words_end_with(name, "unlock rdunlock wrunlock")) {
        function_exclude(function,
                         "releases a lock, so it is only called after the function that takes it");
    } else if (words_end_with(name, "lock trylock rdlock wrlock tryrdlock trywrlock") &&
               !words_have(name, "get is has set")) {
        bool certain = !letters_have(name, "try timed") && function->params.count <= 1;
        function->unlock =
            certain ? find_partner(reader, function, "unlock rdunlock wrunlock") : NO_FUNCTION;
        if (function->unlock == NO_FUNCTION)
            function_exclude(
                function,
                "takes a lock; wrap it with the call that releases it in a static inline function");
    }
}

void locks_pair(struct reader *reader)
{
    FOR_EACH_FUNCTION (function, reader->api)
        if (function->role != ROLE_STORAGE && function->role != ROLE_CONSTRUCTOR &&
            function->role != ROLE_INITIALISER)
            pair(reader, function);
}
