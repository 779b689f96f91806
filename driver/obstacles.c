/* Each function here returns an obstacle with no reason when its cause does not apply. */
#include "driver/obstacles.h"

#define ARGUMENTS_ADVICE                                                                           \
    "Give it valid values with \"arguments\" in duet.json, or wrap it in a static inline "         \
    "function that prepares what it needs."

enum { MAX_CHAIN = 4, NOTABLE_COST = 1000000 };

/* The makers through which the question has come to a function. */
struct chain {
    uint32_t functions[MAX_CHAIN + 1];
    unsigned length;
};

static const struct obstacle none;

static const struct function_statistics *counts_of(const struct searched *searched, uint32_t index)
{
    return &searched->total.functions[index];
}

const char *obstacles_budget_advice(const struct search_settings *settings)
{
    const char *option = settings->tests ? "--tests" : settings->executions ? "--executions" : NULL;
    return intern_printf("Raise %s%s%s%s.", option ? option : "--time",
                         settings->tests && settings->executions ? " and --executions" : "",
                         option && settings->seconds > 0 ? " and --time" : "",
                         settings->source == TESTS_GENERATED ? ", or narrow the run with --only"
                                                             : "");
}

static const char *advice_for_program(enum reason reason)
{
    return reason == REASON_BUDGET || reason == REASON_LIMIT
               ? "Shorten the program's loops: with --arg or -D, or under #ifdef DUET_TEST."
           : reason == REASON_UNMODELLED
               ? "Keep the program off that path: with --arg or -D, or under #ifdef DUET_TEST."
               : NULL;
}

const char *obstacles_advice(const struct api *api, enum reason reason)
{
    if (api->is_program)
        return advice_for_program(reason);
    switch (reason) {
    case REASON_BUDGET:
    case REASON_LIMIT:
        return "Make the call do less, with smaller values in \"arguments\" in duet.json or with "
               "smaller sizes through -D.";
    case REASON_UNMODELLED:
        return "Keep the call off that path, with \"arguments\" in duet.json or with -D.";
    case REASON_MISUSE:
        return ARGUMENTS_ADVICE;
    default:
        return NULL;
    }
}

static struct obstacle in_declaration(const struct searched *searched, uint32_t index)
{
    const struct function *function = &searched->api->functions[index];
    if (!function_callable(function))
        return (struct obstacle){intern_printf("cannot be called: it %s", function->why_not), NULL};
    if (searched->output->subject.missing[index])
        return (struct obstacle){"is declared, but no source or library defines it",
                                 "Add the source that defines it, or its library with -l."};
    return none;
}

bool obstacles_are_certain(const struct searched *searched, uint32_t function)
{
    return in_declaration(searched, function).reason;
}

static struct obstacle in_workers(const struct searched *searched, uint32_t index)
{
    FOR_EACH (const struct worker_loss, loss, searched->subject->losses)
        if (loss->function == index)
            return (struct obstacle){loss->reason,
                                     loss->stalled ? obstacles_advice(searched->api, REASON_BUDGET)
                                                   : NULL};
    return none;
}

static struct obstacle in_tests(const struct searched *searched, uint32_t index)
{
    const struct function_statistics *counts = counts_of(searched, index);
    if (result_passed(counts->obstacle))
        return none;
    bool misuse = result_has_reason(counts->obstacle, REASON_MISUSE);
    return (struct obstacle){intern_printf(misuse ? "has no valid test: even in a serial order, %s"
                                                  : "has no test that could be judged: %s",
                                           counts->detail),
                             obstacles_advice(searched->api, counts->obstacle.reason)};
}

