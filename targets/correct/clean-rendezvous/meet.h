/* A meeting point at which two threads swap values. Only meet_dispose is not thread-safe. */
#ifndef MEET_H
#define MEET_H

#include <stdbool.h>

typedef struct meet *meet_ref;

meet_ref meet_create(void);
void meet_dispose(meet_ref m);
/* Waits for a partner. False if meet_dismiss comes first. */
bool meet_swap(meet_ref m, int offer, int *received);
/* Swaps only with a partner who is already waiting. */
bool meet_swap_now(meet_ref m, int offer, int *received);
/* Sends away the thread that is waiting, and returns whether there was one. */
bool meet_dismiss(meet_ref m);
int meet_waiting(meet_ref m);

#endif
