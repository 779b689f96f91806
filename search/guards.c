#include "search/guards.h"

#include "base/bits.h"
#include "model/sharing.h"

enum { MAX_OPEN = 8, FEW_FAILURES = 2, ENOUGH_FAILURES = 6, ENOUGH_LONE_RACES = 24 };

/* Locks in static memory that a call has taken and not yet released. An atomic update counts as
 * one, since it may be a spin lock. */
struct open_locks {
    uint32_t count;
    struct {
        uintptr_t address;
        bool covers_object;
    } locks[MAX_OPEN];
};

/* Returns true if this closes a stretch in which the object was used. That tells a global lock of
 * the objects from an allocator's. */
static bool toggle(struct open_locks *open, uintptr_t address)
{
    for (uint32_t i = 0; i < open->count; i++) {
        if (open->locks[i].address == address) {
            bool covered = open->locks[i].covers_object;
            open->locks[i] = open->locks[--open->count];
            return covered;
        }
    }
    if (open->count < MAX_OPEN) {
        open->locks[open->count].address = address;
        open->locks[open->count++].covers_object = false;
    }
    return false;
}

/* Takes in an access to data. A plain store to a spin lock releases it, with the result of toggle.
 */
static bool take_data(struct open_locks *open, const struct event *event, bool in_object)
{
    bool releases = false;
    for (uint32_t i = 0; i < open->count; i++) {
        open->locks[i].covers_object |= in_object;
        releases |= open->locks[i].address == event->address && event_writes(event->kind);
    }
    return releases && toggle(open, event->address);
}

static uint64_t place_in(uintptr_t block, uintptr_t address)
{
    return (uint64_t)1 << (address - block) / sizeof(uint32_t) % 64;
}

/* A call with its trace, and one of its objects. */
struct watched {
    const struct search *search;
    const struct call *call;
    const struct trace *trace;
    uintptr_t value;  /* the pointer or the handle */
    uintptr_t object; /* the start of the object's heap block, or 0 if it has none */
    bool is_handle;   /* so nothing tells where the object is */
};

/* A caller's node is often written before the lock is taken. */
static bool is_other_argument(const struct watched *watched, uintptr_t block)
{
    const struct search *search = watched->search;
    for (uint32_t i = 0; i < search->api->functions[watched->call->function].slots; i++) {
        struct argument argument = watched->call->arguments[i];
        if (argument.form == FORM_VARIABLE && block != watched->object &&
            block == runner_block_start(search->scope.values[argument.value]))
            return true;
    }
    return false;
}

static int change_of_depth(enum event_kind kind)
{
    return (kind == EVENT_LOCK || kind == EVENT_READ_LOCK || kind == EVENT_TAKE) -
           (kind == EVENT_UNLOCK || kind == EVENT_READ_UNLOCK || kind == EVENT_POST);
}

static void take_guard(const struct watched *watched, const struct event *event,
                       struct open_locks *open, struct function_guards *seen)
{
    uintptr_t block = runner_block_start(event->address);
    bool atomic = event->kind < EVENT_LOCK;
    if (!watched->object && !watched->is_handle) {
        seen->use.locked = true; /* whether it guards a static object is hard to tell */
    } else if (!watched->object || (block && !atomic)) {
        *(block == watched->object || !watched->object ? &seen->has_own_lock
                                                       : &seen->has_other_lock) = true;
    } else if (block) {
        *(block == watched->object ? &seen->use.own_atomics : &seen->use.other_atomics) |=
            place_in(block, event->address);
    } else if (event->kind != EVENT_LOAD) {
        *(atomic ? &seen->has_own_lock : &seen->has_other_lock) |= toggle(open, event->address);
    }
}

