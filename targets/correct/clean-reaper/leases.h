/* Leases that run out. A background thread sweeps away the old ones now and then. Every function
 * but leases_close is thread-safe. */
#ifndef LEASES_H
#define LEASES_H

#include <stdbool.h>

typedef struct leases leases;

leases *leases_open(void);
void leases_close(leases *table);
/* False when somebody holds the resource, or it is not from 0 to 3. */
bool leases_grant(leases *table, int resource, unsigned char seconds);
bool leases_revoke(leases *table, int resource);
/* The seconds that the lease has left, or 0. */
long leases_remaining(leases *table, int resource);
/* The entries that have not been swept yet. */
int leases_stored(leases *table);

#endif
