#include "compile/entry.h"

#include "compile/input.h"
#include "compile/rewrite.h"

EMBED(entry_interface, "model/stubs.h");
EMBED(entry_text, "compile/entry.in.c");

static void put_bytes(GString *out, const char *text)
{
    for (size_t i = 0; i <= strlen(text); i++)
        g_string_append_printf(out, "%d, ", text[i]);
}

/* The arguments lie one after another in writable memory, as the kernel has them. A program that
 * sets its title relies on that. */
char *entry_source(const GPtrArray *command)
{
    GString *out = g_string_new(REWRITE_END "\n");
    g_autoptr(GString) words = g_string_new(NULL);
    g_autofree char *directory = g_get_current_dir();
    size_t offset = 0;
    g_string_append_printf(out, "%sstatic char duet_text[] = {", entry_interface);
    FOR_EACH (const char, word, command) {
        put_bytes(out, word);
        g_string_append_printf(words, "duet_text + %zu, ", offset);
        offset += strlen(word) + 1;
    }
    g_string_append_printf(
        out, "};\nstatic char *duet_words[] = {%s0};\nstatic const char duet_directory[] = {",
        words->str);
    put_bytes(out, directory);
    g_string_append_printf(out, "};\n%s", entry_text);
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