/* Only the caller's thread counts, and not what libc or a system call does for it. */
static struct function_guards watch(const struct watched *watched)
{
    const struct trace *trace = watched->trace;
    struct function_guards seen = {0};
    struct open_locks open = {0};
    int depth = 0;
    for (const struct event *event = trace->events; event < trace->events + trace->event_count;
         event++) {
        bool may_be_bare = !seen.writes_object && depth <= 0 && event_writes(event->kind);
        if (!event->size || event->thread || runner_is_calls_own(event->address) ||
            (event_is_plain(event->kind) && !open.count && !may_be_bare) ||
            runner_is_systems(event->address))
            continue;
        depth += change_of_depth(event->kind);
        if (!event_is_plain(event->kind) &&
            !guards_is_data(event->kind, runner_locate(event->pc))) {
            take_guard(watched, event, &open, &seen);
            continue;
        }
        uintptr_t block = runner_block_start(event->address);
        seen.writes_unlocked |= may_be_bare && block && !is_other_argument(watched, block);
        seen.writes_object |= may_be_bare && block && block == watched->object;
        seen.has_own_lock |= take_data(&open, event, block && block == watched->object);
    }
    /* A call that is left waiting never releases its lock. */
    for (uint32_t i = 0; depth > 0 && i < open.count; i++)
        seen.has_other_lock |= open.locks[i].covers_object;
    seen.use.locked |= seen.has_own_lock || seen.has_other_lock;
    seen.writes_unlocked &= watched->object || !seen.use.locked;
    return seen;
}

/* Each of these returns whether it has learnt something. All workers share what they write. */
static bool learn_places(uint64_t *known, uint64_t seen)
{
    bool news = seen & ~*known;
    if (news)
        *known |= seen;
    return news;
}

static bool learn_flag(bool *known, bool seen)
{
    bool news = seen && !*known;
    facts_learn(known, seen);
    return news;
}

static bool learn_use(struct guard_use *known, const struct guard_use *seen)
{
    bool news = learn_flag(&known->locked, seen->locked);
    news |= learn_places(&known->own_atomics, seen->own_atomics);
    return learn_places(&known->other_atomics, seen->other_atomics) || news;
}

static bool learn_function(struct function_guards *known, const struct function_guards *seen)
{
    bool news = learn_use(&known->use, &seen->use);
    news |= learn_flag(&known->has_other_lock, seen->has_other_lock);
    news |= learn_flag(&known->writes_object, seen->writes_object);
    news |= learn_flag(&known->has_own_lock, seen->has_own_lock);
    return learn_flag(&known->writes_unlocked, seen->writes_unlocked) || news;
}

/* Atomics in other blocks are mostly the counts of what the object holds. A function that has only
 * those counts on neither side. */
static void count_functions(const struct api *api, struct guards *guards, int class)
{
    uint32_t bare = 0, guarded = 0;
    bool writes = false, synchronises = false;
    for (uint32_t i = 0; i < api->function_count; i++) {
        const struct function_guards *own = &guards->functions[i];
        if (api_first_class(api, &api->functions[i]) != class)
            continue;
        writes |= own->writes_object;
        synchronises |= own->has_own_lock || own->has_other_lock ||
                        guards_have_atomic(guards, &own->use, class);
        if (own->has_own_lock || (own->use.own_atomics & ~guards->classes[class].counts) ||
            (own->has_other_lock && !own->writes_object))
            guarded++;
        else if (own->writes_unlocked && !guards_have_atomic(guards, &own->use, class))
            bare += !api->functions[i].setter && !api->functions[i].opens;
    }
    guards->classes[class].bare_functions = bare;
    guards->classes[class].guarded_functions = guarded;
    guards->classes[class].has_no_guard = writes && !synchronises;
}

