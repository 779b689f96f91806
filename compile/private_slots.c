#include "compile/private_slots.h"

#include "base/support.h"

#include <string.h>

/* Stored schedules name places by their offsets, so the code keeps its size. */
#define CALL_SIZED_NOP "\t.nops 6"

/* Without optimisation, gcc takes any address in a variable from the start of that variable.
 * Returns the offset of that start if the line does so, and otherwise 0. */
static long slot_taken(const char *line)
{
    char *end;
    if (!g_str_has_prefix(line, "\tleaq\t-"))
        return 0;
    long offset = strtol(line + strlen("\tleaq\t"), &end, 10);
    return g_str_has_prefix(end, "(%rbp), ") ? offset : 0;
}

static bool is_hook(char *const *lines)
{
    return g_str_has_suffix(lines[0], ", %rax") && !g_strcmp0(lines[1], "\tmovq\t%rax, %rdi") &&
           lines[2] &&
           (g_str_has_prefix(lines[2], "\tcall\t*__tsan_read") ||
            g_str_has_prefix(lines[2], "\tcall\t*__tsan_write"));
}

/* Whether the address goes only to a compare-and-swap, as the place of its expected value. */
static bool is_expected_value(char *const *lines)
{
    g_autofree char *read = g_strdup_printf("\t%s,", strrchr(lines[0], ' ') + 1),
                    *move = g_strdup_printf("\tmovq%s %%rsi", read);
    bool in_place = g_str_has_suffix(lines[0], "%rsi");
    for (lines++; *lines && g_str_has_prefix(*lines, "\tmov"); lines++) {
        if (g_str_equal(*lines, move))
            in_place = true;
        else if (strstr(*lines, read) || strstr(*lines, "\t%rsi,"))
            return false;
    }
    return in_place && *lines && g_str_has_prefix(*lines, "\tcall\t*__tsan_atomic") &&
           strstr(*lines, "_compare_exchange_");
}

/* Whether the line takes an address in the frame in some other way. */
static bool leaks_frame(const char *line)
{
    return strstr(line, "\t%rbp, ") || (g_str_has_prefix(line, "\tlea") && strstr(line, "%rbp"));
}

/* Takes the lines of a function from where it has a frame pointer. */
static void unhook_function(char **lines)
{
    g_autoptr(GHashTable) escaping = g_hash_table_new(NULL, NULL);
    char **end = lines;
    for (; *end && !g_str_equal(*end, "\t.cfi_endproc"); end++) {
        long slot = slot_taken(*end);
        if (!slot && leaks_frame(*end))
            return;
        if (slot && !is_hook(end) && !is_expected_value(end))
            g_hash_table_add(escaping, GINT_TO_POINTER(slot));
    }
    for (char **line = lines; line < end; line++) {
        long slot = slot_taken(*line);
        if (slot && is_hook(line) && !g_hash_table_contains(escaping, GINT_TO_POINTER(slot)))
            g_strlcpy(line[2], CALL_SIZED_NOP, sizeof CALL_SIZED_NOP);
    }
}

void private_slots_unhook(char **lines)
{
    for (; *lines; lines++)
        if (g_str_equal(*lines, "\t.cfi_def_cfa_register 6"))
            unhook_function(lines);
}
