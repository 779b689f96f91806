/* Publish and subscribe. Handlers run on the publisher's thread, in the order they subscribed.
 * Everything is thread-safe, but a bus must outlive its subscriptions. */
#ifndef BUS_H
#define BUS_H

typedef struct bus bus_t;
typedef struct subscription subscription_t;
typedef void (*bus_handler)(int event, void *user);

enum { BUS_BUSY = -1 };

bus_t *bus_create(void);
void bus_destroy(bus_t *bus);
subscription_t *bus_subscribe(bus_t *bus, bus_handler handler, void *user);
void bus_unsubscribe(subscription_t *subscription);

/* These return how many handlers ran. The last two give up with BUS_BUSY under contention. */
int bus_publish(bus_t *bus, int event);
int bus_try_publish(bus_t *bus, int event);
int bus_publish_within(bus_t *bus, int event, unsigned char seconds);

/* The same string for the life of the bus, or NULL when out of memory. */
const char *bus_label(bus_t *bus);

#endif