/* A destructor that frees its object after an atomic update of a 1 in it has met the count. */
static uint64_t counts_in_destructor(const struct watched *watched)
{
    const struct trace *trace = watched->trace;
    uint64_t places = 0;
    for (const struct event *event = trace->events; event < trace->events + trace->event_count;
         event++) {
        if (event->kind == EVENT_FREE && event->address == watched->object)
            return places;
        if (event->kind == EVENT_UPDATE && event->value == 1 && !places &&
            runner_block_start(event->address) == watched->object)
            places = place_in(watched->object, event->address);
        else if (event->kind != EVENT_LOAD && event_writes(event->kind) && !places &&
                 !runner_is_calls_own(event->address))
            return 0; /* a count comes before all else, so that this is no lock or size */
    }
    return 0;
}

static void learn_object(struct search *search, const struct watched *watched, int class)
{
    const struct function *function = &search->api->functions[watched->call->function];
    struct guards *guards = &search->shared->feedback.guards;
    struct class_guards *known = &guards->classes[class];
    struct function_guards seen = watch(watched);
    bool news;
    if (function->role == ROLE_RETAIN || function->role == ROLE_DESTRUCTOR) {
        uint64_t counts = function->role == ROLE_RETAIN ? seen.use.own_atomics
                          : watched->object             ? counts_in_destructor(watched)
                                                        : 0;
        news = learn_places(&known->counts, counts);
        learn_places(&guards->counts, counts);
    } else {
        news = api_first_class(search->api, function) == class &&
               learn_function(&guards->functions[watched->call->function], &seen);
        facts_learn(&known->used, search->request->source == TESTS_GENERATED);
        facts_learn(&known->watched, !runner_is_calls_own(watched->value));
        facts_learn(&known->changed, seen.writes_unlocked);
        learn_use(&known->use, &seen.use);
    }
    if (news)
        count_functions(search->api, guards, class);
}

/* Whether the call has left the identity of its thread in the subject's memory. */
static bool stores_thread(const struct trace *trace)
{
    for (const struct event *event = trace->events; event < trace->events + trace->event_count;
         event++)
        if (event->size >= sizeof(uintptr_t) && !event->thread &&
            (event->kind == EVENT_WRITE || event->kind == EVENT_STORE) &&
            runner_block_start(event->address) && runner_is_field(event->address) &&
            runner_peek(event->address, sizeof(uintptr_t)) == runner_prefix_thread())
            return true;
    return false;
}

void guards_learn(struct search *search, const struct call *call, const struct trace *trace)
{
    const struct function *function = &search->api->functions[call->function];
    const struct param *params = api_params(search->api, function->params);
    struct watched watched = {search, call, trace, 0, 0, true};
    if ((function->role == ROLE_CONSTRUCTOR || function->role == ROLE_INITIALISER) &&
        function->product.kind == TYPE_OBJECT)
        facts_learn(&search->shared->feedback.guards.classes[function->product.index].knows_thread,
                    stores_thread(trace));
    if (function->setter && api_first_class(search->api, function) == NO_CLASS)
        facts_learn(&search->shared->feedback.guards.functions[call->function].use.locked,
                    watch(&watched).use.locked);
    for (const struct param *param = params; param < params + function->params.count; param++) {
        struct argument argument = call->arguments[param->slot];
        if (param->type.kind != TYPE_OBJECT || argument.form != FORM_VARIABLE ||
            search->api->classes[param->type.index].of_system)
            continue;
        watched.value = search->scope.values[argument.value];
        watched.is_handle = search->api->classes[param->type.index].is_integer;
        watched.object = runner_block_start(watched.value);
        learn_object(search, &watched, (int)param->type.index);
    }
}

/* A large API has many types, and each failure takes time to confirm. */
static bool is_settled(const struct api *api, struct guard_failures failures)
{
    return failures.count >= (!failures.harmed                  ? ENOUGH_LONE_RACES
                              : api->function_count > SMALL_API ? FEW_FAILURES
                                                                : ENOUGH_FAILURES);
}

