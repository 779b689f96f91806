/* A test: a prefix, concurrent calls, and observer calls. */
#ifndef DUET_MODEL_TEST_H
#define DUET_MODEL_TEST_H

#include "model/api.h"

#include <stddef.h>

enum {
    MAX_TEST_THREADS = 3,
    MAX_THREAD_CALLS = 3,
    MAX_CONCURRENT = MAX_TEST_THREADS * MAX_THREAD_CALLS,
    MAX_PREFIX = 600,
    MAX_OBSERVERS = 96,
    MAX_CALLS = MAX_PREFIX + MAX_CONCURRENT + MAX_OBSERVERS,
    MAX_TOKENS = 1024,
    MAX_BUFFER_LENGTH = 4096,
    OUT_BUFFER_LENGTH = 64,
    MAX_ELEMENT = 16,
    SPARE_BYTES = 256,
    TEST_TEXT_SIZE = 1 << 16,
};

/* The tests of an API that is a program: from its start, and from duet_start_exploring. */
#define PROGRAM_TEST "{ main() }"
#define RESUMED_PROGRAM_TEST "main(); " PROGRAM_TEST

/* A literal is a number, the bits of a double, or the number of a string, a token or a callback.
 * For every kind of pointer, the literal 0 is NULL. */
enum form { FORM_LITERAL, FORM_VARIABLE, FORM_EXPRESSION };

struct argument {
    enum form form;
    uint64_t value; /* for a variable, the index of the call that made it */
};

struct call {
    uint32_t function;
    uint32_t thread; /* from 1; 0 in the prefix and for observers */
    struct argument arguments[MAX_SLOTS];
};

/* The concurrent calls stand thread by thread. */
struct test {
    uint32_t prefix, concurrent, observers;
    struct call calls[MAX_CALLS];
};

static inline uint32_t test_length(const struct test *test)
{
    return test->prefix + test->concurrent + test->observers;
}

static inline const struct call *test_concurrent(const struct test *test)
{
    return &test->calls[test->prefix];
}

/* How many bytes a buffer gets. Its length may count elements whose size only the object knows. */
static inline size_t buffer_capacity(const struct type *type, uint64_t length)
{
    return (length < MAX_BUFFER_LENGTH ? length : MAX_BUFFER_LENGTH) *
               (type->size > 1 ? type->size : MAX_ELEMENT) +
           SPARE_BYTES;
}

/* How many elements a call is told that its out buffer has. */
static inline uint64_t call_out_length(const struct call *call, const struct param *params,
                                       uint32_t at)
{
    int length = params[at].length;
    return length != NO_PARAM && param_is_input(&params[length])
               ? call->arguments[params[length].slot].value
               : OUT_BUFFER_LENGTH;
}

/* How many elements the call passes in an array. They end before the first later one whose slot
 * holds the literal 0, so that of a struct holds 1. */
static inline uint32_t call_elements(const struct call *call, const struct param *param)
{
    uint32_t count = 1;
    while (count <= param->more_elements &&
           (call->arguments[param_element_slot(param, count)].form != FORM_LITERAL ||
            call->arguments[param_element_slot(param, count)].value))
        count++;
    return count;
}

/* Copies only the calls that are in use. */
void test_copy(struct test *to, const struct test *from);

/* Hashes a call's function, thread and arguments. */
uint64_t call_hash(const struct api *api, const struct call *call);

/* Hashes the prefix and the concurrent calls. */
uint64_t test_hash(const struct api *api, const struct test *test);

/* Whether the call takes the variable that the test's call number `variable` made. */
bool call_uses(const struct api *api, const struct call *call, uint32_t variable);

/* A string with no name may be a path if its function has been seen to look paths up. */
static inline bool param_may_be_path(const struct param *param, bool names_files)
{
    return param->is_path || (names_files && param->type.kind == TYPE_STRING && !*param->name);
}

/* Whether the call is passed this argument as what may be a path. */
bool call_takes_path(const struct api *api, const struct call *call, bool names_files,
                     struct argument path);

/* Removes a call, and every call that needs what it made. */
void test_remove(const struct api *api, struct test *test, uint32_t index);

#endif
