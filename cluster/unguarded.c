#include "cluster/unguarded.h"

#include "model/sharing.h"

/* One setter without a lock is more likely a slip than a rule. */
enum { MIN_SETTERS = 2 };

static const char *setters_name(const struct api *api, int class)
{
    return class == NO_CLASS ? "global setters"
                             : intern_printf("setters of %s", api->classes[class].short_name);
}

/* In prebuilt code no race is reported, so this looks for the conflicts themselves. */
static bool is_contested_write(const struct traced_event *event)
{
    return event->shared && !event->on_stack &&
           guards_is_data(event->event.kind, event->event.pc) && event_writes(event->event.kind);
}

/* A conflict on static memory alone would be there with separate objects too. */
static bool conflicts_only_on_statics(const struct annotated_trace *trace)
{
    bool on_statics = false;
    for (int i = 0; i < trace_length(trace); i++) {
        const struct traced_event *event = trace_event(trace, i);
        if (is_contested_write(event) && (event->block || event->event.kind == EVENT_FREE))
            return false;
        on_statics |= is_contested_write(event);
    }
    /* The access that ends the execution is in no trace. */
    return on_statics && trace->raw->kind != KIND_USE_AFTER_FREE &&
           trace->raw->kind != KIND_DOUBLE_FREE;
}

/* The failure itself may show a guard that the search has not seen. */
static bool locks_on_heap(const struct annotated_trace *trace)
{
    for (int i = 0; i < trace_length(trace); i++)
        if (trace->annotations[i].action != LOCK_NONE && trace_event(trace, i)->block)
            return true;
    return false;
}

/* An object in static memory has no block, so only its size tells where it ends. */
static bool is_in_object(const struct traced_event *event, uint64_t object,
                         const struct object_class *class)
{
    return event->block ? event->block == object : event->event.address - object < class->size;
}

/* A call on a child may change its parent, which another thread is given at the same time. Returns
 * the class of such a parent if it is among `classes`, and otherwise NO_CLASS. */
static int class_changed_through_child(const struct annotated_trace *trace, const bool *classes)
{
    const struct test *test = trace->test;
    for (int i = 0; i < trace_length(trace); i++) {
        const struct traced_event *event = trace_event(trace, i);
        if (!is_contested_write(event) || event->call == NO_CALL ||
            trace->annotations[i].holder != NO_EVENT)
            continue;
        for (const struct call *other = test_concurrent(test);
             other < test_concurrent(test) + test->concurrent; other++) {
            struct argument parent = other->arguments[0];
            if (other->thread == event->event.thread || parent.form != FORM_VARIABLE ||
                parent.value >= test->prefix)
                continue;
            uint32_t class =
                trace->api->functions[test->calls[parent.value].function].product.index;
            if (classes[class] && is_in_object(event, trace->raw->variables[parent.value],
                                               &trace->api->classes[class]))
                return (int)class;
        }
    }
    return NO_CLASS;
}

/* Whether the API only hands such an object to the makers of others, as it does an allocator. */
static bool is_only_lent(const struct api *api, uint32_t class)
{
    for (const struct function *function = api->functions;
         function < api->functions + api->function_count; function++)
        if (function->role == ROLE_OPERATION && api_first_class(api, function) == (int)class)
            return false;
    return true;
}

static int shared_class(const struct guarding *guarding, const struct annotated_trace *trace)
{
    const struct api *api = trace->api;
    const struct guards *guards = guarding->guards;
    bool suspected[API_MAX_CLASSES] = {false}, operands[API_MAX_CLASSES] = {false},
         marks[API_MAX_CLASSES] = {false};
    bool on_objects = !conflicts_only_on_statics(trace), locks = locks_on_heap(trace);
    for (uint32_t i = 0; i < api->class_count; i++) {
        bool never = !guards_seen(guards, i) && guards->classes[i].used &&
                     (guards->classes[i].watched || !locks);
        bool presumed = !locks && list_has(guarding->presumed, api->classes[i].short_name) &&
                        !guards->classes[i].guarded_functions;
        marks[i] = !api->classes[i].unshared && guards_are_exceptions(guards, i);
        suspected[i] = marks[i] || (!api->classes[i].unshared && (never || presumed));
        operands[i] = suspected[i] && !(locks && is_only_lent(api, i));
    }
    int class = sharing_class_of_test(api, trace->test, trace->raw->variables, operands);
    if (class == NO_CLASS)
        return class_changed_through_child(trace, suspected);
    if (on_objects || marks[class])
        return class;
    return sharing_class_of_test(api, trace->test, trace->raw->variables, marks);
}

