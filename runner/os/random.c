/* Random numbers. They are inputs, which do not depend on the schedule. Seeding changes nothing.
 * Sources: getrandom(2), getentropy(3). */
#include "runner/memory/hooks.h"
#include "runner/os/inputs.h"
#include "runner/os/kernel.h"

#include <stdlib.h>

enum { MAX_ENTROPY = 256 };

static long model_random(void)
{
    return (long)(inputs_draw() & RAND_MAX);
}

static long model_signed(void)
{
    return (int32_t)inputs_draw();
}

static double model_real(void)
{
    return (double)(inputs_draw() >> 11) * 0x1p-53;
}

static uint32_t model_uniform(uint32_t bound)
{
    return bound ? (uint32_t)(inputs_draw() % bound) : 0;
}

static long fill(void *buffer, size_t size, uintptr_t pc)
{
    hooks_access(EVENT_WRITE, buffer, size, pc);
    for (size_t i = 0; i < size; i++)
        ((uint8_t *)buffer)[i] = (uint8_t)inputs_draw();
    return (long)size;
}

static long model_fill(void *buffer, size_t size)
{
    return fill(buffer, size, CALLER_PC);
}

static long model_getrandom(void *buffer, size_t size)
{
    return fill(buffer, size, kernel_caller());
}

static int model_getentropy(void *buffer, size_t size)
{
    if (size > MAX_ENTROPY)
        return fail_with(EIO);
    fill(buffer, size, CALLER_PC);
    return 0;
}

static void model_seed(void)
{
}

const struct system_binding random_calls[] = {LOCAL_CALL(getrandom, model_getrandom), {0}};

const struct binding random_bindings[] = {
    BIND(rand, model_random),
    BIND(random, model_random),
    BIND(lrand48, model_random),
    BIND(mrand48, model_signed),
    BIND(drand48, model_real),
    BIND(arc4random, model_signed),
    BIND(arc4random_uniform, model_uniform),
    BIND(arc4random_buf, model_fill),
    BIND(getrandom, model_fill),
    BIND(getentropy, model_getentropy),
    BIND(srand, model_seed),
    BIND(srandom, model_seed),
    BIND(srand48, model_seed),
    {0},
};
