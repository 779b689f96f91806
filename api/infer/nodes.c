#include "api/infer/nodes.h"

#include "api/infer/objects.h"

#define LINKING_WORDS                                                                              \
    "push add insert enqueue append prepend put link post send submit register schedule attach"
#define UNLINKING_WORDS "remove unlink del delete erase detach cancel unregister"

static void add_storage(struct reader *reader, uint32_t class)
{
    reader_add_own_function(reader, ROLE_STORAGE, "zeroed", class)->product =
        (struct type){.kind = TYPE_OBJECT, .size = sizeof(void *), .index = class};
}

/* A call that reports back later submits a request, whatever its name says. */
static bool reports_back(const struct reader *reader, const struct function *function)
{
    const struct param *params = reader_params(reader, function);
    for (const struct param *param = params; param < params + function->params.count; param++)
        if (param->type.kind == TYPE_CALLBACK &&
            reader->api->callbacks[param->type.index].role == CALLBACK_NOTIFY)
            return true;
    return false;
}

/* If the function links or unlinks a node of the class, as `claim` asks, returns that parameter,
 * which follows another object. Otherwise returns NULL. */
static struct param *node_of(const struct reader *reader, const struct function *function,
                             uint32_t class, enum claim claim)
{
    struct param *params = reader_params(reader, function);
    if (function->role != ROLE_OPERATION || !function->params.count ||
        params[0].type.kind != TYPE_OBJECT || params[0].type.index == class)
        return NULL;
    for (struct param *param = params + 1; param < params + function->params.count; param++) {
        if (!param_needs_object(param) || param->type.index != class)
            continue;
        struct topic *topic = reader_function_topic(reader, function, (int)(param - params));
        evidence_from_name(
            topic, CLAIM_UNLINKS, LIKELY,
            provided(!reports_back(reader, function), words_have(function->name, UNLINKING_WORDS)));
        evidence_from_name(topic, CLAIM_LINKS, LIKELY, words_have(function->name, LINKING_WORDS));
        claim_set possible = CLAIM(LINKS) | CLAIM(UNLINKS) | CLAIM(BORROWS);
        return evidence_decide(topic, possible, CLAIM_BORROWS) == claim ? param : NULL;
    }
    return NULL;
}

static bool is_linked(const struct reader *reader, uint32_t class)
{
    FOR_EACH_FUNCTION (function, reader->api)
        if (node_of(reader, function, class, CLAIM_LINKS))
            return true;
    return false;
}

/* A removed node is not linked again, since it may need a new initialisation first. A removal with
 * no result is assumed not to check whether another call has removed the node already. One that
 * answers true or false does check, so any thread may name a node that no call hands out. */
static void link_nodes(struct reader *reader, const struct usage *usage)
{
    uint32_t class = (uint32_t)usage->class;
    struct object_class linked = reader->api->classes[class];
    int linked_class = -1;
    g_snprintf(linked.name, sizeof linked.name, "linked %s", usage->name);
    linked.size = 0;
    linked.confined = true;
    FOR_EACH_FUNCTION (function, reader->api) {
        struct param *node = node_of(reader, function, class, CLAIM_UNLINKS);
        if (!node)
            continue;
        if (function->result.kind == TYPE_VOID && usage->returned)
            function_exclude(
                function,
                "needs a node that is still linked; wrap the calls in a static inline function");
        linked_class = linked_class < 0 ? (int)reader_add_class(reader, linked) : linked_class;
        node->type.index = (uint32_t)linked_class;
        node->consumes = function->result.kind != TYPE_BOOL || usage->returned;
        reader->api->classes[linked_class].confined &= node->consumes;
    }
    FOR_EACH_FUNCTION (function, reader->api)
        if (function->role == ROLE_OPERATION && function->product.kind == TYPE_OBJECT &&
            function->product.index == class && is_linked(reader, class))
            function->product = (struct type){.kind = TYPE_VOID};
    FOR_EACH_FUNCTION (function, reader->api) {
        struct param *node = node_of(reader, function, class, CLAIM_LINKS);
        if (!node)
            continue;
        node->consumes = reader->api->classes[class].confined = true;
        if (linked_class >= 0 && function->product.kind == TYPE_VOID) {
            function->product = node->type;
            function->product.index = (uint32_t)linked_class;
            function->product_param = (int)(node - reader_params(reader, function));
        }
    }
}

/* A struct of libc's, like FILE, is not valid when it is zeroed. */
void nodes_provide(struct reader *reader)
{
    for (uint32_t class = 0, count = reader->api->class_count; class < count; class ++) {
        const struct usage *usage = objects_usage(reader, class);
        if (!usage || !usage->taken || reader->api->classes[class].of_system ||
            !reader->api->classes[class].size || words_have(usage->name, "io file pthread"))
            continue;
        bool constructed = reader_constructs(reader, class);
        if (!constructed)
            add_storage(reader, class);
        if (usage->passed_along && (!constructed || usage->initialised))
            link_nodes(reader, usage);
    }
}
