/* The variables of the event's own stack give the best name. An optimising compiler drops many of
 * them, so the trace is asked too: each pointer that any snapshot shows gives its target a type,
 * and so does each pointer that is read from a typed place. The field is the same either way. */
#include "cluster/fields.h"

#include "cluster/variables.h"

#include <dwarf.h>
#include <inttypes.h>
#include <string.h>

enum { MAX_NESTING = 8, MAX_NEIGHBOURS = 64, MAX_EXPRESSION = 32 };

struct fields {
    struct debuginfo *debuginfo;
    const struct failure_trace *trace;
    GTree *objects; /* a struct lvalue for each address that a pointer has; made on first use */
};

/* A typed piece of memory. `shown` is an expression for it, or for a pointer to it. */
struct lvalue {
    Dwarf_Die type;
    uint64_t address;
    const char *shown, *field;
    const char *owner; /* in an anonymous member, the struct that has it; or NULL */
    bool through_pointer;
    bool indirect; /* `field` is that of the pointer which leads to it */
};

static int peel(Dwarf_Die type, Dwarf_Die *peeled)
{
    return dwarf_peel_type(&type, peeled) == 0 ? dwarf_tag(peeled) : DW_TAG_unspecified_type;
}

static uint64_t number_of(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number;
    return dwarf_formudata(dwarf_attr(die, name, &attribute), &number) == 0 ? number : 0;
}

/* Returns the tag of a struct, or else the typedef that names it. */
static const char *record_name(Dwarf_Die type)
{
    const char *name = "";
    do
        name = dwarf_diename(&type) ? dwarf_diename(&type) : name;
    while (variables_type_of(&type, &type));
    return name;
}

static struct lvalue member_of(const struct lvalue *record, Dwarf_Die *member)
{
    struct lvalue inner = *record;
    const char *name = dwarf_diename(member),
               *owner = record->owner ? record->owner : record_name(record->type);
    inner.owner = name ? NULL : owner;
    variables_type_of(member, &inner.type);
    inner.address += number_of(member, DW_AT_data_member_location);
    if (name) {
        inner.shown =
            intern_printf("%s%s%s", record->shown, record->through_pointer ? "->" : ".", name);
        inner.field =
            intern_printf("%s.%s", *owner || !record->field ? owner : record->field, name);
        inner.through_pointer = inner.indirect = false;
    }
    return inner;
}

/* The members of libc's types start with two underscores, and say nothing to a user. */
static bool is_reserved(Dwarf_Die *member)
{
    return dwarf_diename(member) && g_str_has_prefix(dwarf_diename(member), "__");
}

static bool enter_member(struct lvalue *lvalue, Dwarf_Die *record, uint64_t address)
{
    Dwarf_Die member, type;
    if (dwarf_child(record, &member) != 0)
        return false;
    do {
        uint64_t start = lvalue->address + number_of(&member, DW_AT_data_member_location);
        if (dwarf_tag(&member) != DW_TAG_member || dwarf_hasattr(&member, DW_AT_declaration) ||
            address < start || !variables_type_of(&member, &type) ||
            (variables_size_of(type) && address - start >= variables_size_of(type)))
            continue;
        if (is_reserved(&member))
            return false;
        *lvalue = member_of(lvalue, &member);
        return true;
    } while (dwarf_siblingof(&member, &member) == 0);
    return false;
}

static void enter_element(struct lvalue *lvalue, Dwarf_Die element, uint64_t address)
{
    uint64_t size = MAX(variables_size_of(element), 1), index = (address - lvalue->address) / size;
    lvalue->shown = intern_printf("%s[%" PRIu64 "]", lvalue->shown, index);
    lvalue->address += index * size;
    lvalue->type = element;
    lvalue->through_pointer = false;
}

static bool is_record(Dwarf_Die type)
{
    int tag = peel(type, &type);
    return tag == DW_TAG_structure_type || tag == DW_TAG_union_type || tag == DW_TAG_class_type;
}

static struct lvalue descend(struct lvalue lvalue, const struct event *event);

/* Enters the first member of a union that has a part of just the place and size of the access. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static bool enter_variant(struct lvalue *lvalue, Dwarf_Die *variants, const struct event *event)
{
    Dwarf_Die member;
    for (int end = dwarf_child(variants, &member); !end; end = dwarf_siblingof(&member, &member)) {
        if (dwarf_tag(&member) != DW_TAG_member || is_reserved(&member))
            continue;
        struct lvalue part = descend(member_of(lvalue, &member), event);
        if (part.address == event->address && variables_size_of(part.type) == event->size) {
            *lvalue = part;
            return true;
        }
    }
    return false;
}

/* Descends to the innermost part that holds all of the access. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static struct lvalue descend(struct lvalue lvalue, const struct event *event)
{
    Dwarf_Die peeled, element;
    for (unsigned depth = 0; depth < MAX_NESTING; depth++) {
        int tag = peel(lvalue.type, &peeled);
        uint64_t size = variables_size_of(lvalue.type);
        if (lvalue.address == event->address && event->size >= size && size > sizeof(uint64_t))
            break;
        if (tag == DW_TAG_union_type && enter_variant(&lvalue, &peeled, event))
            break;
        if (tag == DW_TAG_array_type && variables_type_of(&peeled, &element))
            enter_element(&lvalue, element, event->address);
        else if (!is_record(peeled) || !enter_member(&lvalue, &peeled, event->address))
            break;
    }
    return lvalue;
}

/* Sets `target` to what a pointer with this value points to. Returns false for any other type. */
static bool follow(const struct lvalue *pointer, uint64_t value, struct lvalue *target)
{
    Dwarf_Die peeled;
    int tag = peel(pointer->type, &peeled);
    *target = (struct lvalue){.address = value,
                              .shown = pointer->shown,
                              .field = pointer->field,
                              .through_pointer = true,
                              .indirect = true};
    if (tag != DW_TAG_pointer_type && tag != DW_TAG_reference_type)
        return false;
    if (!variables_type_of(&peeled, &target->type))
        target->type = peeled; /* what void * points to is taken for words */
    return true;
}

