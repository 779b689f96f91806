#include "compile/input.h"

struct input *input_new(const char *name, const char *path)
{
    struct input *input = g_new(struct input, 1);
    *input = (struct input){.name = g_intern_string(name), .path = g_intern_string(path)};
    return input;
}

void input_free(void *data)
{
    struct input *input = data;
    g_clear_pointer(&input->image, g_bytes_unref);
    g_clear_pointer(&input->symbols, symbols_free);
    g_clear_error(&input->error);
    g_free(input);
}

bool input_load(struct input *input, GBytes *image, GError **error)
{
    g_autoptr(GMappedFile) file = image ? NULL : g_mapped_file_new(input->path, false, error);
    if (!image && !file)
        return false;
    input->image = image ? g_bytes_ref(image) : g_mapped_file_get_bytes(file);
    input->symbols = symbols_read(input->image, input->name, error);
    return input->symbols;
}

bool input_is_plain_object(const struct input *input)
{
    return input->unit ? input->unit->language == LANGUAGE_ASSEMBLY : !input->symbols->is_shared;
}
