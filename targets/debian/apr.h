/* The pool that APR's queue needs. */
#include <apr_general.h>
#include <apr_pools.h>

static inline void start_apr(void) { apr_initialize(); }

static inline apr_pool_t *make_pool(void)
{
    apr_pool_t *pool;
    return apr_pool_create(&pool, NULL) == APR_SUCCESS ? pool : NULL;
}
