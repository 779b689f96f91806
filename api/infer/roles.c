#include "api/infer/roles.h"

#include "api/infer/handles.h"
#include "api/infer/objects.h"

#include <string.h>

#define DESTROYING_WORDS "destroy dispose fini deinit uninit finalize finalise destruct teardown"
#define FREEING_WORDS DESTROYING_WORDS " free delete del unref decref cleanup dealloc"
/* These words name a destructor only if the class has no other destructor. */
#define CLOSING_WORDS "close release clean shutdown put drop terminate done finish end exit"
#define COUNTING_WORDS "num count bytes is get space slots set n has total all"
#define RETAINING_WORDS "ref retain incref addref hold grab reference"

/* A function, and the parameters that its possible roles would apply to. */
struct candidate {
    const struct reader *reader;
    struct function *function;
    struct param *params;
    struct topic *topic;
    unsigned objects;        /* how many it takes */
    unsigned system_objects; /* how many of those are streams and the like */
    struct param *last;      /* of those, or NULL */
    struct param *storage;   /* the one that it could initialise, or NULL */
};

static const struct object_class *class_of(const struct candidate *candidate,
                                           const struct type *type)
{
    return &candidate->reader->api->classes[type->index];
}

static struct topic *topic_of(const struct candidate *candidate, const struct param *param)
{
    return reader_function_topic(candidate->reader, candidate->function,
                                 (int)(param - candidate->params));
}

static bool is_block(const struct candidate *candidate, const struct type *type)
{
    return strcmp(class_of(candidate, type)->name, BLOCK_CLASS) == 0;
}

static bool is_product(const struct reader *reader, const struct type *type)
{
    return type->kind == TYPE_OBJECT &&
           !words_have(reader->api->classes[type->index].name, "error err");
}

static void find_product(const struct reader *reader, struct function *function)
{
    const struct param *params = reader_params(reader, function);
    if (is_product(reader, &function->result))
        function->product = function->result;
    for (uint32_t i = 0; i < function->params.count && function->product.kind == TYPE_VOID; i++) {
        if (params[i].passing == PASS_OUT && is_product(reader, &params[i].type)) {
            function->product = params[i].type;
            function->product_param = (int)i;
        }
    }
}

/* Returns the word by which `iter_init(map, &iterator)` and `bell_init(tower, bell)` name a later
 * parameter, or NULL. */
static const char *names_storage(const struct candidate *candidate, const struct param *param)
{
    const struct reader *reader = candidate->reader;
    const struct object_class *class = class_of(candidate, &param->type);
    const char *name = candidate->function->name;
    int named =
        objects_named_param(reader->chosen->pdata[candidate->function - reader->api->functions]);
    if (!class->size || !words_have(name, INIT_WORDS " create"))
        return NULL;
    return either(provided(class->confined, words_have(name, "iter iterator cursor")),
                  provided(named == param - candidate->params && words_have(name, INIT_WORDS),
                           class->short_name));
}

/* The first object is the storage, unless there is evidence for another. */
static struct param *find_storage(const struct candidate *candidate)
{
    struct param *first = NULL, *named = NULL, *configured = NULL;
    for (struct param *param = candidate->params;
         param < candidate->params + candidate->function->params.count; param++) {
        if (!param_needs_object(param) || param->passing != PASS_VALUE ||
            class_of(candidate, &param->type)->is_integer)
            continue;
        struct topic *topic = topic_of(candidate, param);
        if (first)
            evidence_from_name(topic, CLAIM_INITIALISES, LIKELY, names_storage(candidate, param));
        if (evidence_decide(topic, CLAIM(INITIALISES) | CLAIM(BORROWS), CLAIM_NONE) ==
            CLAIM_INITIALISES)
            *(evidence_configured(topic, CLAIM_INITIALISES) ? &configured : &named) = param;
        first = first ? first : param;
    }
    return configured ? configured : named ? named : first;
}

static struct candidate candidate_of(const struct reader *reader, struct function *function)
{
    struct candidate candidate = {reader, function, reader_params(reader, function),
                                  .topic = reader_function_topic(reader, function, AT_FUNCTION)};
    for (struct param *param = candidate.params; param < candidate.params + function->params.count;
         param++) {
        if (!param_needs_object(param))
            continue;
        candidate.objects++;
        candidate.system_objects += class_of(&candidate, &param->type)->of_system;
        if (!candidate.last ||
            !evidence_configured(topic_of(&candidate, candidate.last), CLAIM_CONSUMES))
            candidate.last = param;
    }
    candidate.storage = find_storage(&candidate);
    return candidate;
}

