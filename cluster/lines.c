/* Each basic block starts with a call of one hook, and reaches to the next such call. */
#include "cluster/lines.h"

#include <string.h>

enum { CALL_SIZE = 6 };

struct code {
    Dwfl_Module *module;
    const uint8_t *bytes;
    Dwarf_Addr start, end;
    Dwarf_Addr hook;
    GHashTable *reached; /* the ends of the calls that have run */
};

/* Returns the target of a call that ends at this address, assuming that there is one. */
static Dwarf_Addr target_at(const struct code *code, Dwarf_Addr end)
{
    int32_t distance;
    if (end < code->start + CALL_SIZE || end > code->end)
        return 0;
    memcpy(&distance, code->bytes + (end - code->start) - sizeof distance, sizeof distance);
    return end + (Dwarf_Addr)distance;
}

static bool read_code(struct code *code, Dwarf_Addr block)
{
    Dwarf_Addr offset = block, bias;
    Elf_Scn *section = dwfl_module_address_section(code->module, &offset, &bias);
    const Elf_Data *data = section ? elf_getdata(section, NULL) : NULL;
    if (!data)
        return false;
    code->bytes = data->d_buf;
    code->start = block - offset;
    code->end = code->start + data->d_size;
    code->hook = target_at(code, block);
    return true;
}

static void count_function(struct function_result *function, const struct code *code,
                           Dwarf_Addr start, Dwarf_Addr end)
{
    g_autoptr(GHashTable) all = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) covered = g_hash_table_new(NULL, NULL);
    bool reached = function->tested;
    for (Dwarf_Addr address = start; address < end; address++) {
        int number;
        if (address + CALL_SIZE < end && target_at(code, address + CALL_SIZE) == code->hook) {
            address += CALL_SIZE;
            reached = g_hash_table_contains(code->reached, GSIZE_TO_POINTER(address));
        }
        Dwfl_Line *line = dwfl_module_getsrc(code->module, address);
        if (!line || !dwfl_lineinfo(line, NULL, &number, NULL, NULL, NULL) || !number)
            continue;
        g_hash_table_add(all, GINT_TO_POINTER(number));
        if (reached)
            g_hash_table_add(covered, GINT_TO_POINTER(number));
    }
    function->lines = g_hash_table_size(all);
    function->lines_covered = MAX(function->lines_covered, g_hash_table_size(covered));
}

void lines_count(struct run *run, const code_address *blocks, uint32_t count,
                 struct debuginfo *debuginfo)
{
    g_autoptr(GHashTable) reached = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) functions = g_hash_table_new(g_str_hash, g_str_equal);
    struct code code = {.reached = reached};
    for (uint32_t i = 0; i < count; i++)
        if (blocks[i] && !code_module(blocks[i]))
            g_hash_table_add(reached, GSIZE_TO_POINTER(code_offset(blocks[i])));
    code.module = g_hash_table_size(reached) ? debuginfo_module(debuginfo, blocks[0]) : NULL;
    if (!code.module || !read_code(&code, code_offset(blocks[0])))
        return;
    FOR_EACH (struct function_result, function, run->functions)
        g_hash_table_insert(functions, (void *)function->name, function);
    for (int i = dwfl_module_getsymtab(code.module); i-- > 1;) {
        GElf_Sym symbol;
        GElf_Addr address;
        const char *name =
            dwfl_module_getsym_info(code.module, i, &symbol, &address, NULL, NULL, NULL);
        struct function_result *function = name ? g_hash_table_lookup(functions, name) : NULL;
        if (function && symbol.st_size)
            count_function(function, &code, address, address + symbol.st_size);
    }
}
