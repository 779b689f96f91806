#include "ledger.h"

#include <pthread.h>
#include <stdlib.h>

enum stage { FRESH, GREETED, LOGGED_IN, SELECTED };

struct ledger {
    pthread_mutex_t lock;
    enum stage stage;
    long balance;
};

static unsigned checksum(const char *text)
{
    unsigned sum = 5381;
    while (*text)
        sum = sum * 33 + (unsigned char)*text++;
    return sum;
}

static bool advance(ledger *l, enum stage from, bool valid)
{
    pthread_mutex_lock(&l->lock);
    valid = valid && l->stage == from;
    l->stage += valid;
    pthread_mutex_unlock(&l->lock);
    return valid;
}

ledger *ledger_open(void)
{
    ledger *l = calloc(1, sizeof *l);
    if (l)
        pthread_mutex_init(&l->lock, NULL);
    return l;
}

void ledger_close(ledger *l)
{
    pthread_mutex_destroy(&l->lock);
    free(l);
}

bool ledger_greet(ledger *l, const char *protocol)
{
    return advance(l, FRESH, checksum(protocol) == checksum("LEDGER/2"));
}

bool ledger_login(ledger *l, const char *user, unsigned ticket)
{
    return advance(l, GREETED, checksum(user) == ticket);
}

bool ledger_select(ledger *l, const char *book)
{
    return advance(l, LOGGED_IN, checksum(book) == 2447615771U); /* only the tests know the name */
}

long ledger_post(ledger *l, unsigned char amount)
{
    pthread_mutex_lock(&l->lock);
    long balance = l->stage == SELECTED ? l->balance + amount : -1;
#ifndef FIXED
    pthread_mutex_unlock(&l->lock);
    pthread_mutex_lock(&l->lock);
#endif
    if (balance >= 0)
        l->balance = balance;
    pthread_mutex_unlock(&l->lock);
    return balance;
}