/* Matches the verb of a name, as in list_free, free_list and list_destroy_tagged_value. */
static const char *verb_in(const char *name, const char *class, const char *vocabulary)
{
    g_auto(GStrv) words = words_split(name);
    unsigned count = g_strv_length(words);
    const char *outer =
        either(words_end_with(name, vocabulary), words_start_with(name, vocabulary));
    while (count > 1 && words_have(class, words[count - 1]))
        count--;
    return either(outer, count ? word_in(words[count - 1], vocabulary) : NULL);
}

/* Matches a word that the name does not owe to its class, as string_set_destroy owes "set". */
static const char *has_own_word(const char *name, const char *class, const char *vocabulary)
{
    g_auto(GStrv) words = words_split(name);
    for (char **word = words; *word; word++)
        if (word_in(*word, vocabulary) &&
            (!words_have(class, *word) || g_strv_contains((const char *const *)word + 1, *word)))
            return word_in(*word, vocabulary);
    return NULL;
}

/* Whether the function's product, if it has one, is the object that it takes first. */
static bool makes_nothing_else(const struct candidate *candidate)
{
    const struct function *function = candidate->function;
    return function->product.kind == TYPE_VOID ||
           (function->product_param == NO_PARAM && function->params.count &&
            candidate->params->type.kind == TYPE_OBJECT &&
            candidate->params->type.index == function->product.index);
}

static void weigh_initialiser(const struct candidate *candidate)
{
    const char *name = candidate->function->name;
    if (!candidate->storage)
        return;
    const struct object_class *class = class_of(candidate, &candidate->storage->type);
    if (evidence_configured(topic_of(candidate, candidate->storage), CLAIM_INITIALISES))
        evidence_add(candidate->topic, (struct fact){CLAIM_INITIALISER, SOURCE_CONFIG, STRONG,
                                                     .reason = "it initialises a parameter"});
    const char *verb = !class->size ? provided(candidate->storage == candidate->params &&
                                                   !words_have(name, "create"),
                                               verb_in(name, class->name, INIT_WORDS))
                       : words_have(name, "create") ? words_end_with(name, "create")
                                                    : words_have(name, INIT_WORDS);
    evidence_from_name(
        candidate->topic, CLAIM_INITIALISER, LIKELY,
        provided(makes_nothing_else(candidate) && !words_have(name, "is get set re"), verb));
}

/* Matches "get" in node_get, which adds a reference, but not in node_parent_get. */
static const char *names_own_get(const struct candidate *candidate)
{
    const struct function *function = candidate->function;
    g_auto(GStrv) words = words_split(function->name);
    unsigned count = g_strv_length(words);
    return provided(
        count < 3 || letters_have(class_of(candidate, &function->product)->name, words[count - 2]),
        words_end_with(function->name, "get"));
}

static void weigh_retain(const struct candidate *candidate)
{
    const char *name = candidate->function->name;
    if (words_have(name, "create new make"))
        return;
    evidence_from_name(
        candidate->topic, CLAIM_RETAINS, LIKELY,
        candidate->function->product.kind != TYPE_VOID
            ? either(words_end_with(name, RETAINING_WORDS " acquire"), names_own_get(candidate))
            : provided(!words_have(name, "get count dec has is"),
                       words_end_with(name, RETAINING_WORDS)));
}

/* Returns the word of the vocabulary by which the function ends its last object, or NULL. */
static const char *names_ending(const struct candidate *candidate, const char *vocabulary)
{
    const struct function *function = candidate->function;
    const char *name = function->name;
    bool returns_size = function->result.kind == TYPE_INT &&
                        (!function->result.is_signed || function->result.size > sizeof(int));
    if (!candidate->last || function->product.kind != TYPE_VOID)
        return NULL;
    const struct object_class *class = class_of(candidate, &candidate->last->type);
    if (has_own_word(name, class->name, COUNTING_WORDS))
        return NULL;
    /* A size from queue_free may be its free space, but not one from free_queue or lib_freeQueue.
     */
    bool verb_leads = !words_end_with(name, vocabulary) && verb_in(name, class->name, vocabulary) &&
                      !words_start_with(name, vocabulary);
    if (returns_size && !verb_leads && !words_have(name, "unref decref release put"))
        return NULL;
    return either(provided(candidate->objects == function->params.count,
                           verb_in(name, class->name, vocabulary)),
                  words_have(name, DESTROYING_WORDS));
}

