/* Who owns an object, by what runs have shown. A container that has stored an object's address has
 * adopted it, and what a call returns without changing anything is only lent. The caller may not
 * end such an object or give it away. Objects with a reference count are exempt. No
 * object is put into itself, or into what it holds. */
#ifndef DUET_GEN_OWNERSHIP_H
#define DUET_GEN_OWNERSHIP_H

#include "gen/generator.h"

/* Whether the call ends or gives away only what its caller owns, after the test's first `length`
 * calls. Of the concurrent ones, only those on the call's thread count. */
bool ownership_allows(const struct generator *gen, const struct test *test, uint32_t length,
                      const struct call *call);

/* Whether both calls would adopt the same object. */
bool ownership_contested(const struct generator *gen, const struct call *a, const struct call *b);

/* Whether the first `length` calls have turned the locking of the variable's object on, if it needs
 * that. Only the call that does so may take one that is not ready. */
bool ownership_is_ready(const struct api *api, const struct test *test, uint32_t length,
                        uint32_t variable);

/* Whether the variable is an iterator whose container one of the first `length` calls destroys. A
 * pool may keep its memory alive. */
bool ownership_has_lost_container(const struct generator *gen, const struct test *test,
                                  uint32_t length, uint32_t variable);

#endif
