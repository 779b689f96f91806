/* Writes a test, or a part of one, in its text form. */
#ifndef DUET_MODEL_TEST_PRINT_H
#define DUET_MODEL_TEST_PRINT_H

#include "model/test.h"

#include <stdio.h>

void test_print(FILE *out, const struct api *api, const struct test *test);

/* Returns what test_print writes. The caller frees it. */
char *test_text(const struct api *api, const struct test *test);

/* Write the call number `index`, or the name of the variable that it sets. */
void test_print_call(FILE *out, const struct api *api, const struct test *test, uint32_t index);
void test_print_variable(FILE *out, const struct api *api, const struct test *test, uint32_t index);

/* Writes the value of an argument of the form FORM_LITERAL. */
void test_print_literal(FILE *out, const struct api *api, const struct type *type, uint64_t value);

/* Writes bytes as a C string literal. */
void test_print_string(FILE *out, const char *bytes, size_t length);

#endif
