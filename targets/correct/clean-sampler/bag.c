#include "bag.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { CAPACITY = 6 };

struct members {
    int count;
    unsigned char values[CAPACITY];
};

struct bag {
    pthread_rwlock_t lock;
    unsigned version;
    struct members members;
};

struct bag_iter {
    struct members members;
    int at;
};

bag *bag_new(void)
{
    bag *b = calloc(1, sizeof *b);
    if (b)
        pthread_rwlock_init(&b->lock, NULL);
    return b;
}

void bag_free(bag *b)
{
    pthread_rwlock_destroy(&b->lock);
    free(b);
}

static unsigned copy_out(bag *b, struct members *members)
{
    pthread_rwlock_rdlock(&b->lock);
    *members = b->members;
    unsigned version = b->version;
    pthread_rwlock_unlock(&b->lock);
    return version;
}

static bool commit(bag *b, unsigned version, const struct members *members)
{
    pthread_rwlock_wrlock(&b->lock);
    bool current = b->version == version;
    if (current) {
        b->members = *members;
        b->version++;
    }
    pthread_rwlock_unlock(&b->lock);
    return current;
}

/* A new member goes to a random place, and a retry draws again. */
bool bag_add(bag *b, unsigned char member)
{
    struct members m;
    unsigned version;
    do {
        version = copy_out(b, &m);
        if (m.count == CAPACITY || memchr(m.values, member, m.count))
            return false;
        int at = rand() % (m.count + 1);
        m.values[m.count++] = m.values[at];
        m.values[at] = member;
    } while (!commit(b, version, &m));
    return true;
}

bool bag_remove(bag *b, unsigned char member)
{
    struct members m;
    unsigned version;
    do {
        version = copy_out(b, &m);
        unsigned char *found = memchr(m.values, member, m.count);
        if (!found)
            return false;
        *found = m.values[--m.count];
    } while (!commit(b, version, &m));
    return true;
}

int bag_sample(bag *b)
{
    struct members m;
    copy_out(b, &m);
    return m.count ? m.values[rand() % m.count] : -1;
}

struct bag_summary bag_summarise(bag *b)
{
    struct members m;
    struct bag_summary summary;
    memset(&summary, (int)copy_out(b, &m), sizeof summary);
    summary.empty = !m.count;
    summary.count = (short)m.count;
    for (summary.sum = 0; m.count--;)
        summary.sum += m.values[m.count];
    return summary;
}

bag_iter *bag_iter_new(bag *b)
{
    bag_iter *it = calloc(1, sizeof *it);
    if (it)
        copy_out(b, &it->members);
    return it;
}

int bag_iter_next(bag_iter *it)
{
    return it->at < it->members.count ? it->members.values[it->at++] : -1;
}

void bag_iter_free(bag_iter *it)
{
    free(it);
}
