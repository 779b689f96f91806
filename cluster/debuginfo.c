#include "cluster/debuginfo.h"

#include "base/file.h"
#include "cluster/demangle.h"

#include <dwarf.h>
#include <string.h>

enum { MAX_SOURCE_LINE = 160 };

struct debuginfo {
    GPtrArray *paths; /* of the modules */
    char *directory;  /* the working directory, with a final slash */
    Dwfl *sessions[MAX_MODULES];
    Dwfl_Module *modules[MAX_MODULES];
    GArray *statics[MAX_MODULES]; /* of struct static_variable, by offset; read on first use */
    GHashTable *places, *sources;
    GHashTable *internal; /* the functions of those places that only their own file can call */
};

static void free_place(void *data)
{
    struct code_place *place = data;
    g_array_unref(place->frames);
    g_array_unref(place->scopes);
    g_free(place);
}

struct debuginfo *debuginfo_open(const GPtrArray *modules)
{
    struct debuginfo *debuginfo = g_new0(struct debuginfo, 1);
    g_autofree char *directory = g_get_current_dir();
    debuginfo->paths = list_new();
    list_add_all(debuginfo->paths, modules);
    debuginfo->directory = g_strconcat(directory, "/", NULL);
    debuginfo->places = g_hash_table_new_full(NULL, NULL, NULL, free_place);
    debuginfo->sources = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_strfreev);
    debuginfo->internal = g_hash_table_new(NULL, NULL);
    return debuginfo;
}

void debuginfo_close(struct debuginfo *debuginfo)
{
    for (unsigned i = 0; i < MAX_MODULES; i++) {
        dwfl_end(debuginfo->sessions[i]);
        g_clear_pointer(&debuginfo->statics[i], g_array_unref);
    }
    g_hash_table_unref(debuginfo->places);
    g_hash_table_unref(debuginfo->sources);
    g_hash_table_unref(debuginfo->internal);
    g_ptr_array_unref(debuginfo->paths);
    g_free(debuginfo->directory);
    g_free(debuginfo);
}

/* Looks for a separate debug file by build id and by .gnu_debuglink. With this variable set, libdw
 * would go on to the network. */
static int find_installed(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
                          const char *file, const char *link, GElf_Word checksum, char **found)
{
    static const char variable[] = "DEBUGINFOD_URLS";
    g_autofree char *servers = g_strdup(g_getenv(variable));
    g_unsetenv(variable);
    int descriptor =
        dwfl_standard_find_debuginfo(module, data, name, base, file, link, checksum, found);
    if (servers)
        g_setenv(variable, servers, true);
    return descriptor;
}

Dwfl_Module *debuginfo_module(struct debuginfo *debuginfo, code_address code)
{
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = find_installed};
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

const char *debuginfo_shown_path(const struct debuginfo *debuginfo, const char *file)
{
    return shown_path(debuginfo, file, NULL);
}

static const char *path_in_unit(const struct debuginfo *debuginfo, const char *file,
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
    return name && offset < symbol.st_size && GELF_ST_TYPE(symbol.st_info) != STT_OBJECT
               ? demangle(intern_printf("%.*s", (int)strcspn(name, ".@"), name))
               : g_intern_string("");
}

static const char *function_name(Dwarf_Die *function)
{
    Dwarf_Attribute attribute;
    const char *symbol =
        dwarf_formstring(dwarf_attr_integrate(function, DW_AT_linkage_name, &attribute));
    if (symbol && g_str_has_prefix(symbol, "_Z"))
        return demangle(symbol);
    return g_intern_string(dwarf_diename(function) ? dwarf_diename(function) : "");
}

/* Returns the place in `caller` at which a call is inlined. */
static struct location call_site(const struct debuginfo *debuginfo, Dwarf_Die *call,
                                 struct location caller)
{
    Dwarf_Attribute attribute;
    Dwarf_Die unit;
    Dwarf_Files *files;
    Dwarf_Word line, index;
    if (dwarf_formudata(dwarf_attr(call, DW_AT_call_line, &attribute), &line) ||
        dwarf_formudata(dwarf_attr(call, DW_AT_call_file, &attribute), &index) ||
        dwarf_getsrcfiles(dwarf_diecu(call, &unit, NULL, NULL), &files, NULL) ||
        !dwarf_filesrc(files, index, NULL, NULL))
        return caller;
    return (struct location){
        path_in_unit(debuginfo, dwarf_filesrc(files, index, NULL, NULL), &unit), caller.function,
        (unsigned)line};
}

