/* Removes the hooks of stack slots whose address goes nowhere else, so that no other thread can
 * reach them. Without optimisation gcc instruments every variable whose address is taken, such as
 * the temporary of each macro in <stdatomic.h>. */
#ifndef DUET_COMPILE_PRIVATE_SLOTS_H
#define DUET_COMPILE_PRIVATE_SLOTS_H

/* Changes the assembly's lines in place. The array ends with NULL. */
void private_slots_unhook(char **lines);

#endif
