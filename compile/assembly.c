#include "compile/assembly.h"

#include "compile/fill_frames.h"
#include "compile/inline_hooks.h"
#include "compile/paths.h"

#include <string.h>

/* A stretch starts with room for a jump. See struct duet_stubs for the table. */
#define OPENING ".Lduet_start_%1$u: .byte 0x0f, 0x1f, 0x44, 0x00, 0x00\n"
#define CLOSING                                                                                    \
    ".Lduet_end_%1$u:\n.pushsection duet_assembly, \"a\"\n.balign 4\n"                             \
    ".long .Lduet_start_%1$u - .\n.long .Lduet_end_%1$u - .\n.popsection\n"

/* Both compilers put #APP and #NO_APP around inline assembly, but clang does not at file scope. */
#define BLOCK                                                                                      \
    "^[ \t]*(?:#APP|" ASSEMBLY_SCOPE_START ")\n((?s).*?)(?:^[ \t]*(?:#NO_APP|" ASSEMBLY_SCOPE_END  \
    ")\n|\\z)"

/* gcc names the source of a statement in a comment, and does not escape the path. */
#define ODD_LOCATION "^# [0-9]+ \"(?![^\"\n]*\" 1$)(?s).*?\" 1\n"

#define SYMBOL "[A-Za-z_][\\w.$]*"
#define STATEMENT "(?:^|(?<=[;:]))[ \t]*"

/* A label that an instruction follows, and the code from there to the next symbol or section. */
#define FUNCTION                                                                                   \
    STATEMENT                                                                                      \
    "(" SYMBOL "):(?=(?:[\\s;]|\\.(?:cfi_|loc |type "                                              \
    ")[^;\n]*|#.*|[\\w.]+:)*+[A-Za-z])((?s).*?)(?=" STATEMENT                                      \
    "\\.(?:size|globa?l|type|text|data|bss|section|pushsection|popsection|previous)\\b|\\z)"

struct marking {
    GString *out;
    unsigned count; /* of stretches */
};

static GRegex *compile_pattern(const char *pattern)
{
    return g_regex_new(pattern, G_REGEX_MULTILINE | G_REGEX_RAW | G_REGEX_NEWLINE_LF, 0, NULL);
}

static bool matches(const char *pattern, const char *text)
{
    g_autoptr(GRegex) regex = compile_pattern(pattern);
    return g_regex_match(regex, text, 0, NULL);
}

static void add_stretch(struct marking *marking, const char *code, int length)
{
    g_string_append_printf(marking->out, "\n" OPENING, ++marking->count);
    g_string_append_len(marking->out, code, length);
    g_string_append_printf(marking->out, "\n" CLOSING, marking->count);
}

/* Assembly at file scope may also be data. Only labels that an instruction follows start a stretch,
 * and none does where the assembler may skip or repeat lines. */
static void mark_functions(struct marking *marking, const char *block)
{
    g_autoptr(GRegex) function = compile_pattern(FUNCTION);
    g_autoptr(GMatchInfo) match = NULL;
    bool plain = !matches(STATEMENT "\\.(?:if|macro|rept|irp)", block);
    int copied = 0, start, end;
    for (g_regex_match(function, block, 0, &match); plain && g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_match_info_fetch_pos(match, 2, &start, &end);
        g_string_append_len(marking->out, block + copied, start - copied);
        add_stretch(marking, block + start, end - start);
        copied = end;
    }
    g_string_append(marking->out, block + copied);
}

/* Returns whether a function is open after the compiler's own `text`. */
static bool ends_in_function(const char *text, int length, bool started_in_one)
{
    const char *opened = g_strrstr_len(text, length, "\t.cfi_startproc"),
               *closed = g_strrstr_len(text, length, "\t.cfi_endproc");
    return opened ? !closed || opened > closed : !closed && started_in_one;
}

static void mark_blocks(struct marking *marking, const char *text)
{
    g_autoptr(GRegex) blocks = compile_pattern(BLOCK), odd = compile_pattern(ODD_LOCATION),
                      code = compile_pattern("^[ \t]*[^\\s#]");
    g_autoptr(GMatchInfo) match = NULL;
    bool in_function = false;
    int copied = 0, start, end;
    for (g_regex_match(blocks, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_match_info_fetch_pos(match, 1, &start, &end);
        g_autofree char *block =
            g_regex_replace_literal(odd, text + start, end - start, 0, "", 0, NULL);
        in_function = ends_in_function(text + copied, start - copied, in_function);
        g_string_append_len(marking->out, text + copied, start - copied);
        if (!in_function)
            mark_functions(marking, block);
        else if (g_regex_match(code, block, 0, NULL))
            add_stretch(marking, block, -1);
        copied = end;
    }
    g_string_append(marking->out, text + copied);
}

bool assembly_mark(const char *path, bool fills, GError **error)
{
    g_autofree char *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, error))
        return false;
    g_autoptr(GString) marked = g_string_new(NULL);
    bool has_blocks = strstr(text, "#APP") || strstr(text, ASSEMBLY_SCOPE_START);
    if (has_blocks)
        mark_blocks(&(struct marking){marked, 0}, text);
    const char *plain = has_blocks ? marked->str : text;
    g_autofree char *filled = fills ? fill_frames(plain) : NULL;
    g_autoptr(GString) result = inline_hooks(filled ? filled : plain);
    return paths_write(path, result->str, result->len, error);
}
