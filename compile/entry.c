#include "compile/entry.h"

#include "compile/input.h"
#include "compile/rewrite.h"

EMBED(entry_interface, "model/stubs.h");
EMBED(entry_text, "compile/entry.in.c");

/* A program may write to its arguments, so each is an array. */
char *entry_source(const GPtrArray *command)
{
    GString *out = g_string_new(REWRITE_END "\n");
    g_string_append(out, entry_interface);
    for (unsigned i = 0; i < command->len; i++) {
        g_string_append_printf(out, "static char duet_word_%u[] = {", i);
        for (const char *at = list_at(command, i); *at; at++)
            g_string_append_printf(out, "%d, ", *at);
        g_string_append(out, "0};\n");
    }
    g_string_append(out, "static char *duet_words[] = {");
    for (unsigned i = 0; i < command->len; i++)
        g_string_append_printf(out, "duet_word_%u, ", i);
    g_string_append_printf(out, "0};\n%s", entry_text);
    return g_string_free(out, false);
}

bool entry_resolve(const GPtrArray *inputs, GPtrArray *libs, GError **error)
{
    const struct input *with_main = NULL;
    bool uses_cunit = false, has_cunit = false;
    FOR_EACH (const struct input, input, inputs) {
        if (!input->linked)
            continue;
        uses_cunit |= list_has(input->symbols->required, "CU_initialize_registry");
        has_cunit |= list_has(input->symbols->strong, "CU_initialize_registry");
        if (!input->unit || input->unit->origin != ORIGIN_PROGRAM ||
            !list_has(input->symbols->strong, "main"))
            continue;
        if (with_main)
            return refuse(error, "both %s and %s define main. Test one program at a time.",
                          with_main->name, input->name);
        with_main = input;
    }
    if (uses_cunit && !has_cunit)
        list_add(libs, "-lcunit");
    return with_main || refuse(error, "the program defines no main. Its sources come first, as in: "
                                      "duet test program.c lib.h lib.c");
}
