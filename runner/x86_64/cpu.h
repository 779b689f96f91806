/* Switches contexts and thread-local storage, and makes detours. */
#ifndef DUET_RUNNER_X86_64_CPU_H
#define DUET_RUNNER_X86_64_CPU_H

#include "runner/memory/area.h"

#include <asm/prctl.h>
#include <elf.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/syscall.h>

enum { STACK_RED_ZONE = 128, UNWIND_STACK_POINTER = 7 /* the DWARF number of rsp */ };

/* The DWARF numbers of the registers that a call preserves: rbx, rbp and r12 to r15. */
#define UNWIND_PRESERVED 3, 6, 12, 13, 14, 15

struct cpu {
    bool has_wrfsbase;
    bool has_machine_code;  /* the subject has prebuilt code or inline assembly */
    struct area translated; /* the copies of prebuilt code, once there are any */
};

struct context {
    uintptr_t sp, fp, pc;
};

/* Saves the running context in `from`, and resumes `to`. It is inline, and it jumps rather than
 * returns, to keep the return predictor in step. */
__attribute__((always_inline)) static inline void context_switch(struct context *from,
                                                                 const struct context *to)
{
    __asm__ volatile("lea 1f(%%rip), %%rax\n"
                     "mov %%rsp, (%0)\n mov %%rbp, 8(%0)\n mov %%rax, 16(%0)\n"
                     "mov (%1), %%rsp\n mov 8(%1), %%rbp\n jmp *16(%1)\n"
                     "1:"
                     : "+D"(from), "+S"(to)
                     :
                     : "rax", "rbx", "rcx", "rdx", "r8", "r9", "r10", "r11", "r12", "r13", "r14",
                       "r15", "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7",
                       "xmm8", "xmm9", "xmm10", "xmm11", "xmm12", "xmm13", "xmm14", "xmm15",
                       "memory", "cc");
}

/* Makes a context that will call `entry` on the given stack. `entry` must not return. */
static inline void context_start(struct context *context, void *stack_top, void (*entry)(void))
{
    uintptr_t *return_address = (uintptr_t *)stack_top - 1;
    *return_address = 0;
    *context = (struct context){(uintptr_t)return_address, 0, (uintptr_t)entry};
}

__attribute__((always_inline)) static inline const char *stack_pointer(void)
{
    const char *pointer;
    __asm__ volatile("mov %%rsp, %0" : "=r"(pointer) : : "memory");
    return pointer;
}

/* Finds out what the processor can do. */
void cpu_detect(struct cpu *cpu);

/* Switches to the thread-local storage of the thread whose pthread_t is `base`. */
static inline void set_tls(const struct cpu *cpu, uintptr_t base)
{
    long call = SYS_arch_prctl;
    if (cpu->has_wrfsbase)
        __asm__ volatile("wrfsbase %0" : : "r"(base) : "memory");
    else
        __asm__ volatile("syscall"
                         : "+a"(call)
                         : "D"((long)ARCH_SET_FS), "S"(base)
                         : "rcx", "r11", "memory");
}

/* Returns the current thread's thread-local block for a module, and allocates it if need be. */
void *tls_block(size_t module);

/* Returns the place of the address to which a call returns, given the caller's stack pointer. */
static inline uintptr_t *return_address_below(uintptr_t stack_pointer)
{
    return (uintptr_t *)stack_pointer - 1;
}

/* Whether the relocation stores a symbol's address in a word. */
static inline bool relocation_is_address(const Elf64_Rela *relocation)
{
    uint64_t type = ELF64_R_TYPE(relocation->r_info);
    return (type == R_X86_64_JUMP_SLOT || type == R_X86_64_GLOB_DAT || type == R_X86_64_64) &&
           !relocation->r_addend;
}

/* Whether it stores the function that a resolver has chosen for this processor. */
static inline bool relocation_is_choice(const Elf64_Rela *relocation)
{
    return ELF64_R_TYPE(relocation->r_info) == R_X86_64_IRELATIVE;
}

/* Whether it stores the offset of a variable from the thread pointer. */
static inline bool relocation_is_tls_offset(const Elf64_Rela *relocation)
{
    return ELF64_R_TYPE(relocation->r_info) == R_X86_64_TPOFF64;
}

/* Whether the code may read the thread pointer, by an instruction or from the thread's header. */
bool reads_thread_pointer(struct area code);

/* Makes a function that calls `guard(number, caller)` and then jumps, with its own arguments
 * intact, to the address that the guard returns. */
typedef uintptr_t (*detour_guard)(unsigned number, uintptr_t caller);
uintptr_t detour_make(detour_guard guard, unsigned number);

/* Returns the saved pc in the context of a signal. The handler returns to what it holds. */
uintptr_t *signal_pc(void *context);

/* Returns the return address of a function that got a signal at its first instruction. */
uintptr_t signal_return_address(void *context);

#endif
