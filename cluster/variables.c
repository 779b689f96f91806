/* A snapshot is taken inside a hook, so a variable that is still needed lies on the stack or in a
 * register that calls preserve. The expressions are those of DWARF 5, section 2.5. */
#include "cluster/variables.h"

#include <dwarf.h>
#include <string.h>

enum { MAX_OPERANDS = 4 };

struct machine {
    const struct stack_snapshot *stack;
    unsigned frame;
    uint64_t base; /* of the frame, or 0 */
};

bool variables_type_of(Dwarf_Die *die, Dwarf_Die *type)
{
    Dwarf_Attribute attribute;
    return dwarf_formref_die(dwarf_attr_integrate(die, DW_AT_type, &attribute), type);
}

uint64_t variables_size_of(Dwarf_Die type)
{
    Dwarf_Word size;
    return dwarf_aggregate_size(&type, &size) == 0 ? size : 0;
}

static bool read_register(const struct machine *machine, unsigned number, uint64_t *value)
{
    for (unsigned i = 0; machine->frame < REGISTER_FRAMES && i < KEPT_REGISTERS; i++) {
        if (machine->stack->register_numbers[i] == number) {
            *value = machine->stack->registers[machine->frame][i];
            return true;
        }
    }
    return false;
}

static uint64_t read_stack(const struct stack_snapshot *stack, uint64_t address)
{
    uint64_t offset = address - stack->stack_start, value = 0;
    if (offset < stack->stack_size && offset + sizeof value <= stack->stack_size)
        memcpy(&value, stack->stack + offset, sizeof value);
    return value;
}

/* Sets `value` for an operation that takes no operand. Returns false for any other. */
static bool load(const struct machine *machine, const Dwarf_Op *operation, uint64_t *value)
{
    unsigned atom = operation->atom;
    if (atom >= DW_OP_reg0 && atom <= DW_OP_reg31)
        return read_register(machine, atom - DW_OP_reg0, value);
    if (atom >= DW_OP_breg0 && atom <= DW_OP_breg31) {
        bool known = read_register(machine, atom - DW_OP_breg0, value);
        *value += operation->number;
        return known;
    }
    if (atom >= DW_OP_lit0 && atom <= DW_OP_lit31)
        *value = atom - DW_OP_lit0;
    else if (atom >= DW_OP_const1u && atom <= DW_OP_consts)
        *value = operation->number;
    else if (atom == DW_OP_call_frame_cfa)
        *value = machine->stack->frames[machine->frame].cfa;
    else if (atom == DW_OP_fbreg && machine->base)
        *value = machine->base + operation->number;
    else
        return false;
    return true;
}

/* Evaluates a location of `die` at `pc` into the variable's address and value. */
static void evaluate(const struct machine *machine, Dwarf_Die *die, unsigned name, Dwarf_Addr pc,
                     struct variable *variable)
{
    Dwarf_Attribute attribute;
    Dwarf_Op *operations;
    size_t length, count = 0;
    uint64_t operands[MAX_OPERANDS] = {0};
    if (dwarf_getlocation_addr(dwarf_attr(die, name, &attribute), pc, &operations, &length, 1) != 1)
        return;
    bool is_value = length && operations->atom >= DW_OP_reg0 && operations->atom <= DW_OP_reg31;
    for (const Dwarf_Op *at = operations; at < operations + length; at++) {
        if (count < MAX_OPERANDS && load(machine, at, &operands[count])) {
            count++;
        } else if (count && at->atom == DW_OP_plus_uconst) {
            operands[count - 1] += at->number;
        } else if (count && at->atom == DW_OP_deref) {
            operands[count - 1] = read_stack(machine->stack, operands[count - 1]);
        } else if (count > 1 && (at->atom == DW_OP_plus || at->atom == DW_OP_minus)) {
            count--;
            operands[count - 1] += at->atom == DW_OP_plus ? operands[count] : -operands[count];
        } else if (at->atom == DW_OP_stack_value) {
            is_value = true;
        } else {
            return;
        }
    }
    if (count != 1)
        return;
    variable->address = is_value ? 0 : *operands;
    variable->value = is_value ? *operands : read_stack(machine->stack, *operands);
}

static bool describe(Dwarf_Die *die, const char *function, struct variable *variable)
{
    int tag = dwarf_tag(die);
    if (tag != DW_TAG_variable && tag != DW_TAG_formal_parameter)
        return false;
    *variable = (struct variable){.name = dwarf_diename(die),
                                  .function = function,
                                  .is_parameter = tag == DW_TAG_formal_parameter};
    /* Such names are those of the temporaries in system macros. */
    return variable->name && !g_str_has_prefix(variable->name, "__") &&
           variables_type_of(die, &variable->type);
}

void variables_of_frame(struct debuginfo *debuginfo, const struct stack_snapshot *stack,
                        unsigned frame, GArray *variables)
{
    const struct code_place *place = debuginfo_place(debuginfo, stack->frames[frame].pc);
    struct machine machine = {stack, frame, 0};
    struct variable variable = {0};
    Dwarf_Die child;
    if (!place->scopes->len)
        return;
    evaluate(&machine, &g_array_index(place->scopes, struct scope, 0).die, DW_AT_frame_base,
             place->pc, &variable);
    machine.base = variable.address ? variable.address : variable.value;
    for (unsigned i = place->scopes->len; i-- > 0;) {
        struct scope *scope = &g_array_index(place->scopes, struct scope, i);
        const char *function = g_array_index(place->frames, struct location, scope->frame).function;
        for (int end = dwarf_child(&scope->die, &child); !end;
             end = dwarf_siblingof(&child, &child)) {
            if (!describe(&child, function, &variable))
                continue;
            evaluate(&machine, &child, DW_AT_location, place->pc, &variable);
            g_array_append_val(variables, variable);
        }
    }
}

bool variables_find_static(struct debuginfo *debuginfo, const struct failure_trace *trace,
                           uint64_t address, struct variable *variable)
{
    unsigned module = 0;
    for (unsigned i = 1; i < MAX_MODULES; i++)
        if (trace->biases[i] && address - trace->biases[i] < address - trace->biases[module])
            module = i;
    uint64_t bias = trace->biases[module];
    struct static_variable *found = debuginfo_static_before(debuginfo, module, address - bias);
    if (!found || !describe(&found->die, found->function, variable))
        return false;
    variable->address = bias + found->offset;
    return address - variable->address < variables_size_of(variable->type);
}
