#include "compile/fill_frames.h"

#include "model/event.h"

enum { MAX_FILLED = 4096, WORD = 4 };

/* The ABI leaves r11 free at the start of a function, and the prologue has just set the flags. */
static gboolean put_filling(const GMatchInfo *match, GString *out, void *count)
{
    g_autofree char *prologue = g_match_info_fetch(match, 0),
                    *digits = g_match_info_fetch(match, 1);
    unsigned long size = strtoul(digits, NULL, 10);
    g_string_append(out, prologue);
    if (size && size <= MAX_FILLED && size % WORD == 0)
        g_string_append_printf(
            out,
            "\tmovl $%1$lu, %%r11d\n.Lduet_fill%2$u: movl $%3$#x, -4(%%rsp,%%r11)\n"
            " subl $4, %%r11d\n jnz .Lduet_fill%2$u\n",
            size, ++*(unsigned *)count, UINT32_MAX / UINT8_MAX * UNINITIALISED_BYTE);
    return false;
}

/* Only a prologue that has stored nothing in the frame matches, which at -O0 is every one. */
char *fill_frames(const char *assembly)
{
    g_autoptr(GRegex) prologue =
        g_regex_new("\\t\\.cfi_def_cfa_register [%\\w]+\\n(?:\\t(?:pushq\\t%|\\.cfi_|\\.loc "
                    ").*\\n)*\\tsubq\\t\\$(\\d+), %rsp\\n",
                    G_REGEX_RAW, 0, NULL);
    unsigned count = 0;
    return g_regex_replace_eval(prologue, assembly, -1, 0, 0, put_filling, &count, NULL);
}