static bool find_inner_scope(Dwarf_Die *outer, Dwarf_Addr pc, Dwarf_Die *inner)
{
    Dwarf_Die child;
    for (int end = dwarf_child(outer, &child); !end; end = dwarf_siblingof(&child, &child)) {
        if (dwarf_haspc(&child, pc) > 0) {
            *inner = child;
            return true;
        }
        if (dwarf_tag(&child) == DW_TAG_namespace && find_inner_scope(&child, pc, inner))
            return true;
    }
    return false;
}

static bool is_header(const char *file)
{
    return g_pattern_match_simple("*.h", file) || g_pattern_match_simple("*.h??", file);
}

/* `location` has the instruction's own line, and the function that its symbol names. */
static void add_scopes(const struct debuginfo *debuginfo, struct code_place *place, Dwarf_Die die,
                       struct location *location)
{
    while (find_inner_scope(&die, place->pc, &die)) {
        if (dwarf_tag(&die) == DW_TAG_inlined_subroutine) {
            struct location site = call_site(debuginfo, &die, *location);
            g_array_append_val(place->frames, site);
        }
        if (dwarf_tag(&die) != DW_TAG_lexical_block && *function_name(&die) &&
            (place->scopes->len || !*location->function))
            location->function = function_name(&die);
        if (dwarf_tag(&die) != DW_TAG_lexical_block && dwarf_decl_file(&die) &&
            !dwarf_hasattr_integrate(&die, DW_AT_external) && !is_header(dwarf_decl_file(&die)))
            g_hash_table_add(debuginfo->internal, (void *)location->function);
        struct scope scope = {die, place->frames->len};
        g_array_append_val(place->scopes, scope);
    }
}

/* clang gives the line 0 to code that it has merged from several. The row before it is near. */
static Dwfl_Line *find_line(Dwfl_Module *module, Dwarf_Addr address)
{
    Dwfl_Line *line;
    int number = 0;
    while ((line = dwfl_module_getsrc(module, address)) &&
           dwfl_lineinfo(line, &address, &number, NULL, NULL, NULL) && !number)
        address--;
    return line;
}

static void fill_place(struct debuginfo *debuginfo, code_address code, struct code_place *place)
{
    Dwfl_Module *module = debuginfo_module(debuginfo, code);
    struct location location = {g_intern_string(""), g_intern_string(""), 0};
    if (module) {
        Dwarf_Addr address = code_offset(code) - 1, bias = 0;
        Dwfl_Line *line = find_line(module, address);
        Dwarf_Die *unit = dwfl_module_addrdie(module, address, &bias);
        int number = 0;
        const char *file = line ? dwfl_lineinfo(line, NULL, &number, NULL, NULL, NULL) : NULL;
        location.line = (unsigned)number;
        location.function = function_at(module, address);
        location.file = file ? shown_path(debuginfo, file, dwfl_line_comp_dir(line))
                             : g_intern_string(list_at(debuginfo->paths, code_module(code)));
        place->pc = address - bias;
        if (unit)
            add_scopes(debuginfo, place, *unit, &location);
    }
    g_array_append_val(place->frames, location);
}

const struct code_place *debuginfo_place(struct debuginfo *debuginfo, code_address code)
{
    struct code_place *place = g_hash_table_lookup(debuginfo->places, GSIZE_TO_POINTER(code));
    if (!place) {
        place = g_new(struct code_place, 1);
        *place = (struct code_place){0, g_array_new(false, false, sizeof(struct location)),
                                     g_array_new(false, false, sizeof(struct scope))};
        fill_place(debuginfo, code, place);
        g_hash_table_insert(debuginfo->places, GSIZE_TO_POINTER(code), place);
    }
    return place;
}

struct location debuginfo_locate(struct debuginfo *debuginfo, code_address code)
{
    const GArray *frames = debuginfo_place(debuginfo, code)->frames;
    return g_array_index(frames, struct location, frames->len - 1);
}

static int take_definition(Dwarf_Die *function, void *wanted)
{
    struct location *location = wanted;
    int line;
    if (function_name(function) != location->function || !dwarf_decl_file(function) ||
        dwarf_decl_line(function, &line))
        return DWARF_CB_OK;
    location->file = dwarf_decl_file(function);
    location->line = (unsigned)line;
    return DWARF_CB_ABORT;
}

