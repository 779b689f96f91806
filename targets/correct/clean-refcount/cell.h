/* A cell that holds the current version of a value. Versions are immutable and counted: whoever
 * gives up the last reference runs the destructor. All functions are thread-safe for a caller that
 * has a reference of its own; cell_delete must be the last call on its cell. */
#ifndef CELL_H
#define CELL_H

typedef struct cell cell;
typedef struct version version;

cell *cell_new(void (*destructor)(void *payload));
void cell_delete(cell *c);
/* The new version's number, or -1 when out of memory. */
int cell_publish(cell *c, void *payload);
/* A new reference, or NULL when nothing is published. */
version *cell_current(cell *c);

void version_retain(version *v);
void version_release(version *v);
void *version_payload(const version *v);
int version_number(const version *v);

#endif
