#include "compile/unit.h"

struct unit *unit_new(const char *source, enum origin origin)
{
    struct unit *unit = g_new(struct unit, 1);
    *unit = (struct unit){.source = g_intern_string(source),
                          .language = language_of(source),
                          .origin = origin,
                          .flags = list_new()};
    return unit;
}

void unit_free(void *unit)
{
    g_ptr_array_unref(((struct unit *)unit)->flags);
    g_free(unit);
}