/* Why no call of the function alone has ended cleanly. */
static struct obstacle in_calls(const struct searched *searched, uint32_t index)
{
    const struct function_statistics *counts = counts_of(searched, index);
    const struct facts *facts = &searched->output->feedback.facts[index];
    if (facts->lends_lock || (!counts->successes && facts->returns && !facts->drops_lock))
        return (struct obstacle){"returns with a lock held, so it runs on no thread",
                                 "Wrap it with the call that releases the lock, in a static inline "
                                 "function."};
    if (!counts->calls || counts->successes || facts->returns || facts->blocks)
        return none;
    if (counts->misuses == counts->calls)
        return (struct obstacle){
            intern_printf("fails even alone, on every call: it %s", counts->misuse),
            ARGUMENTS_ADVICE};
    const char *otherwise =
        counts->misuses ? intern_printf("; in other calls it %s", counts->misuse) : "";
    if (counts->note[0] && counts->misuses + counts->overruns < counts->calls)
        return (struct obstacle){intern_printf("%s%s", counts->note, otherwise),
                                 obstacles_advice(searched->api, REASON_UNMODELLED)};
    if (counts->overruns)
        return (struct obstacle){
            intern_printf("does not return within duet's limit for one call%s", otherwise),
            obstacles_advice(searched->api, REASON_BUDGET)};
    return none;
}

static struct obstacle in_objects(const struct searched *searched, struct range params,
                                  struct chain chain);

/* Why the last function of the chain has never made its object or started the API. */
static struct obstacle in_maker(const struct searched *searched, struct chain chain)
{
    uint32_t index = chain.functions[chain.length - 1];
    const struct function *function = &searched->api->functions[index];
    const struct function_statistics *counts = counts_of(searched, index);
    struct obstacle found = in_declaration(searched, index);
    if (!found.reason)
        found = in_workers(searched, index);
    if (!found.reason)
        found = counts->calls ? in_calls(searched, index)
                              : in_objects(searched, function->params, chain);
    if (found.reason || !counts->calls)
        return found;
    if (!searched->output->feedback.facts[index].returns)
        return (struct obstacle){"blocks on every call", ARGUMENTS_ADVICE};
    return (struct obstacle){
        intern_printf("%s%s%s",
                      function->role == ROLE_STARTUP ? "returns an error whenever it returns"
                                                     : "returns no object whenever it returns",
                      counts->note[0] ? ", and " : "", counts->note),
        function->role == ROLE_STARTUP
            ? "Start the library in a static inline function, and name that as \"setup\" in "
              "duet.json. If it starts nothing, give it the role \"operation\"."
            : ARGUMENTS_ADVICE};
}

static bool is_in_chain(struct chain chain, uint32_t index)
{
    for (unsigned i = 0; i < chain.length; i++)
        if (chain.functions[i] == index)
            return true;
    return false;
}

static struct chain extended(struct chain chain, uint32_t index)
{
    chain.functions[chain.length++] = index;
    return chain;
}

/* A maker that was called says more than one that was not, and a constructor more than others. */
static unsigned rank_maker(const struct searched *searched, uint32_t index)
{
    enum role role = searched->api->functions[index].role;
    return (counts_of(searched, index)->calls ? 4U : 0U) +
           (role != ROLE_OPERATION && role != ROLE_RETAIN ? 2U : 0U) +
           !obstacles_are_certain(searched, index);
}

/* An operation that has returned may have returned no object, so it does not count as a success. */
static struct obstacle in_class(const struct searched *searched, uint32_t class, struct chain chain)
{
    const struct api *api = searched->api;
    int best = NO_FUNCTION;
    for (uint32_t i = 0; i < api->function_count; i++) {
        const struct function *maker = &api->functions[i];
        if (!api_makes(api, maker, class))
            continue;
        if (counts_of(searched, i)->successes && maker->role != ROLE_OPERATION)
            return none;
        if (!is_in_chain(chain, i) &&
            (best == NO_FUNCTION || rank_maker(searched, i) > rank_maker(searched, (uint32_t)best)))
            best = (int)i;
    }
    if (best == NO_FUNCTION || chain.length > MAX_CHAIN)
        return none;
    const char *name = api->functions[best].name;
    if (counts_of(searched, (uint32_t)best)->successes)
        return (struct obstacle){intern_printf("needs a %s, and the search got none for it from %s",
                                               api->classes[class].name, name),
                                 "Add a static inline function that makes one."};
    struct obstacle found = in_maker(searched, extended(chain, (uint32_t)best));
    if (found.reason)
        found.reason = intern_printf("needs a %s, and its maker %s %s", api->classes[class].name,
                                     name, found.reason);
    return found;
}

