/* At -O0 every variable is on the stack, so a stack snapshot has its value. The values of pointers
 * in the heap come from the thread's earlier accesses. */
#include "cluster/fields.h"

#include <dwarf.h>
#include <inttypes.h>
#include <string.h>

enum { MAX_NESTING = 8, MAX_HOPS = 2, LOOKBACK = 256 };

/* A better way to reach an address has a larger value. */
enum quality { QUALITY_NONE, QUALITY_SCALAR, QUALITY_HOP, QUALITY_FIELD };

struct naming {
    const struct failure_trace *trace;
    const struct traced_event *event;
    const struct stack_snapshot *stack;
    uint64_t address;
    enum quality quality;
    struct place_name name;
};

/* A typed piece of memory. `shown` is an expression for it, or for a pointer to it. */
struct lvalue {
    Dwarf_Die type;
    uint64_t address;
    const char *shown, *field;
    bool through_pointer;
};

static bool type_of(Dwarf_Die *die, Dwarf_Die *type)
{
    Dwarf_Attribute attribute;
    return dwarf_formref_die(dwarf_attr_integrate(die, DW_AT_type, &attribute), type);
}

static int peel(Dwarf_Die type, Dwarf_Die *peeled)
{
    return dwarf_peel_type(&type, peeled) == 0 ? dwarf_tag(peeled) : DW_TAG_unspecified_type;
}

static uint64_t size_of(Dwarf_Die type)
{
    Dwarf_Word size;
    return dwarf_aggregate_size(&type, &size) == 0 ? size : 0;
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
    while (type_of(&type, &type));
    return name;
}

static struct lvalue member_of(const struct lvalue *record, Dwarf_Die *member)
{
    struct lvalue inner = *record;
    const char *name = dwarf_diename(member), *owner = record_name(record->type);
    type_of(member, &inner.type);
    inner.address += number_of(member, DW_AT_data_member_location);
    if (name) {
        inner.shown =
            intern_printf("%s%s%s", record->shown, record->through_pointer ? "->" : ".", name);
        inner.field =
            intern_printf("%s.%s", *owner || !record->field ? owner : record->field, name);
        inner.through_pointer = false;
    }
    return inner;
}

/* The members of libc's types start with two underscores, and say nothing to a user. */
static bool enter_member(struct lvalue *lvalue, Dwarf_Die *record, uint64_t address)
{
    Dwarf_Die member, type;
    if (dwarf_child(record, &member) != 0)
        return false;
    do {
        uint64_t start = lvalue->address + number_of(&member, DW_AT_data_member_location);
        if (dwarf_tag(&member) != DW_TAG_member || dwarf_hasattr(&member, DW_AT_declaration) ||
            address < start || !type_of(&member, &type) ||
            (size_of(type) && address - start >= size_of(type)))
            continue;
        if (dwarf_diename(&member) && g_str_has_prefix(dwarf_diename(&member), "__"))
            return false;
        *lvalue = member_of(lvalue, &member);
        return true;
    } while (dwarf_siblingof(&member, &member) == 0);
    return false;
}

static void enter_element(struct lvalue *lvalue, Dwarf_Die element, uint64_t address)
{
    uint64_t size = MAX(size_of(element), 1), index = (address - lvalue->address) / size;
    lvalue->shown = intern_printf("%s[%" PRIu64 "]", lvalue->shown, index);
    lvalue->address += index * size;
    lvalue->type = element;
    lvalue->through_pointer = false;
}

/* Descends to the innermost part that holds the address, and keeps its name if that is the best so
 * far. */
static void offer(struct naming *naming, struct lvalue lvalue, enum quality quality)
{
    Dwarf_Die peeled, element;
    int tag = peel(lvalue.type, &peeled);
    if (quality <= naming->quality)
        return;
    for (unsigned depth = 0; depth < MAX_NESTING; depth++, tag = peel(lvalue.type, &peeled)) {
        bool whole = lvalue.address == naming->address &&
                     naming->event->event.size >= size_of(lvalue.type) &&
                     size_of(lvalue.type) > sizeof(uint64_t);
        if (whole && lvalue.field)
            break;
        if (tag == DW_TAG_array_type && type_of(&peeled, &element))
            enter_element(&lvalue, element, naming->address);
        else if ((tag != DW_TAG_structure_type && tag != DW_TAG_union_type) || whole ||
                 !enter_member(&lvalue, &peeled, naming->address))
            break;
    }
    uint64_t encoding = number_of(&peeled, DW_AT_encoding);
    naming->quality = lvalue.field ? quality : MAX(naming->quality, QUALITY_SCALAR);
    if (lvalue.field || !naming->name.shown)
        naming->name = (struct place_name){
            lvalue.through_pointer ? intern_printf("*%s", lvalue.shown) : lvalue.shown,
            lvalue.field,
            tag == DW_TAG_pointer_type,
            encoding == DW_ATE_signed || encoding == DW_ATE_signed_char,
            0,
            0};
}

static bool pointer_read_at(const struct naming *naming, uint64_t address, uint64_t *value)
{
    const struct traced_event *events = naming->trace->events, *at = naming->event;
    if (at < events || at >= events + naming->trace->event_count)
        at = events + naming->trace->event_count;
    for (unsigned looked = 0; at-- > events && looked < LOOKBACK; looked++) {
        if (at->event.thread == naming->event->event.thread && at->event.address == address &&
            at->event.size == sizeof *value) {
            *value = at->after;
            return true;
        }
    }
    return false;
}

static void search_pointer(struct naming *naming, const struct lvalue *pointer, uint64_t value,
                           unsigned hops);

