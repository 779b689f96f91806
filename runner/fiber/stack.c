#include "runner/fiber/stack.h"

#include "base/table.h"
#include "runner/fiber/engine.h"
#include "runner/loader/libc.h"

#define UNW_LOCAL_ONLY
#include <libunwind.h>
#include <unwind.h>

enum { MAX_UNWOUND = 64 };

static uint64_t read_register(unw_cursor_t *cursor, int number)
{
    unw_word_t value = 0;
    unw_get_reg(cursor, number, &value);
    return value;
}

static void copy_stack(struct stack_snapshot *snapshot, uintptr_t start)
{
    uintptr_t top = (uintptr_t)runtime.engine.current->stack_top;
    snapshot->stack_start = start;
    snapshot->stack_size =
        top - start < STACK_SIZE / 2 ? (uint32_t)MIN(top - start, STACK_EXCERPT) : 0;
    memcpy(snapshot->stack, (const void *)start, snapshot->stack_size);
}

/* Sets the hash at the first frame that is the subject's. */
static _Unwind_Reason_Code hash_frame(struct _Unwind_Context *context, void *result)
{
    static const int preserved[] = {UNWIND_PRESERVED};
    uintptr_t top = (uintptr_t)runtime.engine.current->stack_top, sp = _Unwind_GetCFA(context);
    uint64_t hash = original_pc(&runtime.cpu, _Unwind_GetIP(context));
    if (!modules_encode(hash) || top - sp > STACK_SIZE)
        return _URC_NO_REASON;
    for (size_t i = 0; i < LENGTH(preserved); i++)
        hash = hash_mix(hash, _Unwind_GetGR(context, preserved[i]));
    *(uint64_t *)result = hash_bytes(hash, (const void *)sp, top - sp);
    return _URC_END_OF_STACK;
}

/* This is libgcc's unwinder, since libunwind makes system calls for each frame. */
uint64_t stack_hash(void)
{
    uint64_t hash = hash_mix(runtime.engine.cost, engine_work());
    _Unwind_Backtrace(hash_frame, &hash);
    return hash;
}

/* Returns the number of words from the slot to the next, or 0. */
static uint32_t measure_frame(const uintptr_t *slot)
{
    unw_context_t context;
    unw_cursor_t cursor;
    unw_getcontext(&context);
    unw_init_local(&cursor, &context);
    const uintptr_t *last = NULL;
    for (unsigned steps = 0; steps < MAX_UNWOUND; steps++) {
        uintptr_t found = read_register(&cursor, UNW_REG_IP), pc = original_pc(&runtime.cpu, found);
        uintptr_t *own = return_address_below(read_register(&cursor, UNW_REG_SP));
        if (last == slot)
            return (uint32_t)(own - slot);
        if (pc != found)
            unw_set_reg(&cursor, UNW_REG_IP, pc);
        bool more = unw_step(&cursor) > 0;
        if (pc != found)
            *own = found;
        if (!more)
            break;
        last = own;
    }
    return 0;
}

const uintptr_t *stack_next_return(const uintptr_t *slot)
{
    static struct table frames = {.limit = 1 << 20}; /* by return address: the words, plus 1 */
    uint32_t *known = table_at(&frames, *slot);
    if (!*known)
        *known = measure_frame(slot) + 1;
    const uintptr_t *next = slot + *known - 1;
    return next > slot && (const char *)next < runtime.engine.current->stack_top ? next : NULL;
}

void stack_capture(struct stack_snapshot *snapshot)
{
    static const uint8_t kept[KEPT_REGISTERS] = {UNWIND_STACK_POINTER, UNWIND_PRESERVED};
    unw_context_t context;
    unw_cursor_t cursor;
    snapshot->depth = snapshot->stack_size = 0;
    memcpy(snapshot->register_numbers, kept, sizeof kept);
    unw_getcontext(&context);
    unw_init_local(&cursor, &context);
    for (unsigned steps = 0; steps < MAX_UNWOUND && snapshot->depth < MAX_FRAMES; steps++) {
        uintptr_t found = read_register(&cursor, UNW_REG_IP), pc = original_pc(&runtime.cpu, found);
        uintptr_t sp = read_register(&cursor, UNW_REG_SP);
        /* This also changes the return address, which is harmless: a return to the original code
         * leads back to its copy. */
        if (pc != found)
            unw_set_reg(&cursor, UNW_REG_IP, pc);
        /* libunwind does not see the tables of the subject's own libc, which is in another
         * namespace. */
        if (libc_has_code_at(pc)) {
            if (!snapshot->depth)
                memset(snapshot->register_numbers, UINT8_MAX, sizeof snapshot->register_numbers);
            snapshot->frames[snapshot->depth++] =
                (struct frame){modules_encode(runtime.engine.current->libc_caller), 0};
            snapshot->lacks_callers = true;
            return;
        }
        struct frame frame = {modules_encode(pc), 0};
        for (unsigned i = 0; frame.pc && snapshot->depth < REGISTER_FRAMES && i < LENGTH(kept); i++)
            snapshot->registers[snapshot->depth][i] = read_register(&cursor, kept[i]);
        /* After a signal the pc is that of the instruction itself. */
        frame.pc += frame.pc && unw_is_signal_frame(&cursor) > 0;
        bool more = unw_step(&cursor) > 0;
        if (frame.pc) {
            if (!snapshot->depth)
                copy_stack(snapshot, sp);
            frame.cfa = read_register(&cursor, UNW_REG_SP);
            snapshot->frames[snapshot->depth++] = frame;
        }
        /* Past the fiber's first frame, libunwind would guess more from the frame pointer. */
        if (!more ||
            read_register(&cursor, UNW_REG_SP) == (uintptr_t)runtime.engine.current->stack_top)
            return;
    }
}
