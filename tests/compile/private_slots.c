#include "compile/private_slots.h"

#include "tests/suite.h"

#include <glib.h>

#define FUNCTION(body) "\t.cfi_def_cfa_register 6\n" body "\t.cfi_endproc\n"
#define HOOK(slot)                                                                                 \
    "\tleaq\t" #slot "(%rbp), %rax\n\tmovq\t%rax, %rdi\n\tcall\t*__tsan_write4@GOTPCREL(%rip)\n"

static unsigned hooks_left(const char *assembly)
{
    g_auto(GStrv) lines = g_strsplit(assembly, "\n", 0);
    unsigned count = 0;
    private_slots_unhook(lines);
    for (char **line = lines; *line; line++)
        count += g_str_has_prefix(*line, "\tcall\t*__tsan_write") ? 1 : 0;
    return count;
}

TEST(a_slot_that_only_hooks_see_loses_them)
{
    CU_ASSERT_EQUAL(hooks_left(FUNCTION(HOOK(-8) HOOK(-8) HOOK(-16))), 0);
}

TEST(a_slot_whose_address_goes_elsewhere_keeps_its_hooks)
{
    CU_ASSERT_EQUAL(hooks_left(FUNCTION(HOOK(-8) HOOK(-16) "\tleaq\t-16(%rbp), %rsi\n")), 1);
    CU_ASSERT_EQUAL(hooks_left(FUNCTION("\tleaq\t-8(%rbp), %rax\n\taddq\t$4, %rax\n" HOOK(-8))), 1);
    CU_ASSERT_EQUAL(hooks_left(FUNCTION(HOOK(-8)) FUNCTION(HOOK(-8) "\tleaq\t-8(%rbp), %rdx\n")),
                    1);
}

#define EXCHANGE(setup)                                                                            \
    "\tleaq\t-8(%rbp), %rcx\n" setup                                                               \
    "\tcall\t*__tsan_atomic32_compare_exchange_weak@GOTPCREL(%rip)\n"

TEST(the_expected_value_of_an_exchange_is_private_but_not_its_target)
{
    CU_ASSERT_EQUAL(hooks_left(FUNCTION(HOOK(-8) EXCHANGE("\tmovq\t%rcx, %rsi\n"))), 0);
    CU_ASSERT_EQUAL(hooks_left(FUNCTION(HOOK(-8) EXCHANGE("\tmovq\t%rcx, %rdi\n"))), 1);
    CU_ASSERT_EQUAL(
        hooks_left(FUNCTION(HOOK(-8) EXCHANGE("\tmovq\t%rcx, %rdx\n\tmovq\t%rcx, %rsi\n"))), 1);
}

TEST(a_frame_that_is_not_understood_keeps_all_hooks)
{
    CU_ASSERT_EQUAL(hooks_left(FUNCTION(HOOK(-8) "\tmovq\t%rbp, %rax\n")), 1);
    CU_ASSERT_EQUAL(hooks_left(FUNCTION(HOOK(-8) "\tleaq\t-32(%rbp,%rax), %rdx\n")), 1);
    CU_ASSERT_EQUAL(hooks_left(HOOK(-8)), 1);
}
