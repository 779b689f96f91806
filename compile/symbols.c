#include "compile/symbols.h"

#include <gelf.h>
#include <stdlib.h>
#include <string.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Elf, elf_end)

/* Lower priorities are reserved for the implementation, which includes the sanitizers. */
enum { FIRST_USER_PRIORITY = 101 };

static Elf *open_image(const void *image, size_t size)
{
    elf_version(EV_CURRENT);
    return elf_memory((char *)image, size);
}

/* Returns the symbols of the section of that type, and fills in its header, or returns NULL. */
static Elf_Data *find_table(Elf *elf, GElf_Word type, GElf_Shdr *header)
{
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
        if (gelf_getshdr(section, header) && header->sh_type == type)
            return elf_getdata(section, NULL);
    return NULL;
}

/* Other code finds a section that is named like a C identifier through __start_NAME. */
static bool is_registry(const GElf_Shdr *header, const char *name)
{
    if (header->sh_type == SHT_INIT_ARRAY) {
        const char *priority = strchr(name + 1, '.');
        return !priority || strtol(priority + 1, NULL, 10) >= FIRST_USER_PRIORITY;
    }
    return (header->sh_flags & SHF_ALLOC) && !strchr(name, '.') && !g_str_has_prefix(name, "duet_");
}

static bool registers_itself(Elf *elf)
{
    size_t names;
    GElf_Shdr header;
    if (elf_getshdrstrndx(elf, &names) != 0)
        return false;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        const char *name =
            gelf_getshdr(section, &header) ? elf_strptr(elf, names, header.sh_name) : NULL;
        if (name && *name && is_registry(&header, name))
            return true;
    }
    return false;
}

static void add_symbol(const struct symbols *symbols, const GElf_Sym *symbol, const char *name)
{
    bool weak = GELF_ST_BIND(symbol->st_info) != STB_GLOBAL || symbol->st_shndx == SHN_COMMON;
    GPtrArray *references = weak ? symbols->optional : symbols->required;
    GPtrArray *definitions = weak ? symbols->weak : symbols->strong;
    if (name && GELF_ST_BIND(symbol->st_info) != STB_LOCAL)
        g_ptr_array_add(symbol->st_shndx == SHN_UNDEF ? references : definitions,
                        (void *)g_intern_string(name));
}

static bool is_intermediate_code(GBytes *image, const struct symbols *symbols)
{
    static const char bitcode[] = "BC\xc0\xde";
    if (symbols)
        return list_has(symbols->weak, "__gnu_lto_slim");
    return g_bytes_get_size(image) >= strlen(bitcode) &&
           memcmp(g_bytes_get_data(image, NULL), bitcode, strlen(bitcode)) == 0;
}

static struct symbols *read_elf(Elf *elf)
{
    GElf_Ehdr file;
    GElf_Shdr header;
    GElf_Sym symbol;
    if (!gelf_getehdr(elf, &file) || file.e_machine != EM_X86_64 ||
        gelf_getclass(elf) != ELFCLASS64)
        return NULL;
    struct symbols *symbols = g_new(struct symbols, 1);
    *symbols = (struct symbols){g_ptr_array_new(), g_ptr_array_new(),     g_ptr_array_new(),
                                g_ptr_array_new(), file.e_type != ET_REL, registers_itself(elf)};
    Elf_Data *table = find_table(elf, symbols->is_shared ? SHT_DYNSYM : SHT_SYMTAB, &header);
    for (int i = 0; table && gelf_getsym(table, i, &symbol); i++)
        add_symbol(symbols, &symbol, elf_strptr(elf, header.sh_link, symbol.st_name));
    return symbols;
}

struct symbols *symbols_read(GBytes *image, const char *name, GError **error)
{
    g_autoptr(Elf) elf = open_image(g_bytes_get_data(image, NULL), g_bytes_get_size(image));
    struct symbols *symbols = read_elf(elf);
    if (is_intermediate_code(image, symbols)) {
        refuse(error,
               "%s has no machine code, because it was compiled with -flto. Give duet the sources, "
               "or build it without that flag.",
               name);
        g_clear_pointer(&symbols, symbols_free);
    } else if (!symbols) {
        refuse(error, "%s is not an object file or a library for x86-64", name);
    }
    return symbols;
}

void symbols_free(struct symbols *symbols)
{
    g_ptr_array_unref(symbols->strong);
    g_ptr_array_unref(symbols->weak);
    g_ptr_array_unref(symbols->required);
    g_ptr_array_unref(symbols->optional);
    g_free(symbols);
}

GBytes *symbols_export_all(GBytes *image)
{
    size_t size;
    const void *original = g_bytes_get_data(image, &size);
    char *copy = g_memdup2(original, size);
    g_autoptr(Elf) elf = open_image(original, size);
    GElf_Shdr header;
    GElf_Sym symbol;
    Elf_Data *table = find_table(elf, SHT_SYMTAB, &header);
    for (int i = 0; table && gelf_getsym(table, i, &symbol); i++)
        if (GELF_ST_BIND(symbol.st_info) != STB_LOCAL)
            copy[header.sh_offset + (size_t)i * sizeof symbol + offsetof(Elf64_Sym, st_other)] =
                STV_DEFAULT;
    return g_bytes_new_take(copy, size);
}
