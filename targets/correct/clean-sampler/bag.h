/* A set of small numbers that can be sampled. A bag may be shared; an iterator belongs to one
 * thread, and walks the members that the bag had when it was made. */
#ifndef BAG_H
#define BAG_H

#include <stdbool.h>

typedef struct bag bag;
typedef struct bag_iter bag_iter;

struct bag_summary {
    char empty;
    long sum;
    short count;
};

bag *bag_new(void);
void bag_free(bag *b);
bool bag_add(bag *b, unsigned char member);
bool bag_remove(bag *b, unsigned char member);
/* A member at random, or -1. */
int bag_sample(bag *b);
struct bag_summary bag_summarise(bag *b);

bag_iter *bag_iter_new(bag *b);
int bag_iter_next(bag_iter *it);
void bag_iter_free(bag_iter *it);

#endif
