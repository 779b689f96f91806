/* A bounded stack with flat combining: whoever has the lock carries out everyone's requests.
 * Every function but fc_destroy is atomic. */
#ifndef FCSTACK_H
#define FCSTACK_H

#include <stdbool.h>

typedef struct fc_stack fc_stack;

fc_stack *fc_create(void);
void fc_destroy(fc_stack *stack);
bool fc_push(fc_stack *stack, long value);
/* *value is unspecified when the stack is empty. */
bool fc_pop(fc_stack *stack, long *value);
int fc_depth(fc_stack *stack);

#endif
