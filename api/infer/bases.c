#include "api/infer/bases.h"

#include "api/infer/objects.h"

enum { MIN_COMMON_FIELDS = 3 };

struct layout {
    GString *fields; /* the type and the name of each */
    unsigned count;
    CXType parent; /* the type of the first field, if its name says that it is the base */
};

static enum CXVisitorResult add_field(CXCursor field, CXClientData data)
{
    struct layout *layout = data;
    CXType type = clang_getCanonicalType(clang_getCursorType(field));
    g_autofree char *name = take_string(clang_getCursorSpelling(field));
    /* A macro that expands in both structs gives each a union and a callback type of its own. */
    g_string_append_printf(layout->fields, "%d %lld %s;", type.kind, clang_Type_getSizeOf(type),
                           name);
    if (!layout->count++ && words_have(name, "base parent super header common"))
        layout->parent = type;
    return CXVisit_Continue;
}

static CXType record_of(const struct reader *reader, uint32_t class)
{
    const struct usage *usage = objects_usage(reader, class);
    return usage && reader->api->classes[class].size ? type_pointee(usage->type) : (CXType){0};
}

static bool extends(const struct layout *layout, const struct layout *base, CXType base_record)
{
    return clang_equalCursors(clang_getTypeDeclaration(layout->parent),
                              clang_getTypeDeclaration(base_record)) ||
           (base->count >= MIN_COMMON_FIELDS && layout->count > base->count &&
            g_str_has_prefix(layout->fields->str, base->fields->str));
}

void bases_assign(struct reader *reader)
{
    struct api *api = reader->api;
    g_autofree struct layout *layouts = g_new0(struct layout, api->class_count + 1);
    for (uint32_t i = 0; i < api->class_count; i++) {
        layouts[i].fields = g_string_new(NULL);
        if (record_of(reader, i).kind == CXType_Record)
            clang_Type_visitFields(record_of(reader, i), add_field, &layouts[i]);
    }
    g_autofree bool *abstract = g_new(bool, api->class_count + 1);
    for (uint32_t i = 0; i < api->class_count; i++)
        abstract[i] = layouts[i].count && !reader_constructs(reader, i);
    for (uint32_t base = 0; base < api->class_count; base++) {
        for (uint32_t i = 0; abstract[base] && i < api->class_count; i++) {
            struct object_class *class = &api->classes[i];
            if (extends(&layouts[i], &layouts[base], record_of(reader, base)) &&
                (!class->has_base || api->classes[class->base].size < api->classes[base].size)) {
                class->has_base = true;
                class->base = base;
            }
        }
    }
    for (uint32_t i = 0; i < api->class_count; i++)
        g_string_free(layouts[i].fields, true);
}