/* In list_del(list, node), a node that no function makes is unlinked and not ended. */
static void weigh_unlinking(const struct candidate *candidate)
{
    const struct usage *usage = candidate->objects > 1
                                    ? objects_usage(candidate->reader, candidate->last->type.index)
                                    : NULL;
    evidence_from_types(candidate->topic, CLAIM_OPERATION, LIKELY,
                        usage && !usage->made && !usage->initialised && !usage->returned &&
                            words_have(candidate->function->name, "del delete"),
                        "the caller owns the node");
}

static void weigh_global(const struct candidate *candidate)
{
    const struct function *function = candidate->function;
    const char *name = function->name;
    bool gives_value = function->result.kind > TYPE_ENUM || function->result.kind == TYPE_FLOAT;
    if (candidate->objects || function->product.kind != TYPE_VOID ||
        words_have(name, "is get set thread"))
        return;
    bool takes_command_line = false;
    for (uint32_t i = 0; i < function->params.count; i++) {
        gives_value |= candidate->params[i].passing == PASS_OUT &&
                       candidate->params[i].type.kind == TYPE_STRUCT;
        takes_command_line |= words_have(candidate->params[i].name, "argv") != NULL;
    }
    evidence_from_name(candidate->topic, CLAIM_STARTUP, STRONG,
                       provided(takes_command_line, words_have(name, INIT_WORDS)));
    const char *starts =
        either(words_end_with(name, INIT_WORDS " startup"),
               either(words_start_with(name, INIT_WORDS),
                      provided(!function->params.count && function->result.kind == TYPE_VOID,
                               words_have(name, INIT_WORDS))));
    evidence_from_name(candidate->topic, CLAIM_STARTUP, LIKELY, starts);
    evidence_from_types(candidate->topic, CLAIM_OPERATION, LIKELY, starts && gives_value,
                        "it gives a value");
    evidence_from_name(
        candidate->topic, CLAIM_SHUTDOWN, LIKELY,
        provided(!function->params.count,
                 either(words_end_with(name, DESTROYING_WORDS " cleanup shutdown terminate exit"),
                        either(words_start_with(name, DESTROYING_WORDS),
                               provided(function->result.kind == TYPE_VOID,
                                        letters_have(name, "cleanup closeall"))))));
}

static void weigh_constructor(const struct candidate *candidate)
{
    const struct function *function = candidate->function;
    if (function->product.kind == TYPE_VOID || is_block(candidate, &function->product))
        return;
    evidence_from_name(candidate->topic, CLAIM_CONSTRUCTOR, LIKELY,
                       words_have(function->name, MAKING_WORDS));
    evidence_from_types(candidate->topic, CLAIM_CONSTRUCTOR, POSSIBLE,
                        candidate->objects == candidate->system_objects &&
                            !words_have(function->name, "find lookup pop at"),
                        "it gives an object and takes none");
}

static void produce_param(const struct candidate *candidate, const struct param *param)
{
    candidate->function->product = param->type;
    candidate->function->product_param = (int)(param - candidate->params);
}

static void decide(const struct candidate *candidate)
{
    static const enum role roles[CLAIM_COUNT] = {
        [CLAIM_OPERATION] = ROLE_OPERATION,     [CLAIM_CONSTRUCTOR] = ROLE_CONSTRUCTOR,
        [CLAIM_INITIALISER] = ROLE_INITIALISER, [CLAIM_RETAINS] = ROLE_RETAIN,
        [CLAIM_DESTRUCTOR] = ROLE_DESTRUCTOR,   [CLAIM_STARTUP] = ROLE_STARTUP,
        [CLAIM_SHUTDOWN] = ROLE_SHUTDOWN};
    struct function *function = candidate->function;
    bool makes = function->product.kind != TYPE_VOID;
    bool retains = function->params.count == 1 && candidate->last &&
                   candidate->last->passing == PASS_VALUE && makes_nothing_else(candidate);
    claim_set possible = CLAIM(OPERATION) | CLAIM_IF(makes, CONSTRUCTOR) |
                         CLAIM_IF(candidate->storage, INITIALISER) | CLAIM_IF(retains, RETAINS) |
                         CLAIM_IF(candidate->last, DESTRUCTOR) | CLAIM_IF(!makes, STARTUP) |
                         CLAIM_IF(!makes, SHUTDOWN);
    function->role = roles[evidence_decide(candidate->topic, possible, CLAIM_OPERATION)];
    if (function->role == ROLE_INITIALISER && candidate->storage) {
        candidate->storage->passing = PASS_STORAGE;
        produce_param(candidate, candidate->storage);
    } else if (function->role == ROLE_RETAIN && !makes) {
        produce_param(candidate, candidate->params);
    } else if (function->role == ROLE_DESTRUCTOR) {
        evidence_from_types(topic_of(candidate, candidate->last), CLAIM_CONSUMES, STRONG, true,
                            "the function is a destructor");
    }
}

