/* One thing that a thread did to memory or to another thread. */
#ifndef DUET_MODEL_EVENT_H
#define DUET_MODEL_EVENT_H

#include <stdbool.h>
#include <stdint.h>

enum event_kind {
    EVENT_READ,
    EVENT_WRITE,
    EVENT_FREE,
    EVENT_LOAD, /* from here on, events synchronise and do not race with each other */
    EVENT_STORE,
    EVENT_UPDATE,
    EVENT_LOCK,
    EVENT_UNLOCK,
    EVENT_READ_LOCK,
    EVENT_READ_UNLOCK,
    EVENT_TRY_FAILED,
    EVENT_WAIT,   /* joins a queue of waiters */
    EVENT_SIGNAL, /* looks for waiters */
    EVENT_POST,   /* lets a blocked EVENT_TAKE go on */
    EVENT_TAKE,
    EVENT_FENCE,
    EVENT_YIELD,
};

enum event_flag {
    EVENT_ACQUIRES = 1,
    EVENT_RELEASES = 2,
    EVENT_TRIED = 4,          /* a lock or take that would have failed rather than block */
    EVENT_AFTER_READERS = 16, /* a write lock */
    EVENT_POINT = 8,          /* a plain access or an unlock that was a scheduling point */
    EVENT_SEQ_CST = 32,
    EVENT_MACHINE = 64, /* a volatile access or one of machine code, which follows x86-TSO */
    EVENT_LOCKED = 128, /* a load that x86 does by a locked instruction */
};

enum {
    EVENT_RECURSIVE = EVENT_LOCKED, /* a lock that its holder may take again, with no event */
    EVENT_MOMENTARY =
        EVENT_LOCKED, /* a read lock that is never held: a pthread_once that is done */
    EVENT_ACQ_REL = EVENT_ACQUIRES | EVENT_RELEASES,
    EVENT_FULL_FENCE = EVENT_ACQ_REL | EVENT_SEQ_CST,
};

enum { UNINITIALISED_BYTE = 0xbe }; /* fills a block from malloc, and a frame of a program */

/* This bit is set in the address of an event on something that is not memory. */
#define TRACE_ABSTRACT ((uintptr_t)1 << 62)

struct event {
    uintptr_t address;
    uint64_t value; /* at the address before the event, for sizes up to 8 */
    uintptr_t pc;
    uint32_t size;
    uint8_t kind; /* enum event_kind */
    uint8_t flags;
    uint16_t thread;
};

static inline bool event_writes(enum event_kind kind)
{
    return !((1U << kind) & (1U << EVENT_READ | 1U << EVENT_LOAD | 1U << EVENT_READ_LOCK |
                             1U << EVENT_READ_UNLOCK));
}

/* Returns the flags of the memory orders that an atomic operation or a fence can have. */
static inline unsigned event_orders(enum event_kind kind)
{
    return kind == EVENT_LOAD    ? EVENT_SEQ_CST | EVENT_ACQUIRES
           : kind == EVENT_STORE ? EVENT_SEQ_CST | EVENT_RELEASES
                                 : EVENT_FULL_FENCE;
}

static inline bool event_is_plain(enum event_kind kind)
{
    return kind < EVENT_LOAD;
}

static inline bool events_overlap(const struct event *a, const struct event *b)
{
    return a->address < b->address + b->size && b->address < a->address + a->size && a->size &&
           b->size;
}

/* A bit for each word that the event touches, modulo 64: disjoint filters rule out an overlap. */
static inline uint64_t event_filter(const struct event *event)
{
    uint64_t first = event->address / 8, words = (event->address + event->size + 7) / 8 - first;
    uint64_t run = words >= 64 ? UINT64_MAX : ((uint64_t)1 << words) - 1;
    return event->size ? run << (first % 64) | run >> (-first % 64) : 0;
}

static inline bool events_conflict(const struct event *a, const struct event *b)
{
    return events_overlap(a, b) && (event_writes(a->kind) || event_writes(b->kind));
}

/* Whether the two are a data race, if nothing orders them. Freeing a lock conflicts with its use,
 * and so does initialising it; copying one does not. */
static inline bool events_race(const struct event *a, const struct event *b)
{
    if (!events_conflict(a, b) || (!event_is_plain(a->kind) && !event_is_plain(b->kind)))
        return false;
    return !(a->kind == EVENT_READ && b->kind >= EVENT_LOCK) &&
           !(b->kind == EVENT_READ && a->kind >= EVENT_LOCK);
}

#endif
