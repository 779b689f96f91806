#include "compile/resolve.h"

#include <dlfcn.h>
#include <gnu/lib-names.h>

/* The tables are keyed by interned names. */
struct resolution {
    const GPtrArray *inputs;
    GHashTable *definers;    /* for each symbol, the inputs that define it, in order */
    GHashTable *defined;     /* the symbols that linked objects define */
    GHashTable *overridable; /* those that a linked input defines weakly, refers to weakly, or has
                                in a shared library */
    GPtrArray *wanted;       /* the symbols that linked inputs refer to */
    GPtrArray *targets;      /* of the linked sources */
};

static bool has(const GPtrArray *names, const char *name)
{
    return g_ptr_array_find((GPtrArray *)names, name, NULL);
}

static void add_all(GHashTable *set, const GPtrArray *names)
{
    FOR_EACH (char, name, names)
        g_hash_table_add(set, name);
}

static void index_definitions(GHashTable *definers, struct input *input, const GPtrArray *names)
{
    FOR_EACH (char, name, names) {
        if (!g_hash_table_contains(definers, name))
            g_hash_table_insert(definers, name, g_ptr_array_new());
        g_ptr_array_add(g_hash_table_lookup(definers, name), input);
    }
}

/* The stubs refer to the API weakly, and are the only source that is forced. */
static void link_input(const struct resolution *resolution, struct input *input)
{
    const struct symbols *symbols = input->symbols;
    input->linked = true;
    add_all(symbols->is_shared ? resolution->overridable : resolution->defined, symbols->strong);
    add_all(resolution->overridable, symbols->weak);
    add_all(resolution->overridable, symbols->optional);
    if (!symbols->is_shared)
        add_all(resolution->defined, symbols->weak);
    g_ptr_array_extend(resolution->wanted, symbols->required, NULL, NULL);
    if (input->unit && input->forced)
        g_ptr_array_extend(resolution->wanted, symbols->optional, NULL, NULL);
    if (input->unit && input->unit->target)
        g_ptr_array_add(resolution->targets, (void *)input->unit->target);
}

static bool belongs_to_library(const struct resolution *resolution, const struct input *input)
{
    const struct unit *unit = input->unit;
    return unit && !has(input->symbols->strong, g_intern_static_string("main")) &&
           (unit->origin == ORIGIN_NAMED || has(resolution->targets, unit->target));
}

/* Scores how surely an input's definition of a symbol is the one that is meant. */
static int rank(const struct resolution *resolution, const struct input *input, const char *name)
{
    enum { STRONG = 1, IN_LIBRARY = 2, NOT_SPARE = 4, SOURCE = 8 };
    if (!input->unit)
        return 0;
    return SOURCE + has(input->symbols->strong, name) * STRONG +
           belongs_to_library(resolution, input) * IN_LIBRARY +
           (input->unit->origin != ORIGIN_SPARE) * NOT_SPARE;
}

/* A project may build its library in several ways, each a target. The first one counts. */
static bool are_variants(const struct unit *a, const struct unit *b)
{
    return a->origin == ORIGIN_COMMAND && a->target && b->target && a->target != b->target;
}

/* Returns the input that is to define a symbol, or NULL. Sets `rival` to another source that has as
 * good a claim, or to NULL. */
static struct input *choose(const struct resolution *resolution, const char *name,
                            const struct input **rival)
{
    const GPtrArray *definers = g_hash_table_lookup(resolution->definers, name);
    struct input *best = NULL;
    *rival = NULL;
    if (!definers || g_hash_table_contains(resolution->defined, name))
        return NULL;
    FOR_EACH (struct input, input, definers) {
        if (!best || rank(resolution, input, name) > rank(resolution, best, name)) {
            best = input;
            *rival = NULL;
        } else if (input->unit && rank(resolution, input, name) == rank(resolution, best, name) &&
                   has(input->symbols->strong, name) && !are_variants(input->unit, best->unit)) {
            *rival = input;
        }
    }
    return best && !best->linked ? best : NULL;
}

/* A symbol with rival definitions waits, since another symbol may bring in one of them. */
static bool link_definers(const struct resolution *resolution)
{
    bool grew = false;
    for (unsigned i = 0; i < resolution->wanted->len; i++) {
        const struct input *rival;
        struct input *input = choose(resolution, list_at(resolution->wanted, i), &rival);
        if (input && !rival) {
            link_input(resolution, input);
            grew = true;
        }
    }
    return grew;
}

static bool acts_unasked(const struct resolution *resolution, const struct symbols *symbols)
{
    FOR_EACH (const char, name, symbols->strong)
        if (g_hash_table_contains(resolution->overridable, name))
            return true;
    return symbols->registers_itself;
}

static bool link_unreferenced(const struct resolution *resolution)
{
    bool grew = false;
    FOR_EACH (struct input, input, resolution->inputs) {
        if (input->symbols && !input->linked && belongs_to_library(resolution, input) &&
            acts_unasked(resolution, input->symbols)) {
            link_input(resolution, input);
            grew = true;
        }
    }
    return grew;
}

static bool check_rivals(const struct resolution *resolution, GError **error)
{
    FOR_EACH (const char, name, resolution->wanted) {
        const struct input *rival, *input = choose(resolution, name, &rival);
        if (input && rival)
            return refuse(
                error, "both %s and %s define %s. Name the sources of the library, and only those.",
                input->name, rival->name, name);
    }
    return true;
}

static GPtrArray *find_missing(const struct resolution *resolution)
{
    g_autoptr(GHashTable) missing = g_hash_table_new(NULL, NULL);
    void *libm = dlopen(LIBM_SO, RTLD_LAZY); /* a lookup in it goes on to libc */
    GPtrArray *names = g_ptr_array_new();
    FOR_EACH (char, name, resolution->wanted)
        if (!g_hash_table_contains(resolution->definers, name) && !dlsym(libm, name) &&
            g_hash_table_add(missing, name))
            g_ptr_array_add(names, name);
    dlclose(libm);
    return names;
}

GPtrArray *resolve_inputs(const GPtrArray *inputs, GError **error)
{
    g_autoptr(GHashTable) definers =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) defined = g_hash_table_new(NULL, NULL),
                          overridable = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) wanted = g_ptr_array_new(), targets = g_ptr_array_new();
    const struct resolution resolution = {inputs, definers, defined, overridable, wanted, targets};
    FOR_EACH (struct input, input, inputs) {
        input->linked = false;
        if (!input->symbols)
            continue;
        index_definitions(definers, input, input->symbols->strong);
        index_definitions(definers, input, input->symbols->weak);
        if (input->forced)
            link_input(&resolution, input);
    }
    while (link_definers(&resolution) || link_unreferenced(&resolution))
        continue;
    return check_rivals(&resolution, error) ? find_missing(&resolution) : NULL;
}
