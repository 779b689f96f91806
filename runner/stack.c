#include "runner/stack.h"

#include "runner/engine.h"
#include "runner/modules.h"

#define UNW_LOCAL_ONLY
#include <libunwind.h>

enum { MAX_UNWOUND = 64 };

static uint64_t read_register(unw_cursor_t *cursor, int number)
{
    unw_word_t value = 0;
    unw_get_reg(cursor, number, &value);
    return value;
}

static void copy_stack(struct moment *moment, uintptr_t start)
{
    uintptr_t top = (uintptr_t)engine.current->stack_top;
    moment->stack_start = start;
    moment->stack_size =
        top - start < STACK_SIZE / 2 ? (uint32_t)MIN(top - start, STACK_EXCERPT) : 0;
    memcpy(moment->stack, (const void *)start, moment->stack_size);
}

void stack_capture(struct moment *moment)
{
    unw_context_t context;
    unw_cursor_t cursor;
    moment->depth = moment->stack_size = 0;
    unw_getcontext(&context);
    unw_init_local(&cursor, &context);
    for (unsigned steps = 0; steps < MAX_UNWOUND && moment->depth < MAX_FRAMES; steps++) {
        uintptr_t found = read_register(&cursor, UNW_REG_IP), pc = original_pc(found);
        uintptr_t sp = read_register(&cursor, UNW_REG_SP);
        /* This also changes the return address, but the original leads back to its copy. */
        if (pc != found)
            unw_set_reg(&cursor, UNW_REG_IP, pc);
        struct frame frame = {modules_encode(pc), 0, read_register(&cursor, UNWIND_FRAME_POINTER)};
        /* After a signal the pc is that of the instruction itself. */
        frame.pc += frame.pc && unw_is_signal_frame(&cursor) > 0;
        bool more = unw_step(&cursor) > 0;
        if (frame.pc) {
            if (!moment->depth)
                copy_stack(moment, sp);
            frame.cfa = read_register(&cursor, UNW_REG_SP);
            moment->frames[moment->depth++] = frame;
        }
        if (!more)
            return;
    }
}
