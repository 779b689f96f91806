#include "runner/x86_64/glue.h"

#include "base/fatal.h"
#include "runner/runtime.h"

#include <unistd.h>

/* The assembly below names these. */
__attribute__((used)) static const struct machine_access *glue_accesses;
__attribute__((used)) static uintptr_t glue_saved_rax;
__attribute__((used)) static bool glue_saves_all;

#define XMM "0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15"

/* Originals are negated, so that `lea` compares them without touching the flags. */
__attribute__((used)) static struct {
    struct {
        uintptr_t negated_original, copy;
    } targets[GLUE_TARGETS];
    uintptr_t rcx, rdx, next;
} glue_targets;

void glue_start(void)
{
    if (syscall(SYS_arch_prctl, ARCH_SET_GS, &runtime) != 0)
        fatal("cannot set the register gs: %m");
}

void glue_use_accesses(const struct machine_access *accesses)
{
    glue_accesses = accesses;
}

void glue_save_all_registers(void)
{
    glue_saves_all = true;
}

uintptr_t *glue_rax_slot(void)
{
    return &glue_saved_rax;
}

uint32_t glue_blocks_left(void)
{
    return offsetof(struct runtime, coverage.blocks_left);
}

void glue_remember(uintptr_t original, uintptr_t copy)
{
    size_t slot = (original + (original >> 16 & UINT8_MAX)) % GLUE_TARGETS;
    glue_targets.targets[slot].negated_original = -original;
    glue_targets.targets[slot].copy = copy;
}

__asm__(".text\n"
        ".set saved, glue_targets + 16 * 65536\n"
        ".globl glue_dispatch; .hidden glue_dispatch\n"
        "glue_dispatch:\n"
        "mov %rcx, saved(%rip); mov %rdx, saved + 8(%rip)\n"
        "mov %eax, %ecx; bswap %ecx; movzbl %ch, %ecx; lea (%rcx, %rax), %ecx\n"
        "movzwl %cx, %ecx; lea (%rcx, %rcx), %ecx\n"
        "lea glue_targets(%rip), %rdx; lea (%rdx, %rcx, 8), %rdx\n"
        "mov (%rdx), %rcx; lea (%rcx, %rax), %rcx\n"
        "jrcxz 1f; jmp 2f\n"
        "1: mov 8(%rdx), %rax\n"
        "2: mov %rax, saved + 16(%rip)\n"
        "mov saved(%rip), %rcx; mov saved + 8(%rip), %rdx; mov glue_saved_rax(%rip), %rax\n"
        "jmp *saved + 16(%rip)\n");

__attribute__((used)) void glue_access_slowly(const struct machine_access *access,
                                              uintptr_t address, size_t rcx);
void glue_access_slowly(const struct machine_access *access, uintptr_t address, size_t rcx)
{
    translated_access(access, address, access->size * (access->repeats ? rcx : 1));
}

/* It gives the assembler the layout of the runtime and of events. Nothing calls it. */
__attribute__((used)) static void define_layout(void)
{
#define DEFINE(name, value) __asm__ volatile(".set " #name ", %c0" : : "i"(value))
#define DEFINE_ROW(name, offset, member) DEFINE(at_##name, offset);
    HOOK_LAYOUT(DEFINE_ROW)
    DEFINE(log_stack_top, offsetof(struct runtime, log.stack_top));
    DEFINE(large_start, offsetof(struct runtime, heap.checked.start));
    DEFINE(large_end, offsetof(struct runtime, heap.checked.end));
    DEFINE(constants_start, offsetof(struct runtime, libc.constants.start));
    DEFINE(constants_end, offsetof(struct runtime, libc.constants.end));
    DEFINE(access_wide, offsetof(struct machine_access, has_wide_registers));
    DEFINE(event_value, offsetof(struct event, value));
    DEFINE(event_pc, offsetof(struct event, pc));
    DEFINE(event_size, offsetof(struct event, size));
    DEFINE(event_kind, offsetof(struct event, kind));
    DEFINE(event_bytes, sizeof(struct event));
    DEFINE(site_mask, SITE_TABLE_SIZE - 1);
    DEFINE(stack_size, STACK_SIZE);
}

