#include "fix/sequences.h"

#include "model/test_parse.h"
#include "model/test_print.h"

char *sequences_flatten(const struct api *api, struct test *test)
{
    test->prefix = MIN(test->prefix + test->concurrent, MAX_PREFIX);
    test->concurrent = test->observers = 0;
    for (uint32_t i = 0; i < test->prefix; i++)
        test->calls[i].thread = 0;
    return test_text(api, test);
}

/* The calls of other threads are left out, since one of them may block. */
static char *ending_with_null(const struct api *api, const struct test *whole, uint32_t last,
                              uint32_t slot)
{
    g_autofree struct test *test = g_new(struct test, 1);
    test_copy(test, whole);
    test->calls[last].arguments[slot] = (struct argument){FORM_LITERAL, 0};
    test->prefix = last + 1;
    test->concurrent = test->observers = 0;
    for (uint32_t i = 0; i <= last; i++)
        test->calls[i].thread = 0;
    for (uint32_t i = last; i-- > whole->prefix;)
        if (whole->calls[i].thread != whole->calls[last].thread)
            test_remove(api, test, i);
    return sequences_flatten(api, test);
}

void sequences_add_with_null(const struct api *api, const char *text, GPtrArray *sequences)
{
    g_autofree struct test *test = g_new(struct test, 1);
    g_autoptr(GHashTable) done = g_hash_table_new(NULL, NULL);
    char problem[MESSAGE_SIZE];
    if (!test_parse(api, text, test, problem))
        return;
    for (uint32_t i = test_length(test); i-- > 0;) {
        struct range range = api->functions[test->calls[i].function].params;
        const struct param *params = api_params(api, range);
        for (const struct param *param = params; param < params + range.count; param++)
            if (param->type.kind == TYPE_OBJECT && param->passing == PASS_VALUE &&
                !param->nonnull && !api->classes[param->type.index].is_integer &&
                g_hash_table_add(done, (void *)param))
                g_ptr_array_add(sequences, ending_with_null(api, test, i, param->slot));
    }
}
