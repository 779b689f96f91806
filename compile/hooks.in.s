# The quick paths of the hooks, as macros that take the place of calls in loops. Each makes the call
# when it cannot do the work itself, and uses only what a call may change. The place of a hook is
# its return address.

# See __sanitizer_cov_trace_pc in runner/calls/coverage.c.
.macro duet_block hook, counts
    lea .Lduet_after_\@(%rip), %rax
    and $.Lduet_code_mask, %eax
    movzbl %gs:.Lduet_code_states(%rax), %eax
    cmp %gs:.Lduet_quiet, %al
.if \counts
    jb .Lduet_call_\@
    subl $1, %gs:.Lduet_blocks_left
    jnz .Lduet_after_\@
.else
    jae .Lduet_after_\@
.endif
    incl %gs:.Lduet_blocks_left
.Lduet_call_\@:
    call *\hook@GOTPCREL(%rip)
.Lduet_after_\@:
.endm

.macro duet_comparison hook
    cmpq $0, %gs:.Lduet_recording
    je .Lduet_after_\@
    call *\hook@GOTPCREL(%rip)
.Lduet_after_\@:
.endm

# See `plain` in runner/memory/hooks.c, and struct event.
.macro duet_access hook, size, kind, load, register
    mov %gs:.Lduet_next, %rax
    cmp %gs:.Lduet_limit, %rax
    jae .Lduet_call_\@
    lea .Lduet_after_\@(%rip), %rcx
    mov %ecx, %edx
    and $.Lduet_site_mask, %edx
    cmpb $0, %gs:.Lduet_sites(%rdx)
    jne .Lduet_call_\@
    mov %rdi, %rdx
    sub %gs:.Lduet_heap_base, %rdx
    cmp %gs:.Lduet_heap_span, %rdx
    jae .Lduet_log_\@
    shr $3, %rdx
    cmp %gs:.Lduet_heap_granules, %rdx
    jae .Lduet_call_\@
    add %gs:.Lduet_heap_shadow, %rdx
    cmpb $8, (%rdx)
    jne .Lduet_call_\@
    test $(\size - 1), %dil
    jnz .Lduet_call_\@
.Lduet_log_\@:
    movq %rdi, %xmm0
    movups %xmm0, (%rax)
    mov %rcx, 16(%rax)
    movzwl %gs:.Lduet_thread, %edx
    shl $48, %rdx
    movabs $(\size + (\kind << 32)), %rcx
    or %rcx, %rdx
    mov %rdx, 24(%rax)
    add $32, %rax
    mov %rax, %gs:.Lduet_next
    \load (%rdi), %\register
    mov %rdx, -24(%rax)
    jmp .Lduet_after_\@
.Lduet_call_\@:
    call *\hook@GOTPCREL(%rip)
.Lduet_after_\@:
.endm
