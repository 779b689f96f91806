#include "search/guards.h"

#include "base/bits.h"
#include "model/sharing.h"

enum { MAX_OPEN = 8, ENOUGH_FAILURES = 6, ENOUGH_LONE_RACES = 24 };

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

/* `object` is the start of the object's heap block, or 0 if it has none. */
static struct class_guards guards_in(const struct trace *trace, uintptr_t object)
{
    struct class_guards seen = {.used = true};
    struct open_locks open = {0};
    for (const struct event *event = trace->events; event < trace->events + trace->event_count;
         event++) {
        if (!event->size || runner_is_private(event->address) ||
            (event_is_plain(event->kind) && !open.count))
            continue;
        uintptr_t block = runner_block_start(event->address);
        if (event_is_plain(event->kind) || guards_is_data(event->kind, runner_locate(event->pc))) {
            seen.locked |= take_data(&open, event, block && block == object);
        } else if (!object || (block && event->kind >= EVENT_LOCK)) {
            seen.locked = true;
        } else if (block) {
            *(block == object ? &seen.own_atomics : &seen.other_atomics) |=
                place_in(block, event->address);
        } else if (event->kind != EVENT_LOAD) {
            seen.locked |= toggle(&open, event->address);
        }
    }
    return seen;
}

static void learn_places(uint64_t *known, uint64_t seen)
{
    if (seen & ~*known)
        *known |= seen;
}

static void learn_object(struct search *search, uint32_t function, uint32_t class, uintptr_t object,
                         const struct trace *trace)
{
    struct guards *guards = &search->shared->feedback.guards;
    struct class_guards *known = &guards->classes[class];
    struct class_guards seen = guards_in(trace, runner_block_start(object));
    if (search->api->functions[function].role == ROLE_RETAIN) {
        learn_places(&known->counts, seen.own_atomics);
        learn_places(&guards->counts, seen.own_atomics);
        return;
    }
    facts_learn(&search->facts[function].synchronises,
                seen.locked || seen.own_atomics || seen.other_atomics);
    facts_learn(&known->used, search->request->source == TESTS_GENERATED);
    facts_learn(&known->locked, seen.locked);
    learn_places(&known->own_atomics, seen.own_atomics);
    learn_places(&known->other_atomics, seen.other_atomics);
}

void guards_learn(struct search *search, const struct call *call, const struct trace *trace)
{
    const struct function *function = &search->api->functions[call->function];
    const struct param *params = api_params(search->api, function->params);
    if (function->role == ROLE_DESTRUCTOR)
        return;
    if (function->setter && api_first_class(search->api, function) == NO_CLASS)
        facts_learn(&search->facts[call->function].synchronises, guards_in(trace, 0).locked);
    for (const struct param *param = params; param < params + function->params.count; param++) {
        struct argument argument = call->arguments[param->slot];
        if (param->type.kind == TYPE_OBJECT && argument.form == FORM_VARIABLE)
            learn_object(search, call->function, param->type.index,
                         search->scope.values[argument.value], trace);
    }
}

static bool is_settled(const struct class_guards *class)
{
    return class->failures >= (class->harmed ? ENOUGH_FAILURES : ENOUGH_LONE_RACES);
}

/* Marks the unguarded classes, or only those that have failed enough. False if there is none. */
static bool mark_classes(const struct search *search, bool settled, bool marks[API_MAX_CLASSES])
{
    const struct guards *guards = &search->shared->feedback.guards;
    bool any = false;
    for (uint32_t i = 0; i < search->api->class_count; i++) {
        marks[i] = guards->classes[i].used && !guards_seen(guards, i) &&
                   (!settled || is_settled(&guards->classes[i]));
        any |= marks[i];
    }
    return any;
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

void guards_note_failure(struct search *search, unsigned kinds)
{
    int class = kinds ? class_of_test(search, false) : NO_CLASS;
    if (class == NO_CLASS)
        return;
    struct class_guards *known = &search->shared->feedback.guards.classes[class];
    known->failures++;
    facts_learn(&known->harmed, kinds & ~bit(KIND_DATA_RACE));
}

bool guards_pair_is_exposed(const struct search *search, const struct call *a, const struct call *b)
{
    return pair_shares(search, false, a, b);
}

bool guards_allow_pair(const struct search *search, const struct call *a, const struct call *b)
{
    return !pair_shares(search, true, a, b);
}

bool guards_allow_test(const struct search *search)
{
    return class_of_test(search, true) == NO_CLASS;
}