/* A function that opens an object may well take locks, but seldom around what it sets. */
static bool is_bare_setter(const struct guarding *guarding, const struct api *api,
                           uint32_t function)
{
    return api->functions[function].opens ||
           (api->functions[function].setter && !guards_seen_in(guarding->guards, api, function));
}

/* Returns the setters of the class that have run and never synchronised, in a list that the caller
 * unrefs. */
static GPtrArray *bare_setters(const struct guarding *guarding, const struct api *api, int class)
{
    GPtrArray *names = list_new();
    for (uint32_t i = 0; i < api->function_count; i++)
        if (is_bare_setter(guarding, api, i) && guarding->facts[i].returns &&
            api_first_class(api, &api->functions[i]) == class)
            list_add(names, api->functions[i].name);
    return names;
}

/* The access that ends the execution is marked as no conflict. */
static bool frees_too_soon(const struct annotated_trace *trace, const struct traced_event *event)
{
    return event->event.kind == EVENT_FREE &&
           (trace->raw->kind == KIND_USE_AFTER_FREE || trace->raw->kind == KIND_DOUBLE_FREE);
}

/* Returns the setter that writes what another thread uses, or NULL. */
static const struct function *racing_setter(const struct guarding *guarding,
                                            const struct annotated_trace *trace)
{
    for (int i = 0; i < trace_length(trace); i++) {
        const struct traced_event *event = trace_event(trace, i);
        if (event->call == NO_CALL || !(is_contested_write(event) || frees_too_soon(trace, event)))
            continue;
        uint32_t index = test_concurrent(trace->test)[event->call].function;
        const struct function *function = &trace->api->functions[index];
        int class = api_first_class(trace->api, function);
        if (!is_bare_setter(guarding, trace->api, index) || function->alone ||
            (function->opens && trace->annotations[i].holder != NO_EVENT) ||
            (class != NO_CLASS &&
             ((!event->block && event->event.kind != EVENT_FREE) ||
              !guards_protect(guarding->guards, (uint32_t) class)) &&
             !list_has(guarding->presumed, setters_name(trace->api, class))))
            continue;
        g_autoptr(GPtrArray) setters = bare_setters(guarding, trace->api, class);
        /* Libraries expect their global callbacks, such as an allocator, to be set before all else.
         */
        if (setters->len >= MIN_SETTERS || function_installs_hooks(trace->api, function) ||
            list_has(guarding->presumed, setters_name(trace->api, class)))
            return function;
    }
    return NULL;
}

const char *unguarded_name(const struct guarding *guarding, const struct annotated_trace *trace)
{
    int class = shared_class(guarding, trace);
    if (class != NO_CLASS)
        return g_intern_string(trace->api->classes[class].short_name);
    const struct function *setter = racing_setter(guarding, trace);
    return setter ? setters_name(trace->api, api_first_class(trace->api, setter)) : NULL;
}

void unguarded_explain(const struct guarding *guarding, const struct annotated_trace *trace,
                       GPtrArray *explanation)
{
    const struct api *api = trace->api;
    int class = shared_class(guarding, trace);
    if (class != NO_CLASS) {
        const struct class_guards *known = &guarding->guards->classes[class];
        const char *name = api->classes[class].short_name;
        const char *evidence =
            guards_seen(guarding->guards, (uint32_t) class)
                ? intern_printf("%u functions change a %s with no lock or atomic, and only %u "
                                "use one",
                                known->bare_functions, name, known->guarded_functions)
                : intern_printf("No lock or atomic guards a %s in any call that was tried", name);
        list_add(explanation,
                 intern_printf("%s, so this finding stands for every failure of threads that share "
                               "one. If each belongs to one thread at a time, " CONTRACT_OFFER
                               "\"unshared\": [\"%s\"]",
                               evidence, name));
        return;
    }
    const struct function *setter = racing_setter(guarding, trace);
    g_autoptr(GPtrArray) setters = bare_setters(guarding, api, api_first_class(api, setter));
    if (!list_has(setters, setter->name))
        list_add(setters, setter->name);
    g_autofree char *names = list_join(setters, "\", \"");
    list_add(explanation,
             intern_printf("This finding stands for every race of the %s that take no lock. If "
                           "they may only be called before other threads start, " CONTRACT_OFFER
                           "\"alone\": [\"%s\"]",
                           setters_name(api, api_first_class(api, setter)), names));
}
