/* Each basic block starts with a call of one hook, and reaches to the next such call. */
#include "cluster/lines.h"

#include <stdlib.h>
#include <string.h>

enum { CALL_SIZE = 6 };

/* What is known of a byte of code, and of a line by all its bytes. */
enum mark { MARK_COUNTS = 1, MARK_SEQUENTIAL = 2, MARK_JUDGED = 4 };

struct code {
    Dwfl_Module *module;
    const uint8_t *bytes;
    Dwarf_Addr start, end;
    Dwarf_Addr hook;
    uint8_t *reached;   /* for each byte, the marks of the block that starts there */
    uint8_t *marks;     /* for each byte, the marks of the block that has it */
    uint16_t *function; /* for each byte, its function of the run from 1, or 0 */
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

static bool is_in(const struct code *code, Dwarf_Addr address)
{
    return address >= code->start && address < code->end;
}

static void mark_starts(const struct code *code, struct code_list list, enum mark mark)
{
    for (const code_address *at = list.code; at < list.code + list.count; at++)
        if (!code_module(*at) && is_in(code, code_offset(*at)))
            code->reached[code_offset(*at) - code->start] |= (uint8_t)mark;
}

/* The prologue belongs to the first block. Code that never calls the hook is not instrumented. */
static void mark_symbol(const struct code *code, Dwarf_Addr start, Dwarf_Addr end,
                        uint16_t function)
{
    uint8_t marks = 0;
    for (Dwarf_Addr address = start; address < end; address++) {
        if (address + CALL_SIZE < end && target_at(code, address + CALL_SIZE) == code->hook) {
            bool first = !marks;
            marks = MARK_COUNTS | code->reached[address + CALL_SIZE - code->start];
            if (first)
                memset(code->marks + (start - code->start), marks, address - start);
            address += CALL_SIZE;
        }
        code->marks[address - code->start] = marks;
    }
    for (Dwarf_Addr address = start; address < end; address++)
        code->function[address - code->start] = function;
}

static void mark_symbols(const struct code *code, const struct run *run)
{
    for (int i = dwfl_module_getsymtab(code->module); i-- > 1;) {
        GElf_Sym symbol;
        GElf_Addr address;
        const char *name =
            dwfl_module_getsym_info(code->module, i, &symbol, &address, NULL, NULL, NULL);
        if (!name || !symbol.st_size || !is_in(code, address) ||
            address + symbol.st_size > code->end)
            continue;
        uint16_t function = (uint16_t)(run_function_index(run, name) + 1);
        mark_symbol(code, address, address + symbol.st_size,
                    function ? function : code->function[address - code->start]);
    }
}

/* The marks of lines, by the line's number and its owner: a file, or a function of the run. */
struct lines {
    GHashTable *of_files, *of_functions;
    const char *build_directory;
};

enum { OWNER_SHIFT = 32 };

static void mark_line(GHashTable *table, uint32_t owner, int number, unsigned marks)
{
    void *key = GSIZE_TO_POINTER((size_t)owner << OWNER_SHIFT | (uint32_t)number);
    g_hash_table_insert(
        table, key, GUINT_TO_POINTER(GPOINTER_TO_UINT(g_hash_table_lookup(table, key)) | marks));
}

/* Takes the row of a line table that has the code from its own address up to that of `next`. */
static void take_row(const struct lines *lines, const struct code *code, Dwarf_Line *row,
                     Dwarf_Line *next, Dwarf_Addr bias)
{
    Dwarf_Addr start, end;
    unsigned marks = 0;
    bool last;
    int number;
    const char *file = dwarf_linesrc(row, NULL, NULL);
    if (!file || dwarf_lineaddr(row, &start) || dwarf_lineaddr(next, &end) ||
        dwarf_lineno(row, &number) || !number || dwarf_lineendsequence(row, &last) || last)
        return;
    for (Dwarf_Addr address = start + bias; address < end + bias && is_in(code, address); address++)
        marks |= code->marks[address - code->start];
    if (!marks || g_str_has_prefix(file, lines->build_directory))
        return;
    mark_line(lines->of_files, g_quark_from_string(file), number, marks);
    uint16_t function = code->function[start + bias - code->start];
    if (function)
        mark_line(lines->of_functions, function, number, marks);
}

static void take_rows(const struct lines *lines, const struct code *code)
{
    Dwarf_Addr bias;
    for (Dwarf_Die *unit = NULL; (unit = dwfl_module_nextcu(code->module, unit, &bias));) {
        Dwarf_Lines *rows;
        size_t count;
        if (dwarf_getsrclines(unit, &rows, &count) != 0)
            continue;
        for (size_t i = 1; i < count; i++)
            take_row(lines, code, dwarf_onesrcline(rows, i - 1), dwarf_onesrcline(rows, i), bias);
    }
}

static void count(struct run *run, const struct lines *lines)
{
    GHashTableIter iterator;
    void *key, *marks;
    g_hash_table_iter_init(&iterator, lines->of_files);
    while (g_hash_table_iter_next(&iterator, NULL, &marks)) {
        run->stats.lines++;
        run->stats.lines_raced += (GPOINTER_TO_UINT(marks) & MARK_JUDGED) != 0;
    }
    g_hash_table_iter_init(&iterator, lines->of_functions);
    while (g_hash_table_iter_next(&iterator, &key, &marks)) {
        struct function_result *function =
            run->functions->pdata[(GPOINTER_TO_SIZE(key) >> OWNER_SHIFT) - 1];
        function->lines++;
        function->lines_covered += (GPOINTER_TO_UINT(marks) & MARK_SEQUENTIAL) != 0;
    }
}

static int compare_keys(const void *a, const void *b)
{
    size_t first = GPOINTER_TO_SIZE(*(void *const *)a),
           second = GPOINTER_TO_SIZE(*(void *const *)b);
    int order = strcmp(g_quark_to_string((GQuark)(first >> OWNER_SHIFT)),
                       g_quark_to_string((GQuark)(second >> OWNER_SHIFT)));
    return order ? order : (first > second) - (first < second);
}

static void append_range(GString *text, unsigned long first, unsigned long last)
{
    g_string_append_printf(text, "%s%lu", text->len ? ", " : "", first);
    if (last != first)
        g_string_append_printf(text, "-%lu", last);
}

/* Returns the ranges of these lines of one file that have none of the marks. A range goes on over
 * lines that have no code. */
static const char *ranges_without(GHashTable *table, void *const *keys, unsigned count,
                                  unsigned marks)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (unsigned first = 0, end; first < count; first = end + 1) {
        for (end = first;
             end < count && !(GPOINTER_TO_UINT(g_hash_table_lookup(table, keys[end])) & marks);)
            end++;
        if (end > first)
            append_range(text, (uint32_t)GPOINTER_TO_SIZE(keys[first]),
                         (uint32_t)GPOINTER_TO_SIZE(keys[end - 1]));
    }
    return g_intern_string(text->str);
}

