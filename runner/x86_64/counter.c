#include "runner/x86_64/counter.h"

#include "runner/x86_64/cpu.h"

#include <sys/prctl.h>
#include <ucontext.h>

enum { RDTSC_LENGTH = 2, RDTSCP_LENGTH = 3 };

void counter_trap(void)
{
    prctl(PR_SET_TSC, PR_TSC_SIGSEGV);
}

uint64_t counter_read(void)
{
    prctl(PR_SET_TSC, PR_TSC_ENABLE);
    uint64_t count = __builtin_ia32_rdtsc();
    counter_trap();
    return count;
}

/* Returns the length of the instruction, or 0 when it is another. A jump to an address that is not
 * canonical raises the same signal. */
static unsigned read_length(void *context)
{
    const uint8_t *code = (const uint8_t *)*signal_pc(context);
    if ((uintptr_t)code >> 47 || code[0] != 0x0f)
        return 0;
    return code[1] == 0x31 ? RDTSC_LENGTH : code[1] == 0x01 && code[2] == 0xf9 ? RDTSCP_LENGTH : 0;
}

bool counter_is_read(void *context)
{
    return read_length(context);
}

void counter_answer(void *context, uint64_t count)
{
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    unsigned length = read_length(context);
    registers[REG_RAX] = (uint32_t)count;
    registers[REG_RDX] = (uint32_t)(count >> 32);
    if (length == RDTSCP_LENGTH)
        registers[REG_RCX] = 0; /* the number of the processor */
    *signal_pc(context) += length;
}
