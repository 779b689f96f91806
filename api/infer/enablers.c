#include "api/infer/enablers.h"

#define ENABLING_WORDS "enable use"

static const char *names_enabling(const char *name, bool global)
{
    if (words_have(name, "is get has debug debugging callback callbacks"))
        return NULL;
    if (global)
        return provided(words_have(name, ENABLING_WORDS),
                        words_end_with(name, "threads pthreads threading multithreading locking"));
    return either(
        provided(letters_have(name, ENABLING_WORDS),
                 words_end_with(name, "locking locks mutex multithreading")),
        provided(letters_have(name, ENABLING_WORDS " set make"),
                 either(letters_have(name, "threadsafe"),
                        provided(!words_have(name, "mutex"), letters_end_with(name, "setmutex")))));
}

/* Its other arguments can only be a switch, or a lock of the caller's that NULL leaves out. */
static bool takes_only_switches(const struct reader *reader, const struct function *function)
{
    const struct param *params = reader_params(reader, function);
    for (uint32_t i = 1; i < function->params.count; i++)
        if (params[i].passing != PASS_VALUE ||
            (params[i].type.kind > TYPE_INT && params[i].type.kind != TYPE_TOKEN))
            return false;
    return !function->params.count ||
           (param_needs_object(params) && params->passing == PASS_VALUE && !params->consumes);
}

static void turn_switches_on(const struct reader *reader, const struct function *function)
{
    struct param *params = reader_params(reader, function);
    for (struct param *param = params + 1; param < params + function->params.count; param++) {
        if (param->expressions.count)
            continue;
        param->fixed = true;
        param->required = param->type.kind == TYPE_BOOL || param->type.kind == TYPE_INT;
    }
}

/* A set-up function runs before the start-up, which it might have needed first. */
static bool may_add_setup(const struct reader *reader)
{
    FOR_EACH_FUNCTION (function, reader->api)
        if (function->role == ROLE_STARTUP || function->role == ROLE_SETUP)
            return false;
    return !reader->config->setup;
}

/* Whether it hands the whole library the caller's own locks or identities of threads. */
static bool installs_threading(const struct reader *reader, const struct function *function)
{
    const char *name = function->name;
    return function->role == ROLE_OPERATION && function_installs_hooks(reader->api, function) &&
           !reader_params(reader, function)->expressions.count &&
           words_have(name, "set register install") &&
           (words_have(name, "lock locks locking mutex condition threadid") ||
            (letters_have(name, "thread") && words_have(name, "id")));
}

void enablers_find(struct reader *reader)
{
    FOR_EACH_FUNCTION (function, reader->api) {
        if (installs_threading(reader, function))
            function_exclude(function, "replaces the library's threading with callbacks, and those "
                                       "that duet makes do not lock");
        bool global = !function->params.count;
        if (function->role != ROLE_OPERATION || !function_callable(function) ||
            function->product.kind != TYPE_VOID || !takes_only_switches(reader, function) ||
            (global && !may_add_setup(reader)))
            continue;
        struct topic *topic = reader_function_topic(reader, function, AT_FUNCTION);
        evidence_from_name(topic, CLAIM_ON, LIKELY, names_enabling(function->name, global));
        if (evidence_decide(topic, CLAIM(ON) | CLAIM(ORDINARY), CLAIM_NONE) != CLAIM_ON)
            continue;
        function->role = global ? ROLE_SETUP : ROLE_OPERATION;
        function->enables_locking = !global;
        turn_switches_on(reader, function);
    }
}

void enablers_require(struct reader *reader)
{
    FOR_EACH_FUNCTION (function, reader->api) {
        function->enables_locking &= function_callable(function);
        if (!function->enables_locking)
            continue;
        function->helper = true;
        reader->api->classes[api_first_class(reader->api, function)].needs_locking = true;
    }
}
