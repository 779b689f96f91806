/* The API of a small key-value store, made by hand for the tests of gen/ and search/. */
#ifndef DUET_TESTS_GEN_STORE_H
#define DUET_TESTS_GEN_STORE_H

#include "model/test.h"

enum store_function {
    STORE_NEW,   /* struct store *store_new(void) */
    STORE_PUT,   /* int store_put(struct store *, int key, int value) */
    STORE_GET,   /* int store_get(struct store *, int key) */
    STORE_TAKE,  /* int store_take(struct store *): removes some entry */
    STORE_WRITE, /* int store_write(struct store *, const char *bytes, int length) */
    STORE_FREE,  /* void store_free(struct store *) */
    STORE_FUNCTIONS
};

/* Fills in a zeroed API. */
void store_describe(struct api *api);

/* Parses a test, or a sequence with no threads, and fails the current unit test if it cannot. */
void store_parse(const struct api *api, const char *text, struct test *test);

/* Returns the text of a test, which is valid until the next call. */
const char *store_text(const struct api *api, const struct test *test);

#endif
