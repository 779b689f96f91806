#include "api/language.h"

#include <glib.h>
#include <string.h>

enum language language_of(const char *path)
{
    static const char *const cxx[] = {".cc", ".cpp", ".cxx", ".c++", ".cp", ".C", ".CPP", NULL};
    static const char *const assembly[] = {".s", ".S", ".sx", NULL};
    const char *suffix = strrchr(path, '.');
    if (!suffix)
        return LANGUAGE_NONE;
    if (g_strv_contains(cxx, suffix))
        return LANGUAGE_CXX;
    if (g_strv_contains(assembly, suffix))
        return LANGUAGE_ASSEMBLY;
    return strcmp(suffix, ".c") == 0 ? LANGUAGE_C : LANGUAGE_NONE;
}
