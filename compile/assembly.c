#include "compile/assembly.h"

#include <string.h>

/* A stretch starts with room for a jump. See struct duet_stubs for the table. */
#define OPENING ".Lduet_start_%1$u: .byte 0x0f, 0x1f, 0x44, 0x00, 0x00\n"
#define CLOSING                                                                                    \
    ".Lduet_end_%1$u:\n.pushsection duet_assembly, \"a\"\n.balign 4\n"                             \
    ".long .Lduet_start_%1$u - .\n.long .Lduet_end_%1$u - .\n.popsection\n"

static bool is_line(const char *line, const char *word)
{
    return g_str_has_prefix(line + strspn(line, " \t"), word);
}

/* Both compilers put #APP and #NO_APP around inline assembly. Assembly outside a function is left
 * alone, since it need not be code. */
bool assembly_mark(const char *path, GError **error)
{
    g_autofree char *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, error))
        return false;
    if (!strstr(text, "#APP"))
        return true;
    g_auto(GStrv) lines = g_strsplit(text, "\n", 0);
    g_autoptr(GString) marked = g_string_new(NULL);
    bool in_function = false, touches_memory = false;
    unsigned count = 0;
    gssize start = -1;
    for (char **line = lines; *line; line++) {
        in_function =
            is_line(*line, ".cfi_startproc") || (in_function && !is_line(*line, ".cfi_endproc"));
        if (is_line(*line, "#NO_APP") && start >= 0 && touches_memory) {
            g_autofree char *opening = g_strdup_printf(OPENING, ++count);
            g_string_insert(marked, start, opening);
            g_string_append_printf(marked, CLOSING, count);
        }
        g_string_append_printf(marked, "%s\n", *line);
        if (is_line(*line, "#APP") || is_line(*line, "#NO_APP")) {
            start = in_function && is_line(*line, "#APP") ? (gssize)marked->len : -1;
            touches_memory = false;
        }
        touches_memory |= !is_line(*line, "#") && strchr(*line, '(');
    }
    return g_file_set_contents_full(path, marked->str, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0666,
                                    error);
}