struct location debuginfo_function(struct debuginfo *debuginfo, const char *name)
{
    struct location location = {g_intern_string(""), name, 0};
    Dwfl_Module *module = debuginfo_module(debuginfo, 1);
    Dwarf_Addr bias;
    for (Dwarf_Die *unit = NULL;
         module && !location.line && (unit = dwfl_module_nextcu(module, unit, &bias));) {
        dwarf_getfuncs(unit, take_definition, &location, 0);
        if (location.line)
            location.file = path_in_unit(debuginfo, location.file, unit);
    }
    return location;
}

bool debuginfo_is_internal(const struct debuginfo *debuginfo, const char *function)
{
    return g_hash_table_contains(debuginfo->internal, function);
}

/* Code in a header may only wrap a prebuilt subject. Any other source is the subject itself, and
 * the prebuilt code that it calls is not. */
static bool is_borrowed(struct location frame, const GArray *callers)
{
    bool has_source = false;
    for (unsigned i = 0; i < callers->len; i++) {
        const struct location *caller = &g_array_index(callers, struct location, i);
        has_source |= caller->line && !is_header(caller->file);
    }
    return (has_source && !frame.line) || g_str_has_prefix(frame.function, "std::") ||
           g_str_has_prefix(frame.function, "__gnu_cxx::") ||
           g_str_has_prefix(frame.function, "__gthread_");
}

/* The compiler may split a function into a head that calls the rest, or turn recursion into a loop.
 * So a function that calls itself is one frame. */
struct call_path debuginfo_path(struct debuginfo *debuginfo, const struct stack_snapshot *stack,
                                enum path_extent extent)
{
    GArray *path = g_array_new(false, false, sizeof(struct location));
    const char *caller = NULL;
    for (uint32_t i = stack->depth; i-- > 0;) {
        const GArray *frames = debuginfo_place(debuginfo, stack->frames[i].pc)->frames;
        for (unsigned j = 0; j < frames->len; j++) {
            struct location frame = g_array_index(frames, struct location, j);
            if (!*frame.function || debuginfo_is_stub(frame.function) ||
                (extent == PATH_OF_SUBJECT && is_borrowed(frame, path)))
                continue;
            g_array_set_size(path, path->len - (frame.function == caller));
            g_array_append_val(path, frame);
            caller = frame.function;
        }
    }
    unsigned depth = path->len;
    return (struct call_path){depth, (struct location *)g_array_free(path, false)};
}

static void add_statics(GArray *statics, Dwarf_Die *parent, const char *function, Dwarf_Addr bias)
{
    Dwarf_Die child;
    Dwarf_Attribute attribute;
    Dwarf_Op *operation;
    size_t length;
    for (int end = dwarf_child(parent, &child); !end; end = dwarf_siblingof(&child, &child)) {
        int tag = dwarf_tag(&child);
        if (tag == DW_TAG_subprogram || tag == DW_TAG_lexical_block || tag == DW_TAG_namespace)
            add_statics(statics, &child,
                        tag == DW_TAG_subprogram ? function_name(&child) : function, bias);
        else if (tag == DW_TAG_variable &&
                 !dwarf_getlocation(dwarf_attr(&child, DW_AT_location, &attribute), &operation,
                                    &length) &&
                 length == 1 && operation->atom == DW_OP_addr)
            g_array_append_vals(
                statics, &(struct static_variable){operation->number + bias, child, function}, 1);
    }
}

static int compare_statics(const void *a, const void *b)
{
    const struct static_variable *first = a, *second = b;
    return (first->offset > second->offset) - (first->offset < second->offset);
}

struct static_variable *debuginfo_static_before(struct debuginfo *debuginfo, unsigned module,
                                                uint64_t offset)
{
    GArray *statics = debuginfo->statics[module];
    if (!statics) {
        Dwfl_Module *file = debuginfo_module(debuginfo, (code_address)module << MODULE_SHIFT | 1);
        Dwarf_Addr bias;
        statics = debuginfo->statics[module] =
            g_array_new(false, false, sizeof(struct static_variable));
        for (Dwarf_Die *unit = NULL; file && (unit = dwfl_module_nextcu(file, unit, &bias));)
            add_statics(statics, unit, NULL, bias);
        g_array_sort(statics, compare_statics);
    }
    unsigned low = 0;
    for (unsigned high = statics->len; low < high;) {
        unsigned middle = (low + high) / 2;
        if (g_array_index(statics, struct static_variable, middle).offset <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? &g_array_index(statics, struct static_variable, low - 1) : NULL;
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