_Static_assert(offsetof(struct event, thread) == offsetof(struct event, kind) + 2 &&
                   HEAP_GRANULE == 8 && EVENT_READ == 0 && EVENT_WRITE == 1,
               "glue_plain counts on these");

/* The routines for plain accesses do what `plain` in memory/hooks.c does, with the flags kept in
 * ax. Optimised code keeps so much on its stack that none of that is logged. */
__asm__(".text\n"
        ".macro enter_hook done\n"
        "push %rax; push %rcx; push %rdx; lahf; seto %al\n"
        "mov %gs:log_stack_top, %rcx; sub %rdi, %rcx; cmp $stack_size, %rcx; jbe \\done\n"
        ".endm\n"
        ".macro leave_hook\n"
        "add $127, %al; sahf; pop %rdx; pop %rcx; pop %rax\n"
        ".endm\n"

        ".macro plain size, kind, load\n"
        ".balign 32; .type glue_plain_\\size\\()_\\kind, @function\n"
        "glue_plain_\\size\\()_\\kind: enter_hook 2f\n"
        "mov %rdi, %rdx; sub %gs:at_heap_base, %rdx; shr $3, %rdx\n"
        "cmp %gs:at_heap_granules, %rdx; jae 3f\n"
        "add %gs:at_heap_shadow, %rdx; mov %edi, %ecx; and $7, %ecx\n"
        ".if \\size <= 8\n"
        "add $\\size, %ecx; cmp (%rdx), %cl; ja glue_give_up\n"
        ".else\n"
        "cmpw $0x808, (%rdx); jne glue_give_up; cmp 2(%rdx), %cl; ja glue_give_up\n"
        ".endif\n"
        "1: mov %gs:at_next, %rdx; cmp %gs:at_limit, %rdx; jae glue_give_up\n"
        "mov 32(%rsp), %ecx; add glue_accesses(%rip), %rcx; mov (%rcx), %rcx\n"
        "mov %rcx, event_pc(%rdx); and $site_mask, %ecx\n"
        "cmpb $0, %gs:at_sites(%rcx); jne glue_give_up\n"
        "mov %rdi, (%rdx); movq $0, event_value(%rdx); movl $\\size, event_size(%rdx)\n"
        "movzwl %gs:at_thread, %ecx; shl $16, %ecx\n"
        ".if \\kind; inc %ecx; .endif\n"
        "mov %ecx, event_kind(%rdx); lea event_bytes(%rdx), %rcx; mov %rcx, %gs:at_next\n"
        ".if \\size == 8; mov (%rdi), %rcx; .elseif \\size < 8; \\load (%rdi), %ecx; .endif\n"
        ".if \\size <= 8; mov %rcx, event_value(%rdx); .endif\n"
        "2: leave_hook; ret\n"
        "3: shl $3, %rdx; cmp %gs:at_heap_span, %rdx; jae 1b\n"
        "cmp %gs:large_start, %rdi; jb glue_give_up\n"
        "lea \\size(%rdi), %rcx; cmp %gs:large_end, %rcx; jbe 1b; jmp glue_give_up\n"
        ".size glue_plain_\\size\\()_\\kind, . - glue_plain_\\size\\()_\\kind\n"
        ".pushsection .data.rel.ro; .quad glue_plain_\\size\\()_\\kind; .popsection\n"
        ".endm\n"

        ".pushsection .data.rel.ro, \"aw\"; .balign 8\n"
        ".globl glue_plain; .hidden glue_plain; glue_plain: .popsection\n"
        ".irp kind,0,1\n"
        "plain 1, \\kind, movzbl; plain 2, \\kind, movzwl; plain 4, \\kind, mov\n"
        "plain 8, \\kind; plain 16, \\kind\n"
        ".endr\n"

        ".globl glue_unless_private; .hidden glue_unless_private\n"
        ".type glue_unless_private, @function\n"
        "glue_unless_private: enter_hook 1f\n"
        "cmp %gs:constants_start, %rdi; jb glue_give_up\n"
        "cmp %gs:constants_end, %rdi; jae glue_give_up\n"
        "1: leave_hook; ret\n"
        "glue_give_up: leave_hook; jmp glue_access\n");

