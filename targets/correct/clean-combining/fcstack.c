#include "fcstack.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>

enum action { PUSH, POP, DEPTH };

struct request {
    struct request *next;
    enum action action;
    long value;
    bool succeeded;
    atomic_bool done;
};

struct fc_stack {
    pthread_mutex_t combiner;
    _Atomic(struct request *) requests;
    unsigned long passes; /* differs from run to run, and no function shows it */
    int depth;
    long items[4];
};

fc_stack *fc_create(void)
{
    fc_stack *stack = calloc(1, sizeof *stack);
    if (stack)
        pthread_mutex_init(&stack->combiner, NULL);
    return stack;
}

void fc_destroy(fc_stack *stack)
{
    pthread_mutex_destroy(&stack->combiner);
    free(stack);
}

static void combine(fc_stack *stack)
{
    stack->passes++;
    for (struct request *r = atomic_exchange(&stack->requests, NULL), *next; r; r = next) {
        next = r->next;
        r->succeeded = r->action == PUSH ? stack->depth < 4 : stack->depth > 0;
        if (r->action == DEPTH)
            r->value = stack->depth;
        else if (r->succeeded && r->action == PUSH)
            stack->items[stack->depth++] = r->value;
        else if (r->succeeded)
            r->value = stack->items[--stack->depth];
        atomic_store_explicit(&r->done, true, memory_order_release);
    }
}

static bool submit(fc_stack *stack, enum action action, long *value)
{
    struct request request = {atomic_load(&stack->requests), action, *value};
    while (!atomic_compare_exchange_weak(&stack->requests, &request.next, &request))
        continue;
    while (!atomic_load_explicit(&request.done, memory_order_acquire)) {
        if (pthread_mutex_trylock(&stack->combiner) != 0) {
            sched_yield();
            continue;
        }
        combine(stack);
        pthread_mutex_unlock(&stack->combiner);
    }
    *value = request.value;
    return request.succeeded;
}

bool fc_push(fc_stack *stack, long value)
{
    return submit(stack, PUSH, &value);
}

bool fc_pop(fc_stack *stack, long *value)
{
    *value = 0;
    return submit(stack, POP, value);
}

int fc_depth(fc_stack *stack)
{
    long depth = 0;
    submit(stack, DEPTH, &depth);
    return (int)depth;
}