/* Narrows the target of a pointer to the part that the event accesses, and returns whether it has
 * one. In a heap block the target may end in a flexible array, or be the first of an array. */
static bool narrow(struct lvalue *target, const struct traced_event *event, bool any_array)
{
    Dwarf_Die peeled;
    uint64_t address = event->event.address, size = variables_size_of(target->type);
    struct lvalue tail = *target;
    peel(target->type, &peeled);
    if (address - target->address >= size) {
        if (!size || !event->block || target->address < event->block || target->address > address)
            return false;
        if (!is_record(peeled) || !enter_member(&tail, &peeled, address)) {
            if (is_record(peeled) && !any_array)
                return false;
            enter_element(target, target->type, address);
        }
    }
    *target = descend(*target, &event->event);
    return true;
}

static struct lvalue lvalue_of(const struct variable *variable)
{
    return (struct lvalue){
        .type = variable->type, .address = variable->address, .shown = variable->name};
}

static GArray *variables_of_stack(const struct fields *fields, const struct stack_snapshot *stack)
{
    GArray *variables = g_array_new(false, false, sizeof(struct variable));
    for (unsigned frame = 0; frame < MIN(stack->depth, REGISTER_FRAMES); frame++)
        variables_of_frame(fields->debuginfo, stack, frame, variables);
    for (unsigned i = variables->len; i-- > 0;)
        if (debuginfo_is_stub(g_array_index(variables, struct variable, i).function))
            g_array_remove_index(variables, i);
    return variables;
}

static bool find_static(const struct fields *fields, const struct traced_event *event,
                        struct variable *variable, struct lvalue *found)
{
    if (event->block || event->on_stack ||
        !variables_find_static(fields->debuginfo, fields->trace, event->event.address, variable))
        return false;
    *found = lvalue_of(variable);
    found->field = g_intern_string(variable->name);
    *found = descend(*found, &event->event);
    return true;
}

/* Prefers a struct that holds the address, and otherwise takes the array that starts first. */
static bool find_object(const struct fields *fields, const struct traced_event *event,
                        struct lvalue *found)
{
    GTreeNode *node = g_tree_upper_bound(fields->objects, GSIZE_TO_POINTER(event->event.address));
    bool known = false;
    node = node ? g_tree_node_previous(node) : g_tree_node_last(fields->objects);
    for (unsigned i = 0; node && i < MAX_NEIGHBOURS; i++, node = g_tree_node_previous(node)) {
        const struct lvalue *object = g_tree_node_value(node);
        struct lvalue part = *object;
        if (object->address < event->block)
            break;
        if (!i && event->block && object->field && is_record(object->type) &&
            !variables_size_of(object->type)) {
            *found = part; /* the inside of an opaque struct, such as a lock from a pool */
            return true;
        }
        if (!narrow(&part, event, object->field != NULL))
            continue;
        *found = part;
        known = true;
        if (is_record(object->type) &&
            event->event.address - object->address < variables_size_of(object->type))
            break;
    }
    return known;
}

/* Of two views of one address, the larger struct says more. */
static void add_object(const struct fields *fields, const struct lvalue *pointer, uint64_t value)
{
    struct lvalue target, *known = g_tree_lookup(fields->objects, GSIZE_TO_POINTER(value));
    if (!value || !follow(pointer, value, &target) || (!target.field && !is_record(target.type)))
        return;
    if (strlen(target.shown) > MAX_EXPRESSION)
        target.shown = is_record(target.type) ? record_name(target.type) : target.field;
    if (!known ||
        (is_record(target.type) && (!is_record(known->type) || variables_size_of(target.type) >
                                                                   variables_size_of(known->type))))
        g_tree_insert(fields->objects, GSIZE_TO_POINTER(value), g_memdup2(&target, sizeof target));
    else if (!known->field)
        known->field = target.field;
}

static int compare_addresses(const void *a, const void *b, void *unused)
{
    (void)unused;
    return ((uintptr_t)a > (uintptr_t)b) - ((uintptr_t)a < (uintptr_t)b);
}

