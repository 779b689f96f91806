/* Random numbers. They are inputs, which do not depend on the schedule. Seeding changes nothing. */
#include "runner/os/random.h"

#include "runner/fiber/model.h"
#include "runner/os/inputs.h"

#include <stdlib.h>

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

long random_fill(void *buffer, size_t size)
{
    for (size_t i = 0; i < size; i++)
        ((uint8_t *)buffer)[i] = (uint8_t)inputs_draw();
    return (long)size;
}

static int model_getentropy(void *buffer, size_t size)
{
    random_fill(buffer, size);
    return 0;
}

static void model_seed(void)
{
}

const struct binding random_bindings[] = {
    BIND(rand, model_random),
    BIND(random, model_random),
    BIND(lrand48, model_random),
    BIND(mrand48, model_signed),
    BIND(drand48, model_real),
    BIND(arc4random, model_signed),
    BIND(arc4random_uniform, model_uniform),
    BIND(arc4random_buf, random_fill),
    BIND(getrandom, random_fill),
    BIND(getentropy, model_getentropy),
    BIND(srand, model_seed),
    BIND(srandom, model_seed),
    BIND(srand48, model_seed),
    {0},
};