/* Follows the pointers in a piece of memory that does not itself hold the address. */
static void search_within(struct naming *naming, const struct lvalue *lvalue, unsigned hops)
{
    Dwarf_Die peeled, member;
    uint64_t value;
    int tag = peel(lvalue->type, &peeled);
    if (tag == DW_TAG_pointer_type && pointer_read_at(naming, lvalue->address, &value))
        search_pointer(naming, lvalue, value, hops + 1);
    if (tag != DW_TAG_structure_type || dwarf_child(&peeled, &member) != 0)
        return;
    do {
        if (dwarf_tag(&member) == DW_TAG_member) {
            struct lvalue inner = member_of(lvalue, &member);
            search_within(naming, &inner, hops);
        }
    } while (dwarf_siblingof(&member, &member) == 0);
}

static void search_pointer(struct naming *naming, const struct lvalue *pointer, uint64_t value,
                           unsigned hops)
{
    Dwarf_Die peeled, inner;
    struct lvalue target = {.address = value,
                            .shown = pointer->shown,
                            .field = pointer->field,
                            .through_pointer = true};
    if (!value || peel(pointer->type, &peeled) != DW_TAG_pointer_type ||
        !type_of(&peeled, &target.type))
        return;
    uint64_t size = size_of(target.type), block = naming->event->block;
    bool record = peel(target.type, &inner) == DW_TAG_structure_type;
    bool inside = naming->address - value < size,
         in_block = block && value >= block && value <= naming->address;
    struct lvalue tail = target;
    if (record && in_block && !inside && enter_member(&tail, &inner, naming->address))
        inside = true; /* a flexible array */
    if (in_block && !inside && size && (hops || !record))
        enter_element(&target, target.type, naming->address);
    else if (!inside && hops < MAX_HOPS && naming->quality < QUALITY_HOP)
        search_within(naming, &target, hops);
    if (inside || !target.through_pointer)
        offer(naming, target, hops ? QUALITY_HOP : QUALITY_FIELD);
}

static bool frame_base(Dwarf_Die *scopes, int count, const struct frame *frame, uint64_t *base)
{
    Dwarf_Attribute attribute;
    Dwarf_Op *operations;
    size_t length;
    for (int i = 0; i < count; i++) {
        if (dwarf_getlocation(dwarf_attr(&scopes[i], DW_AT_frame_base, &attribute), &operations,
                              &length) != 0 ||
            !length)
            continue;
        *base = operations->atom == DW_OP_call_frame_cfa ? frame->cfa : frame->fp;
        return true;
    }
    return false;
}

static void search_variable(struct naming *naming, Dwarf_Die *variable, uint64_t base,
                            code_address scope)
{
    Dwarf_Attribute attribute;
    Dwarf_Op *operations;
    size_t length;
    struct lvalue lvalue = {.shown = g_intern_string(dwarf_diename(variable))};
    if (!lvalue.shown || !type_of(variable, &lvalue.type) ||
        dwarf_getlocation(dwarf_attr(variable, DW_AT_location, &attribute), &operations, &length) !=
            0 ||
        length != 1 || (operations->atom != DW_OP_addr && operations->atom != DW_OP_fbreg))
        return;
    bool is_static = operations->atom == DW_OP_addr;
    lvalue.address = operations->number + (is_static ? naming->trace->bias : base);
    lvalue.field = is_static ? lvalue.shown : NULL;
    uint64_t offset = lvalue.address - naming->stack->stack_start, value;
    if (naming->address - lvalue.address < size_of(lvalue.type)) {
        offer(naming, lvalue, QUALITY_FIELD);
        naming->name.scope = is_static ? scope : 0;
    } else if (is_static) {
        search_within(naming, &lvalue, 0);
    } else if (offset < naming->stack->stack_size &&
               offset + sizeof value <= naming->stack->stack_size) {
        memcpy(&value, naming->stack->stack + offset, sizeof value);
        search_pointer(naming, &lvalue, value, 0);
    }
}

static void search_frame(struct naming *naming, struct debuginfo *debuginfo,
                         const struct frame *frame)
{
    const GArray *found = debuginfo_scopes(debuginfo, frame->pc);
    Dwarf_Die *scopes = (Dwarf_Die *)found->data, child;
    int count = (int)found->len;
    uint64_t base = 0;
    if (frame_base(scopes, count, frame, &base)) {
        for (int i = 0; i < count && naming->quality < QUALITY_FIELD; i++) {
            for (int end = dwarf_child(&scopes[i], &child); !end;
                 end = dwarf_siblingof(&child, &child))
                if (dwarf_tag(&child) == DW_TAG_variable ||
                    dwarf_tag(&child) == DW_TAG_formal_parameter)
                    search_variable(naming, &child, base, i + 1 < count ? frame->pc : 0);
        }
    }
}

struct place_name fields_name(struct debuginfo *debuginfo, const struct failure_trace *trace,
                              const struct traced_event *event, const struct stack_snapshot *stack)
{
    struct naming naming = {trace, event, stack, event->event.address, QUALITY_NONE, {0}};
    for (uint32_t i = 0; i < stack->depth && naming.quality < QUALITY_FIELD; i++) {
        if (!g_str_has_prefix(debuginfo_locate(debuginfo, stack->frames[i].pc).function, "duet_"))
            search_frame(&naming, debuginfo, &stack->frames[i]);
        if (naming.name.field && !naming.name.cfa)
            naming.name.cfa = stack->frames[i].cfa;
    }
    return naming.name;
}