static void find_objects(struct fields *fields)
{
    const struct failure_trace *trace = fields->trace;
    struct variable variable;
    struct lvalue place;
    fields->objects = g_tree_new_full(compare_addresses, NULL, NULL, g_free);
    for (uint32_t i = 0; i < trace->stack_count; i++) {
        g_autoptr(GArray) variables = variables_of_stack(fields, &trace->stacks[i]);
        for (unsigned j = 0; j < variables->len; j++) {
            variable = g_array_index(variables, struct variable, j);
            place = lvalue_of(&variable);
            add_object(fields, &place, variable.value);
        }
    }
    for (const struct traced_event *at = trace->events; at < trace->events + trace->event_count;
         at++)
        if (at->event.size == sizeof at->after && at->after > UINT16_MAX && !at->on_stack &&
            (find_static(fields, at, &variable, &place) || find_object(fields, at, &place)))
            add_object(fields, &place, at->after);
}

/* Returns whether it has found a field. It may set `found` to a place with none. */
static bool find_in_variables(const GArray *variables, const struct traced_event *event,
                              struct lvalue *found)
{
    for (unsigned i = 0; i < variables->len && !found->field; i++) {
        const struct variable *variable = &g_array_index(variables, struct variable, i);
        struct lvalue own = lvalue_of(variable), part;
        if (own.address && event->event.address - own.address < variables_size_of(own.type))
            part = descend(own, &event->event);
        else if (!variable->value || !follow(&own, variable->value, &part) ||
                 !narrow(&part, event, false))
            continue;
        *found = part.field || !found->shown ? part : *found;
    }
    return found->field;
}

/* A function only gets a pointer to the place if it has a parameter that may be one, and knows of
 * no struct. A library's own atomic load is an example. */
static const char *find_user(const GArray *variables, const struct traced_event *event,
                             const struct call_path *path)
{
    unsigned level = path->depth;
    for (bool passed = true; passed && level > 1; level -= passed) {
        bool knows_struct = false;
        passed = false;
        for (unsigned i = 0; i < variables->len; i++) {
            const struct variable *variable = &g_array_index(variables, struct variable, i);
            struct lvalue own = lvalue_of(variable), target;
            if (variable->function != path->frames[level - 1].function ||
                !follow(&own, variable->value, &target))
                continue;
            knows_struct |= is_record(target.type);
            passed |=
                variable->is_parameter && (event->block || variable->value == event->event.address);
        }
        passed &= !knows_struct;
    }
    return level ? path->frames[level - 1].function : NULL;
}

struct fields *fields_new(struct debuginfo *debuginfo, const struct failure_trace *trace)
{
    return g_memdup2(&(struct fields){debuginfo, trace, NULL}, sizeof(struct fields));
}

void fields_free(struct fields *fields)
{
    g_clear_pointer(&fields->objects, g_tree_unref);
    g_free(fields);
}

struct place_name fields_name(struct fields *fields, const struct traced_event *event,
                              const struct call_path *path)
{
    static const struct stack_snapshot no_stack;
    g_autoptr(GArray) variables = variables_of_stack(
        fields, event->stack < 0 ? &no_stack : &fields->trace->stacks[event->stack]);
    struct place_name name = {.user = find_user(variables, event, path)};
    struct lvalue found = {0}, target;
    struct variable variable;
    Dwarf_Die peeled;
    if (find_static(fields, event, &variable, &found)) {
        name.variable = g_intern_string(variable.name);
        name.owner = variable.function;
    } else if (!find_in_variables(variables, event, &found)) {
        if (!fields->objects)
            find_objects(fields);
        find_object(fields, event, &found);
    }
    if (!found.shown)
        return name;
    peel(found.type, &peeled);
    uint64_t encoding = number_of(&peeled, DW_AT_encoding);
    name.shown = intern_printf("%s%s", found.through_pointer ? "*" : "", found.shown);
    name.field = found.field;
    name.place = found.field && found.indirect ? intern_printf("*%s", found.field) : found.field;
    name.is_signed = encoding == DW_ATE_signed || encoding == DW_ATE_signed_char;
    name.is_pointer = follow(&found, 0, &target);
    if (name.is_pointer && is_record(target.type) && *record_name(target.type))
        name.pointee = g_intern_string(record_name(target.type));
    return name;
}

bool fields_arguments_differ(const struct fields *fields, int stack, int other,
                             const char *function)
{
    g_autoptr(GArray) before = variables_of_stack(fields, &fields->trace->stacks[stack]);
    g_autoptr(GArray) after = variables_of_stack(fields, &fields->trace->stacks[other]);
    for (unsigned i = 0; before->len == after->len && i < before->len; i++) {
        const struct variable *a = &g_array_index(before, struct variable, i),
                              *b = &g_array_index(after, struct variable, i);
        struct type type = {.size =
                                (uint32_t)CLAMP(variables_size_of(a->type), 1, sizeof a->value)};
        if (a->is_parameter && a->function == function &&
            type_fit(&type, a->value) != type_fit(&type, b->value))
            return true;
    }
    return false;
}