static struct obstacle in_objects(const struct searched *searched, struct range params,
                                  struct chain chain)
{
    struct obstacle found = none;
    for (uint32_t i = 0; i < params.count && !found.reason; i++) {
        const struct param *param = &api_params(searched->api, params)[i];
        if (!param_is_input(param) || param->expressions.count || param->optional)
            continue;
        if (param->type.kind == TYPE_OBJECT)
            found = in_class(searched, param->type.index, chain);
        else if (param->type.kind == TYPE_STRUCT)
            found = in_objects(searched, param->type.members, chain);
    }
    return found;
}

/* Every prefix begins with one of the start-up functions, if any can be called. */
static struct obstacle in_startup(const struct searched *searched, uint32_t asker)
{
    struct obstacle found = none;
    for (uint32_t i = 0; i < searched->api->function_count; i++) {
        const struct function *function = &searched->api->functions[i];
        if (function->role != ROLE_STARTUP || obstacles_are_certain(searched, i))
            continue;
        if (counts_of(searched, i)->successes)
            return none;
        struct obstacle own = in_maker(searched, extended((struct chain){0}, i));
        if (!found.reason && own.reason && i != asker)
            found = (struct obstacle){intern_printf("was never called: the start-up call %s %s",
                                                    function->name, own.reason),
                                      own.advice};
    }
    return found;
}

/* Returns the function in which a worker stalled, or else the one that took well over half of the
 * cost, or NO_FUNCTION. */
static int find_costliest(const struct searched *searched)
{
    uint64_t total = 0, called = 0;
    uint32_t most = 0;
    FOR_EACH (const struct worker_loss, loss, searched->subject->losses)
        if (loss->stalled)
            return (int)loss->function;
    for (uint32_t i = 0; i < searched->api->function_count; i++) {
        total += counts_of(searched, i)->cost;
        called += counts_of(searched, i)->calls > 0;
        most = counts_of(searched, i)->cost > counts_of(searched, most)->cost ? i : most;
    }
    return called > 1 && counts_of(searched, most)->cost >
                             MAX(NOTABLE_COST, total / 2 + total / (2 * called + 2))
               ? (int)most
               : NO_FUNCTION;
}

static struct obstacle in_budget(const struct searched *searched, uint32_t index)
{
    const struct search_settings *settings = searched->settings;
    const char *advice = obstacles_budget_advice(settings);
    if (settings->source == TESTS_SUITE && searched->total.stale)
        return (struct obstacle){"is in no test of the suite that ran",
                                 "Make a new suite with `duet reduce`."};
    const char *reason = counts_of(searched, index)->calls
                             ? "was called alone, but the budget ended before it was raced"
                             : "was not reached before the budget ended";
    int costliest = settings->source == TESTS_GENERATED ? find_costliest(searched) : NO_FUNCTION;
    if (costliest == NO_FUNCTION)
        return (struct obstacle){reason, advice};
    const char *name = searched->api->functions[costliest].name;
    return (struct obstacle){
        intern_printf("%s; %s used much of it", reason, name),
        intern_printf("%s Or make %s do less, with \"arguments\" in duet.json.", advice, name)};
}

struct obstacle obstacles_find(const struct searched *searched, uint32_t function)
{
    if (searched_never_started(searched, function))
        return in_maker(searched, extended((struct chain){0}, function));
    const struct function *described = &searched->api->functions[function];
    bool generated = searched->settings->source == TESTS_GENERATED;
    struct obstacle found = in_declaration(searched, function);
    if (!function_callable(described)) {
        /* A maker that cannot be called is the more useful cause. */
        struct obstacle deeper =
            in_objects(searched, described->params, extended((struct chain){0}, function));
        return deeper.reason && g_str_has_prefix(described->why_not, "needs a") ? deeper : found;
    }
    if (!found.reason && !generated && !searched->asked[function])
        found.reason = searched->settings->source == TESTS_GIVEN ? "is not in the given test"
                                                                 : "is not in the suite";
    if (!found.reason)
        found = in_workers(searched, function);
    if (!found.reason && generated)
        found = in_calls(searched, function);
    if (!found.reason)
        found = in_tests(searched, function);
    if (!found.reason && generated && !counts_of(searched, function)->calls) {
        found = in_objects(searched, described->params, extended((struct chain){0}, function));
        if (!found.reason)
            found = in_startup(searched, function);
    }
    return found.reason ? found : in_budget(searched, function);
}