/* The slot of the offset becomes the original pc, and the unwind rules make that the return
 * address, so that a stack trace goes on as if the original instruction had made this call.
 * 0xe7 selects the x87, SSE, AVX and AVX-512 state, which fits in 2688 bytes. */
__asm__(".text\n"
        /* It calls a function with the arguments in rdi, rsi and rcx, for the access at r8. The
         * result is left in rcx. */
        ".macro call_saving_vectors function\n"
        "mov glue_saves_all(%rip), %al; or access_wide(%r8), %al; jnz 2f\n"
        "sub $256, %rsp; and $-16, %rsp\n"
        ".irp n," XMM "; movaps %xmm\\n, 16 * \\n(%rsp); .endr\n"
        "mov %rcx, %rdx; call \\function; mov %rax, %rcx\n"
        ".irp n," XMM "; movaps 16 * \\n(%rsp), %xmm\\n; .endr\n"
        "jmp 1f\n"
        "2: sub $2688, %rsp; and $-64, %rsp\n"
        ".irp n,0,1,2,3,4,5,6,7; movq $0, 512 + 8 * \\n(%rsp); .endr\n"
        "mov $0xe7, %eax; xor %edx, %edx; xsave (%rsp)\n"
        "mov %rcx, %rdx; call \\function; mov %rax, %rcx\n"
        "mov $0xe7, %eax; xor %edx, %edx; xrstor (%rsp)\n"
        "1:\n"
        ".endm\n"
        ".macro find_access\n"
        "mov 16(%rbp), %r8; add glue_accesses(%rip), %r8; mov (%r8), %rax; mov %rax, 16(%rbp)\n"
        ".endm\n"

        ".globl glue_access; .hidden glue_access; .type glue_access, @function\n"
        "glue_access: .cfi_startproc\n"
        "push %rbp; mov %rsp, %rbp\n"
        ".cfi_def_cfa %rbp, 160; .cfi_offset %rbp, -160; .cfi_offset %rip, -144\n"
        "push %rax; lahf; seto %al\n"
        ".irp r,rcx,rax,rdx,rsi,r8,r9,r10,r11; push %\\r; .endr\n"
        "find_access; mov %rdi, %rsi; mov %r8, %rdi\n"
        "call_saving_vectors glue_access_slowly\n"
        "lea -72(%rbp), %rsp\n"
        ".irp r,r11,r10,r9,r8,rsi,rdx,rax,rcx; pop %\\r; .endr\n"
        "add $127, %al; sahf; pop %rax; pop %rbp; ret\n"
        ".cfi_endproc\n"

        ".globl glue_system_call; .hidden glue_system_call; .type glue_system_call, @function\n"
        "glue_system_call: .cfi_startproc\n"
        "push %rbp; mov %rsp, %rbp\n"
        ".cfi_def_cfa %rbp, 152; .cfi_offset %rbp, -152; .cfi_offset %rip, -136\n"
        "pushf; .irp r,r9,r8,r10,rdx,rsi,rdi; push %\\r; .endr\n"
        "mov %rax, %rdi; mov %rsp, %rsi; find_access; mov %rax, %rcx\n"
        "call_saving_vectors translated_system_call\n"
        "mov %rcx, %rax; lea -56(%rbp), %rsp\n"
        ".irp r,rdi,rsi,rdx,r10,r8,r9; pop %\\r; .endr\n"
        "popf; pop %rbp; ret\n"
        ".cfi_endproc\n");