static void assign(const struct reader *reader, struct function *function)
{
    find_product(reader, function);
    struct candidate candidate = candidate_of(reader, function);
    weigh_initialiser(&candidate);
    weigh_retain(&candidate);
    evidence_from_name(candidate.topic, CLAIM_DESTRUCTOR, LIKELY,
                       names_ending(&candidate, FREEING_WORDS));
    weigh_unlinking(&candidate);
    weigh_global(&candidate);
    weigh_constructor(&candidate);
    decide(&candidate);
}

/* Returns a destructor of the class, or NULL. */
static const struct function *find_destructor(const struct reader *reader, uint32_t class)
{
    FOR_EACH_FUNCTION (function, reader->api) {
        const struct param *ended =
            function->role == ROLE_DESTRUCTOR ? candidate_of(reader, function).last : NULL;
        if (ended && api_class_fits(reader->api, class, ended->type.index))
            return function;
    }
    return NULL;
}

/* An object with no destructor of its own is one of those whose references the API counts. */
static void assign_any_base(const struct reader *reader, struct function *function)
{
    const struct usage *any = g_hash_table_lookup(reader->usages, ANY_CLASS);
    struct object_class *class = &reader->api->classes[function->product.index];
    if (!any || any->class < 0 || function->role != ROLE_CONSTRUCTOR || class->of_system ||
        class->is_integer || !words_have(function->name, MAKING_WORDS) ||
        find_destructor(reader, function->product.index))
        return;
    class->has_base = true;
    class->base = (uint32_t)any->class;
}

/* A class with no other destructor may be ended by a word that often means less. */
static void assign_closer(const struct reader *reader, struct function *function)
{
    if (function->role != ROLE_OPERATION)
        return;
    struct candidate candidate = candidate_of(reader, function);
    if (!candidate.last)
        return;
    if (is_block(&candidate, &candidate.last->type)) {
        const struct declaration *declaration =
            reader->chosen->pdata[function - reader->api->functions];
        evidence_from_types(
            topic_of(&candidate, candidate.last), CLAIM_CONSUMES, LIKELY,
            !type_points_to_const(declaration->types[candidate.last - candidate.params]),
            "a pool takes its blocks back");
        return;
    }
    const char *word =
        either(names_ending(&candidate, CLOSING_WORDS),
               provided(function->params.count == 1 && function->product.kind == TYPE_VOID &&
                            !words_have(function->name, COUNTING_WORDS " free"),
                        letters_end_with(function->name, "close free destroy")));
    if (!word || (candidate.objects > 1 && !words_end_with(function->name, "release close")) ||
        find_destructor(reader, candidate.last->type.index))
        return;
    evidence_from_name(candidate.topic, CLAIM_DESTRUCTOR, POSSIBLE, word);
    decide(&candidate);
}

/* Where `release` ends an object, `acquire` adds a reference. Elsewhere it takes a permit. */
static void assign_acquire(const struct reader *reader, struct function *function)
{
    const char *word = words_end_with(function->name, "acquire");
    if (function->role != ROLE_OPERATION || !word)
        return;
    struct candidate candidate = candidate_of(reader, function);
    const struct function *destructor =
        candidate.last ? find_destructor(reader, candidate.last->type.index) : NULL;
    if (!destructor || !words_end_with(destructor->name, "release"))
        return;
    evidence_from_name(candidate.topic, CLAIM_RETAINS, POSSIBLE, word);
    decide(&candidate);
}

/* Words that often mean less name a shutdown if they stand where a start-up function has its verb.
 */
static void assign_shutdown(const struct reader *reader, struct function *function)
{
    const char *word = words_end_with(function->name, CLOSING_WORDS " " FREEING_WORDS " stop");
    if (function->role != ROLE_OPERATION || function->params.count || !word)
        return;
    struct candidate candidate = candidate_of(reader, function);
    size_t stem = strlen(function->name) - strlen(word);
    FOR_EACH_FUNCTION (other, reader->api)
        if (other->role == ROLE_STARTUP && strncmp(other->name, function->name, stem) == 0 &&
            words_start_with(other->name + stem, INIT_WORDS " startup"))
            evidence_from_name(candidate.topic, CLAIM_SHUTDOWN, POSSIBLE, word);
    decide(&candidate);
}

/* The size of an opaque struct has to be guessed, which is worth it only if nothing else makes one.
 */
static void avoid_guessing(const struct reader *reader, struct function *function)
{
    const struct object_class *class = &reader->api->classes[function->product.index];
    if (function->role != ROLE_INITIALISER || class->size)
        return;
    FOR_EACH_FUNCTION (other, reader->api)
        if (other->role == ROLE_CONSTRUCTOR && other->product.index == function->product.index)
            function_exclude(function, "initialises a %s, whose size the header does not give",
                             class->name);
}