static void list_missed(struct run *run, GHashTable *of_files, const struct debuginfo *debuginfo)
{
    unsigned count;
    g_autofree void **keys = g_hash_table_get_keys_as_array(of_files, &count);
    qsort(keys, count, sizeof *keys, compare_keys);
    for (unsigned first = 0, end = 0; first < count; first = end) {
        size_t file = GPOINTER_TO_SIZE(keys[first]) >> OWNER_SHIFT;
        while (end < count && GPOINTER_TO_SIZE(keys[end]) >> OWNER_SHIFT == file)
            end++;
        struct missed_lines missed = {
            debuginfo_shown_path(debuginfo, g_quark_to_string((GQuark)file)),
            ranges_without(of_files, keys + first, end - first, MARK_SEQUENTIAL | MARK_JUDGED),
            ranges_without(of_files, keys + first, end - first, MARK_JUDGED)};
        if (*missed.unraced)
            *APPEND(run->missed_lines, struct missed_lines) = missed;
    }
}

/* Reads the range at the start of the text, and moves past it. Returns false at the end. */
static bool take_range(const char **text, unsigned long range[2])
{
    char *end;
    range[0] = range[1] = strtoul(*text, &end, 10);
    if (*end == '-')
        range[1] = strtoul(end + 1, &end, 10);
    bool taken = end != *text;
    *text = end + (*end == ',');
    return taken;
}

const char *lines_in_both(const char *first, const char *second)
{
    g_autoptr(GString) text = g_string_new(NULL);
    unsigned long a[2], b[2];
    for (bool more = take_range(&first, a) && take_range(&second, b); more;
         more = a[1] < b[1] ? take_range(&first, a) : take_range(&second, b))
        if (MAX(a[0], b[0]) <= MIN(a[1], b[1]))
            append_range(text, MAX(a[0], b[0]), MIN(a[1], b[1]));
    return g_intern_string(text->str);
}

void lines_count(struct run *run, struct code_list sequential, struct code_list judged,
                 const char *build_directory, struct debuginfo *debuginfo)
{
    struct code_list any = sequential.count ? sequential : judged;
    const code_address *block = any.code, *end = block + any.count;
    while (block < end && (!*block || code_module(*block)))
        block++;
    struct code code = {.module = block < end ? debuginfo_module(debuginfo, *block) : NULL};
    if (!code.module || !read_code(&code, code_offset(*block)))
        return;
    code.reached = g_malloc0(code.end - code.start);
    code.marks = g_malloc0(code.end - code.start);
    code.function = g_new0(uint16_t, code.end - code.start);
    g_autoptr(GHashTable) of_files = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) of_functions = g_hash_table_new(NULL, NULL);
    const struct lines lines = {of_files, of_functions, build_directory};
    mark_starts(&code, sequential, MARK_SEQUENTIAL);
    mark_starts(&code, judged, MARK_JUDGED);
    mark_symbols(&code, run);
    take_rows(&lines, &code);
    count(run, &lines);
    list_missed(run, of_files, debuginfo);
    g_free(code.reached);
    g_free(code.marks);
    g_free(code.function);
}
