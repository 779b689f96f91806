/* A ledger that takes entries once a client has logged in and opened a book. Every function but
 * ledger_close may be called from any thread. */
#ifndef LEDGER_H
#define LEDGER_H

#include <stdbool.h>

typedef struct ledger ledger;

ledger *ledger_open(void);
void ledger_close(ledger *l);

bool ledger_greet(ledger *l, const char *protocol);
/* The ticket is the checksum of the user's name. */
bool ledger_login(ledger *l, const char *user, unsigned ticket);
/* The name has the form books/YEAR.ledger. */
bool ledger_select(ledger *l, const char *book);

/* Returns the new balance, or -1 when no book is selected. */
long ledger_post(ledger *l, unsigned char amount);

#endif
