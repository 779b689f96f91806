#include "tests/gen/store.h"

#include "model/test_parse.h"
#include "model/test_print.h"
#include "tests/suite.h"

#include <stdlib.h>
#include <string.h>

static const struct type object = {.kind = TYPE_OBJECT, .size = sizeof(void *)};
static const struct type integer = {.kind = TYPE_INT, .size = sizeof(int), .is_signed = true};

static struct param *add_param(struct api *api, struct type type)
{
    struct function *function = &api->functions[api->function_count - 1];
    struct param *param = &api->params[api->param_count++];
    *param = (struct param){.type = type, .slot = function->slots++, .length = NO_PARAM};
    function->params.count++;
    return param;
}

static struct function *add_function(struct api *api, const char *name, struct type result)
{
    struct function *function = &api->functions[api->function_count++];
    *function = (struct function){.result = result,
                                  .params = {api->param_count, 0},
                                  .product_param = NO_PARAM,
                                  .lock = NO_FUNCTION,
                                  .unlock = NO_FUNCTION};
    snprintf(function->name, sizeof function->name, "%s", name);
    if (result.kind != TYPE_OBJECT)
        add_param(api, object);
    return function;
}

void store_describe(struct api *api)
{
    api->classes[api->class_count++] = (struct object_class){.name = "store", .initial = 's'};
    add_function(api, "store_new", object)->role = ROLE_CONSTRUCTOR;
    api->functions[STORE_NEW].product = object;
    add_function(api, "store_put", integer);
    add_param(api, integer);
    add_param(api, integer);
    add_function(api, "store_get", integer);
    add_param(api, integer);
    add_function(api, "store_take", integer);
    add_function(api, "store_write", integer);
    add_param(api, (struct type){.kind = TYPE_BUFFER, .size = 1})->length = 2;
    add_param(api, integer)->meaning = MEANS_LENGTH;
    add_function(api, "store_free", (struct type){0})->role = ROLE_DESTRUCTOR;
    api->params[api->param_count - 1].consumes = true;
}

void store_parse(const struct api *api, const char *text, struct test *test)
{
    char error[MESSAGE_SIZE];
    bool parsed = (strchr(text, '{') ? test_parse : test_parse_sequence)(api, text, test, error);
    EXPECT(parsed, "%s: %s", text, error);
}

const char *store_text(const struct api *api, const struct test *test)
{
    static char *text;
    free(text);
    return text = test_text(api, test);
}