/* A global setter with no guard fails beside nearly every function, and all that is one finding. */
static bool is_bare_global_setter(const struct search *search, const struct call *call)
{
    const struct api *api = search->api;
    const struct function *function = &api->functions[call->function];
    return api->function_count > SMALL_API && function->setter &&
           api_first_class(api, function) == NO_CLASS &&
           !guards_seen_in(&search->shared->feedback.guards, api, call->function);
}

static bool is_spent_setter(const struct search *search, const struct call *call)
{
    return is_settled(search->api,
                      search->shared->feedback.guards.functions[call->function].failures) &&
           is_bare_global_setter(search, call);
}

/* Whether the class is unguarded, and with `settled` whether it has failed enough too. */
static bool is_unguarded(const struct search *search, uint32_t class, bool settled)
{
    const struct guards *guards = &search->shared->feedback.guards;
    return guards->classes[class].used && !guards_protect(guards, class) &&
           (!settled || is_settled(search->api, guards->classes[class].failures));
}

/* Marks those classes. Returns false if there is none. */
static bool mark_classes(const struct search *search, bool settled, bool marks[API_MAX_CLASSES])
{
    bool any = false;
    for (uint32_t i = 0; i < search->api->class_count; i++)
        any |= marks[i] = is_unguarded(search, i, settled);
    return any;
}

uint64_t guards_unshared_variables(const struct search *search, const struct call *call)
{
    uint64_t variables = 0;
    for (uint32_t i = 0; i < search->api->functions[call->function].slots; i++) {
        struct argument argument = call->arguments[i];
        if (argument.form != FORM_VARIABLE || argument.value >= 64)
            continue;
        const struct type *type =
            &search->api->functions[search->test.calls[argument.value].function].product;
        if (type->kind == TYPE_OBJECT &&
            (search->gen.owned[type->index] || is_unguarded(search, type->index, true)))
            variables |= (uint64_t)1 << argument.value;
    }
    return variables;
}

static int class_of_test(const struct search *search, bool settled)
{
    bool marks[API_MAX_CLASSES];
    return mark_classes(search, settled, marks)
               ? sharing_class_of_test(search->api, &search->test, search->scope.values, marks)
               : NO_CLASS;
}

static bool pair_shares(const struct search *search, bool settled, const struct call *a,
                        const struct call *b)
{
    bool marks[API_MAX_CLASSES];
    return mark_classes(search, settled, marks) &&
           sharing_common_class(search->api, &search->test, search->scope.values, marks, a, b) !=
               NO_CLASS;
}

static void count_failure(struct guard_failures *failures, unsigned kinds)
{
    failures->count++;
    facts_learn(&failures->harmed, harmful_kinds(kinds));
}

void guards_note_failure(struct search *search, unsigned kinds)
{
    struct guards *guards = &search->shared->feedback.guards;
    const struct call *calls = test_concurrent(&search->test);
    int class = kinds ? class_of_test(search, false) : NO_CLASS;
    if (class != NO_CLASS)
        count_failure(&guards->classes[class].failures, kinds);
    for (uint32_t i = 0; kinds && class == NO_CLASS && search->test.concurrent == 2 && i < 2; i++)
        if (is_bare_global_setter(search, &calls[i]))
            count_failure(&guards->functions[calls[i].function].failures, kinds);
}

bool guards_test_is_exposed(const struct search *search)
{
    return class_of_test(search, false) != NO_CLASS;
}

bool guards_pair_is_exposed(const struct search *search, const struct call *a, const struct call *b)
{
    return pair_shares(search, false, a, b);
}

bool guards_allow_pair(const struct search *search, const struct call *a, const struct call *b)
{
    return !is_spent_setter(search, a) && !is_spent_setter(search, b) &&
           !pair_shares(search, true, a, b);
}

bool guards_allow_test(const struct search *search)
{
    for (uint32_t i = 0; i < search->test.concurrent; i++)
        if (is_spent_setter(search, &test_concurrent(&search->test)[i]))
            return false;
    return class_of_test(search, true) == NO_CLASS;
}
