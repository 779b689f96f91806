#include "runner/x86_64/cpu.h"

#include "base/fatal.h"
#include "runner/x86_64/layout.h"

#include <asm/hwcap2.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <ucontext.h>

void cpu_detect(struct cpu *cpu)
{
    cpu->has_wrfsbase = getauxval(AT_HWCAP2) & HWCAP2_FSGSBASE;
}

struct tls_index {
    size_t module, offset;
};
void *__tls_get_addr(struct tls_index *index);

void *tls_block(size_t module)
{
    return __tls_get_addr(&(struct tls_index){module, 0});
}

/* It looks for rdfsbase, and for the prefix %fs with the absolute address 0 or 16. */
bool reads_thread_pointer(struct area code)
{
    enum { LONGEST = 9 };
    for (const uint8_t *at = (const uint8_t *)code.start; (uintptr_t)at + LONGEST <= code.end; at++)
        if ((at[0] == 0x64 && at[4] == 0x25 && !(at[5] & ~16) && !at[6] && !at[7] && !at[8]) ||
            (at[0] == 0xf3 && at[2] == 0x0f && at[3] == 0xae && (at[4] & 0xf8) == 0xc0))
            return true;
    return false;
}

uintptr_t signal_return_address(void *context)
{
    return *(const uintptr_t *)((ucontext_t *)context)->uc_mcontext.gregs[REG_RSP];
}

uintptr_t *signal_pc(void *context)
{
    return (uintptr_t *)&((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP];
}

/* A detour jumps here with the guard in r10 and its number in r11d. rax counts vector arguments. */
void detour_common(void);
__asm__(".text\n"
        ".globl detour_common; .hidden detour_common; .type detour_common, @function\n"
        "detour_common: .cfi_startproc\n"
        "sub $184, %rsp; .cfi_adjust_cfa_offset 184\n"
        ".irp n,0,1,2,3,4,5,6,7; movups %xmm\\n, 16*\\n(%rsp); .endr\n"
        "mov %rdi, 128(%rsp); mov %rsi, 136(%rsp); mov %rdx, 144(%rsp); mov %rcx, 152(%rsp)\n"
        "mov %r8, 160(%rsp); mov %r9, 168(%rsp); mov %rax, 176(%rsp)\n"
        "mov %r11d, %edi; mov 184(%rsp), %rsi; call *%r10; mov %rax, %r11\n"
        ".irp n,0,1,2,3,4,5,6,7; movups 16*\\n(%rsp), %xmm\\n; .endr\n"
        "mov 128(%rsp), %rdi; mov 136(%rsp), %rsi; mov 144(%rsp), %rdx; mov 152(%rsp), %rcx\n"
        "mov 160(%rsp), %r8; mov 168(%rsp), %r9; mov 176(%rsp), %rax\n"
        "add $184, %rsp; .cfi_adjust_cfa_offset -184\n"
        "jmp *%r11\n"
        ".cfi_endproc\n");

struct __attribute__((packed)) detour {
    uint8_t mov_r11d[2];
    uint32_t number;
    uint8_t mov_r10[2];
    uint64_t guard;
    uint8_t jmp_indirect[6];
    uint64_t common;
};

uintptr_t detour_make(detour_guard guard, unsigned number)
{
    static struct detour *next, *end;
    if (next == end) {
        next = mmap(NULL, PAGE_BYTES, PROT_READ | PROT_WRITE | PROT_EXEC,
                    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (next == MAP_FAILED)
            fatal("cannot map executable memory: %m");
        end = next + PAGE_BYTES / sizeof *next;
    }
    *next = (struct detour){{0x41, 0xbb},     number,       {0x49, 0xba},
                            (uintptr_t)guard, {0xff, 0x25}, (uintptr_t)detour_common};
    return (uintptr_t)next++;
}
