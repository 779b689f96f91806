#include "cluster/debuginfo.h"

#include "base/file.h"
#include "cluster/demangle.h"

#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_SOURCE_LINE = 160 };

struct debuginfo {
    GPtrArray *paths; /* of the modules */
    char *directory;  /* the working directory, with a final slash */
    Dwfl *sessions[MAX_MODULES];
    Dwfl_Module *modules[MAX_MODULES];
    GHashTable *locations, *scopes, *sources;
};

struct debuginfo *debuginfo_open(const GPtrArray *modules)
{
    struct debuginfo *debuginfo = g_new0(struct debuginfo, 1);
    g_autofree char *directory = g_get_current_dir();
    debuginfo->paths = list_new();
    list_add_all(debuginfo->paths, modules);
    debuginfo->directory = g_strconcat(directory, "/", NULL);
    debuginfo->locations = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    debuginfo->scopes = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    debuginfo->sources = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_strfreev);
    return debuginfo;
}

void debuginfo_close(struct debuginfo *debuginfo)
{
    for (unsigned i = 0; i < MAX_MODULES; i++)
        dwfl_end(debuginfo->sessions[i]);
    g_hash_table_unref(debuginfo->locations);
    g_hash_table_unref(debuginfo->scopes);
    g_hash_table_unref(debuginfo->sources);
    g_ptr_array_unref(debuginfo->paths);
    g_free(debuginfo->directory);
    g_free(debuginfo);
}

/* libdw's own search for separate debug files may go to the network. */
static int find_nothing(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
                        const char *file, const char *link, GElf_Word checksum, char **found)
{
    (void)module, (void)data, (void)name, (void)base, (void)file, (void)link, (void)checksum,
        (void)found;
    return -1;
}

Dwfl_Module *debuginfo_module(struct debuginfo *debuginfo, code_address code)
{
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = find_nothing};
    unsigned index = code_module(code);
    if (!code || index >= MIN(debuginfo->paths->len, MAX_MODULES))
        return NULL;
    if (!debuginfo->sessions[index]) {
        const char *path = list_at(debuginfo->paths, index);
        debuginfo->sessions[index] = dwfl_begin(&callbacks);
        debuginfo->modules[index] =
            dwfl_report_elf(debuginfo->sessions[index], path, path, -1, 0, true);
        dwfl_report_end(debuginfo->sessions[index], NULL, NULL);
    }
    return debuginfo->modules[index];
}

static const char *shown_path(const struct debuginfo *debuginfo, const char *file,
                              const char *directory)
{
    g_autofree char *path = g_canonicalize_filename(
        file, directory && g_path_is_absolute(directory) ? directory : NULL);
    return g_intern_string(
        path + (g_str_has_prefix(path, debuginfo->directory) ? strlen(debuginfo->directory) : 0));
}

const char *debuginfo_shown_path(const struct debuginfo *debuginfo, const char *file,
                                 Dwarf_Die *unit)
{
    Dwarf_Attribute directory;
    return shown_path(debuginfo, file,
                      dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &directory)));
}

/* The compiler names its copies of a function with a suffix after a dot. */
static const char *function_at(Dwfl_Module *module, Dwarf_Addr address)
{
    GElf_Off offset;
    GElf_Sym symbol;
    const char *name = dwfl_module_addrinfo(module, address, &offset, &symbol, NULL, NULL, NULL);
    return name && offset < symbol.st_size
               ? demangle(intern_printf("%.*s", (int)strcspn(name, ".@"), name))
               : g_intern_string("");
}

static struct location locate(struct debuginfo *debuginfo, code_address code)
{
    Dwfl_Module *module = debuginfo_module(debuginfo, code);
    struct location location = {g_intern_string(""), g_intern_string(""), 0};
    if (!module)
        return location;
    Dwarf_Addr address = code_offset(code) - 1;
    Dwfl_Line *line = dwfl_module_getsrc(module, address);
    int number = 0;
    const char *file = line ? dwfl_lineinfo(line, NULL, &number, NULL, NULL, NULL) : NULL;
    location.line = (unsigned)number;
    location.function = function_at(module, address);
    location.file = file ? shown_path(debuginfo, file, dwfl_line_comp_dir(line))
                         : g_intern_string(list_at(debuginfo->paths, code_module(code)));
    return location;
}

struct location debuginfo_locate(struct debuginfo *debuginfo, code_address code)
{
    struct location *known = g_hash_table_lookup(debuginfo->locations, GSIZE_TO_POINTER(code));
    if (!known) {
        known = g_new(struct location, 1);
        *known = locate(debuginfo, code);
        g_hash_table_insert(debuginfo->locations, GSIZE_TO_POINTER(code), known);
    }
    return *known;
}

/* libdw walks all functions of the unit to find the scopes, so the result is cached. */
const GArray *debuginfo_scopes(struct debuginfo *debuginfo, code_address code)
{
    GArray *known = g_hash_table_lookup(debuginfo->scopes, GSIZE_TO_POINTER(code));
    if (known)
        return known;
    Dwfl_Module *module = debuginfo_module(debuginfo, code);
    Dwarf_Addr pc = code_offset(code) - 1, bias;
    Dwarf_Die *unit = module ? dwfl_module_addrdie(module, pc, &bias) : NULL, *scopes = NULL;
    int count = unit ? dwarf_getscopes(unit, pc - bias, &scopes) : 0;
    known = g_array_append_vals(g_array_new(false, false, sizeof *scopes), scopes,
                                (unsigned)MAX(count, 0));
    free(scopes);
    g_hash_table_insert(debuginfo->scopes, GSIZE_TO_POINTER(code), known);
    return known;
}

const char *debuginfo_source(struct debuginfo *debuginfo, struct location location)
{
    if (!location.line)
        return "";
    char **lines = g_hash_table_lookup(debuginfo->sources, location.file);
    if (!lines) {
        lines = file_read_lines(location.file, NULL);
        lines = lines ? lines : g_new0(char *, 1);
        g_hash_table_insert(debuginfo->sources, (void *)location.file, lines);
    }
    if (location.line > g_strv_length(lines))
        return "";
    return intern_printf("%.*s", MAX_SOURCE_LINE, g_strstrip(lines[location.line - 1]));
}
