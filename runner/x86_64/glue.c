#include "runner/x86_64/glue.h"

/* The assembly below names these. */
__attribute__((used)) static const struct machine_access *glue_accesses;
__attribute__((used)) static uintptr_t glue_saved_rax;
__attribute__((used)) static bool glue_saves_all;

#define XMM "0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15"

/* Originals are negated, so that `lea` compares them without touching the flags. */
__attribute__((used)) static struct {
    uintptr_t negated_originals[GLUE_TARGETS], copies[GLUE_TARGETS];
    uintptr_t rcx, rdx, next;
} glue_targets;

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

void glue_remember(uintptr_t original, uintptr_t copy)
{
    size_t slot = (original + (original >> 16 & UINT8_MAX)) % GLUE_TARGETS;
    glue_targets.negated_originals[slot] = -original;
    glue_targets.copies[slot] = copy;
}

__asm__(".text\n"
        ".set copies, 8 * 65536; .set saved, glue_targets + 2 * copies\n"
        ".globl glue_dispatch; .hidden glue_dispatch\n"
        "glue_dispatch:\n"
        "mov %rcx, saved(%rip); mov %rdx, saved + 8(%rip)\n"
        "mov %eax, %ecx; bswap %ecx; movzbl %ch, %ecx; lea (%rcx, %rax), %ecx\n"
        "movzwl %cx, %ecx; lea glue_targets(%rip), %rdx; lea (%rdx, %rcx, 8), %rdx\n"
        "mov (%rdx), %rcx; lea (%rcx, %rax), %rcx\n"
        "jrcxz 1f; jmp 2f\n"
        "1: mov copies(%rdx), %rax\n"
        "2: mov %rax, saved + 16(%rip)\n"
        "mov saved(%rip), %rcx; mov saved + 8(%rip), %rdx; mov glue_saved_rax(%rip), %rax\n"
        "jmp *saved + 16(%rip)\n");

_Static_assert(sizeof(struct machine_access) == 16, "glue_access scales the number by 16");

__attribute__((used)) void glue_access_slowly(const struct machine_access *access,
                                              uintptr_t address, size_t rcx);
void glue_access_slowly(const struct machine_access *access, uintptr_t address, size_t rcx)
{
    translated_access(access, address, access->size * (access->repeats ? rcx : 1));
}

/* The slot of the number becomes the original pc, and the unwind rules make that the return
 * address, so that a stack trace goes on as if the original instruction had made this call.
 * 0xe7 selects the x87, SSE, AVX and AVX-512 state, which fits in 2688 bytes. */
__asm__(".text\n"
        ".globl glue_access; .hidden glue_access; .type glue_access, @function\n"
        "glue_access: .cfi_startproc\n"
        "push %rbp; mov %rsp, %rbp\n"
        ".cfi_def_cfa %rbp, 160; .cfi_offset %rbp, -160; .cfi_offset %rip, -144\n"
        "push %rax; lahf; seto %al\n"
        ".irp r,rcx,rax,rdx,rsi,r8,r9,r10,r11,rdi; push %\\r; .endr\n"
        "mov %rdi, %rsi; mov 16(%rbp), %rdi; shl $4, %rdi; add glue_accesses(%rip), %rdi\n"
        "push %rdi; mov (%rdi), %rax; mov %rax, 16(%rbp)\n"
        "and $-16, %rsp\n"
        "call translated_access_quickly\n"
        "test %al, %al; jnz 1f\n"
        "mov -88(%rbp), %rdi; mov -80(%rbp), %rsi\n"
        "cmpb $0, glue_saves_all(%rip); jne 2f\n"
        "sub $256, %rsp\n"
        ".irp n," XMM "; movaps %xmm\\n, 16 * \\n(%rsp); .endr\n"
        "mov -16(%rbp), %rdx; call glue_access_slowly\n"
        ".irp n," XMM "; movaps 16 * \\n(%rsp), %xmm\\n; .endr\n"
        "jmp 1f\n"
        "2: sub $2688, %rsp; and $-64, %rsp\n"
        ".irp n,0,1,2,3,4,5,6,7; movq $0, 512 + 8 * \\n(%rsp); .endr\n"
        "mov $0xe7, %eax; xor %edx, %edx; xsave (%rsp)\n"
        "mov -16(%rbp), %rdx; call glue_access_slowly\n"
        "mov $0xe7, %eax; xor %edx, %edx; xrstor (%rsp)\n"
        "1: lea -72(%rbp), %rsp\n"
        ".irp r,r11,r10,r9,r8,rsi,rdx,rax,rcx; pop %\\r; .endr\n"
        "add $127, %al; sahf; pop %rax; pop %rbp; ret\n"
        ".cfi_endproc\n");

/* As above, the unwind rules make the original pc the return address. */
__asm__(".text\n"
        ".globl glue_system_call; .hidden glue_system_call; .type glue_system_call, @function\n"
        "glue_system_call: .cfi_startproc\n"
        "push %rbp; mov %rsp, %rbp\n"
        ".cfi_def_cfa %rbp, 152; .cfi_offset %rbp, -152; .cfi_offset %rip, -136\n"
        "pushf; .irp r,r9,r8,r10,rdx,rsi,rdi; push %\\r; .endr; mov %rax, %rdi\n"
        "sub $2688, %rsp; and $-64, %rsp\n"
        ".irp n,0,1,2,3,4,5,6,7; movq $0, 512 + 8 * \\n(%rsp); .endr\n"
        "mov $0xe7, %eax; xor %edx, %edx; xsave (%rsp)\n"
        "lea -56(%rbp), %rsi; mov 16(%rbp), %rdx; call translated_system_call\n"
        "mov %rax, %rcx; mov $0xe7, %eax; xor %edx, %edx; xrstor (%rsp); mov %rcx, %rax\n"
        "lea -56(%rbp), %rsp\n"
        ".irp r,rdi,rsi,rdx,r10,r8,r9; pop %\\r; .endr\n"
        "popf; pop %rbp; ret\n"
        ".cfi_endproc\n");
