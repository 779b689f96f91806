#include "compile/inline_hooks.h"

#include "base/bits.h"
#include "compile/private_slots.h"
#include "model/event.h"
#include "model/hook_layout.h"

#include <stdio.h>
#include <string.h>

EMBED(hook_macros, "compile/hooks.in.s");

_Static_assert(sizeof(struct event) == 32 && offsetof(struct event, value) == 8 &&
                   offsetof(struct event, pc) == 16 && offsetof(struct event, size) == 24 &&
                   offsetof(struct event, kind) == 28 && offsetof(struct event, thread) == 30,
               "hooks.in.s writes events");

enum { SYMBOL_SIZE = 64 };

static void write_prologue(GString *out)
{
#define DEFINE(name, offset, member)                                                               \
    g_string_append_printf(out, ".set .Lduet_" #name ", %d\n", offset);
    HOOK_LAYOUT(DEFINE)
    g_string_append_printf(out, ".set .Lduet_code_mask, %d\n.set .Lduet_site_mask, %d\n%s",
                           CODE_STATES - 1, SITE_TABLE_SIZE - 1, hook_macros);
}

/* Returns, for each line, the last line that jumps back to it, or 0. */
static guint *find_loops(char **lines)
{
    guint *ends = g_new0(guint, g_strv_length(lines) + 1);
    g_autoptr(GHashTable) labels = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; lines[i]; i++) {
        const char *line = lines[i], *target = strstr(line, "\t.L");
        guint *end = g_str_has_prefix(line, "\tj") && target
                         ? g_hash_table_lookup(labels, target + 1)
                         : NULL;
        if (end)
            *end = i;
        else if (g_str_has_prefix(line, ".L"))
            g_hash_table_insert(labels, g_strndup(line, strcspn(line, ":")), &ends[i]);
    }
    return ends;
}

static bool write_access(GString *out, const char *hook, const char *verb, enum event_kind kind)
{
    static const char *const loads[] = {"movzbl, edx", "movzwl, edx", "movl, edx", "movq, rdx"};
    for (unsigned i = 0; i < LENGTH(loads); i++) {
        char name[SYMBOL_SIZE];
        snprintf(name, sizeof name, "__tsan_%s%u", verb, bit(i));
        if (g_str_equal(hook, name)) {
            g_string_append_printf(out, "\tduet_access %s, %u, %d, %s", hook, bit(i), kind,
                                   loads[i]);
            return true;
        }
    }
    return false;
}

/* Each round of a loop has to count against the budget, but one block of it is enough. */
struct counting {
    bool is_due;     /* no block has counted since the head of a loop */
    guint due_until; /* the end of that loop */
    guint all_until; /* to this line every block counts, since a jump may pass the first */
};

static void follow_flow(struct counting *counting, const char *line, guint loop_end)
{
    if (counting->is_due && g_str_has_prefix(line, "\tj"))
        counting->all_until = MAX(counting->all_until, counting->due_until);
    if (loop_end) {
        counting->due_until = counting->is_due ? MAX(counting->due_until, loop_end) : loop_end;
        counting->is_due = true;
    }
}

/* The first form is gcc's, and the second clang's. Under -masm=intel neither matches. */
static bool write_macro(GString *out, const char *line, struct counting *counting, guint number)
{
    char hook[SYMBOL_SIZE];
    if (!g_str_has_prefix(line, "\tcall") ||
        (sscanf(line, " call *%63[^@]@", hook) != 1 && sscanf(line, " callq %63[^@]@", hook) != 1))
        return false;
    if (g_str_equal(hook, "__sanitizer_cov_trace_pc")) {
        g_string_append_printf(out, "\tduet_block %s, %d", hook,
                               counting->is_due || number < counting->all_until);
        counting->is_due = false;
    } else if (g_str_has_prefix(hook, "__sanitizer_cov_trace_")) {
        g_string_append_printf(out, "\tduet_comparison %s", hook);
    } else {
        return write_access(out, hook, "read", EVENT_READ) ||
               write_access(out, hook, "write", EVENT_WRITE);
    }
    return true;
}

GString *inline_hooks(const char *assembly)
{
    g_auto(GStrv) lines = g_strsplit(assembly, "\n", 0);
    g_autofree guint *ends = find_loops(lines);
    GString *out = g_string_sized_new(strlen(assembly));
    struct counting counting = {0};
    private_slots_unhook(lines);
    write_prologue(out);
    for (guint i = 0, end = 0; lines[i]; i++) {
        end = MAX(end, ends[i]);
        follow_flow(&counting, lines[i], ends[i]);
        if (i >= end || !write_macro(out, lines[i], &counting, i))
            g_string_append(out, lines[i]);
        g_string_append_c(out, '\n');
    }
    return out;
}
