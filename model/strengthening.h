/* Stronger memory orders and new fences, at places in the subject's code. */
#ifndef DUET_MODEL_STRENGTHENING_H
#define DUET_MODEL_STRENGTHENING_H

#include "model/schedule.h"

enum { MAX_ORDER_CHANGES = 48 };

struct order_change {
    code_address code; /* of an atomic operation or a fence */
    uint32_t event;    /* one that it makes in the failure's trace */
    uint8_t flags;     /* enum event_flag: the order to add */
    bool adds_fence;   /* the order is that of a new fence before it, and not its own */
};

struct strengthening {
    uint32_t count;
    struct order_change changes[MAX_ORDER_CHANGES];
};

#endif
