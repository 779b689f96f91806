/* x86-TSO as a machine: each store waits in its thread's buffer, and a locked instruction or a
 * seq_cst fence waits until that is empty. */
#include "tests/runner/litmus.h"

struct machine {
    unsigned done, buffered; /* sets of operations */
    uint32_t memory[LITMUS_LOCATIONS], values[LITMUS_OPERATIONS];
};

/* Returns false when the operation has to wait for its thread's buffer, which is `buffer`. */
static bool perform(const struct litmus *program, unsigned index, unsigned buffer,
                    struct machine *machine)
{
    const struct litmus_operation *operation = &program->operations[index];
    uint32_t *word = &machine->memory[operation->location];
    machine->done |= bit(index);
    machine->values[index] = *word;
    if (operation->kind == 'R') {
        FOR_EACH_BIT (store, buffer)
            if (program->operations[store].location == operation->location)
                machine->values[index] = store + 1;
        return true;
    }
    if (strchr("WF", operation->kind) && operation->order != __ATOMIC_SEQ_CST) {
        machine->buffered |= operation->kind == 'W' ? bit(index) : 0;
        return true;
    }
    if (operation->kind == 'C' ? *word == operation->expected : operation->kind != 'F')
        *word = index + 1;
    return !buffer;
}

static void run_from(const struct litmus *program, struct machine machine,
                     struct outcomes *outcomes)
{
    if (machine.done == bit(program->count) - 1 && !machine.buffered)
        litmus_add_outcome(program, machine.values, machine.memory, outcomes);
    for (unsigned thread = 0; thread < program->threads; thread++) {
        unsigned own = 0;
        for (unsigned i = 0; i < program->count; i++)
            own |= program->operations[i].thread == thread ? bit(i) : 0;
        unsigned left = own & ~machine.done, buffer = own & machine.buffered;
        struct machine next = machine;
        if (left && perform(program, lowest_bit(left), buffer, &next))
            run_from(program, next, outcomes);
        if (!buffer)
            continue;
        next = machine;
        next.memory[program->operations[lowest_bit(buffer)].location] = lowest_bit(buffer) + 1;
        next.buffered &= ~bit(lowest_bit(buffer));
        run_from(program, next, outcomes);
    }
}

void litmus_run_buffered(const struct litmus *program, struct outcomes *outcomes)
{
    outcomes->count = 0;
    run_from(program, (struct machine){0}, outcomes);
}