static bool has_trait(struct topic *topic, enum claim trait)
{
    return evidence_decide(topic, (claim_set)1 << trait | CLAIM(ORDINARY), CLAIM_ORDINARY) == trait;
}

static bool takes_allocator(const struct reader *reader, struct range range)
{
    for (const struct param *param = api_params(reader->api, range); range.count--; param++)
        if (param->type.kind == TYPE_CALLBACK
                ? reader->api->callbacks[param->type.index].role == CALLBACK_ALLOCATE
                : param->type.kind == TYPE_STRUCT && param_is_input(param) &&
                      takes_allocator(reader, param->type.members))
            return true;
    return false;
}

/* The first word only names the library. */
static const char *names_statistic(const char *name)
{
    static const char vocabulary[] = "stats statistics status usage used highwater peak metrics";
    return provided(
        !words_start_with(name, vocabulary),
        either(words_have(name, vocabulary), provided(words_have(name, "process memory mem heap"),
                                                      words_end_with(name, "info"))));
}

/* Matches the verb in setenv and setopt too. */
static const char *names_setter(const char *name, const char *class)
{
    g_auto(GStrv) words = words_split(name);
    for (char **word = words; *word; word++)
        if ((g_str_has_prefix(*word, "set") || g_str_has_prefix(*word, "unset")) &&
            !words_have(class, *word) && !word_in(*word, "set sets setup") &&
            !g_str_has_prefix(*word, "sett"))
            return g_intern_string(*word);
    return has_own_word(name, class, "set enable disable configure");
}

static void assign_traits(const struct reader *reader, struct function *function)
{
    const char *name = function->name;
    struct topic *topic = reader_function_topic(reader, function, AT_FUNCTION);
    int class = api_first_class(reader->api, function);
    const char *class_name = class == NO_CLASS ? "" : reader->api->classes[class].name;
    evidence_from_name(topic, CLAIM_SETTER, LIKELY,
                       provided(function->role == ROLE_OPERATION, names_setter(name, class_name)));
    evidence_from_name(topic, CLAIM_OPENS, LIKELY,
                       provided(function->role == ROLE_OPERATION && class != NO_CLASS &&
                                    function->product.kind == TYPE_VOID &&
                                    function->params.count > 1 &&
                                    reader_params(reader, function)->type.kind == TYPE_OBJECT,
                                words_end_with(name, "open")));
    evidence_from_types(topic, CLAIM_SETTER, LIKELY,
                        function->role == ROLE_OPERATION && class == NO_CLASS &&
                            takes_allocator(reader, function->params),
                        "it takes an allocator and no object");
    evidence_from_name(topic, CLAIM_SETTER, POSSIBLE,
                       provided(function->role == ROLE_OPERATION && class == NO_CLASS &&
                                    function->params.count &&
                                    reader_params(reader, function)->type.kind == TYPE_CALLBACK &&
                                    reader->api->function_count > SMALL_API,
                                words_have(name, "register install")));
    evidence_from_name(
        topic, CLAIM_STATISTIC, LIKELY,
        provided(reader->api->function_count > SMALL_API,
                 class == NO_CLASS
                     ? either(names_statistic(name), provided(words_have(name, "last"),
                                                              words_have(name, "err error errno")))
                     : words_have(name, "errcode errmsg errno")));
    function->statistic = has_trait(topic, CLAIM_STATISTIC);
    function->opens = has_trait(topic, CLAIM_OPENS);
    evidence_from_name(
        topic, CLAIM_ONE_THREAD, LIKELY,
        either(provided(words_have(name, "push enqueue put send write produce"),
                        words_have(name, "spsc spmc spnc sp")),
               provided(words_have(name, "pop dequeue get recv receive read consume"),
                        words_have(name, "spsc mpsc npsc sc"))));
    function->setter = has_trait(topic, CLAIM_SETTER);
    function->awaits = has_trait(topic, CLAIM_AWAITS);
    function->one_thread = has_trait(topic, CLAIM_ONE_THREAD);
}

void roles_assign(struct reader *reader)
{
    static void (*const passes[])(const struct reader *, struct function *) = {
        assign,          assign_any_base, assign_closer, assign_acquire,
        assign_shutdown, avoid_guessing,  assign_traits};
    for (size_t i = 0; i < G_N_ELEMENTS(passes); i++)
        FOR_EACH_FUNCTION (function, reader->api)
            passes[i](reader, function);
}
