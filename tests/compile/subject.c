#include "tests/compile/subject.h"

#include <string.h>

void subject_begin(void)
{
    fixture_begin();
    fixture_copy("tests/subjects/build");
}

void subject_with_each_compiler(void (*test)(void))
{
    static const char *const compilers[] = {"gcc", "clang"};
    for (size_t i = 0; i < G_N_ELEMENTS(compilers); i++) {
        subject_begin();
        g_setenv("CC", compilers[i], true);
        test();
        g_unsetenv("CC");
    }
}

void subject_write_commands(const char *const *commands)
{
    g_autoptr(cJSON) json = cJSON_CreateArray();
    g_autofree char *here = g_get_current_dir();
    for (; *commands; commands++) {
        cJSON *entry = json_append_object(json);
        cJSON_AddStringToObject(entry, "directory", here);
        cJSON_AddStringToObject(entry, "command", *commands);
        cJSON_AddStringToObject(entry, "file", strrchr(*commands, ' ') + 1);
    }
    CU_ASSERT(json_write("compile_commands.json", json, NULL));
}
