/* Circles are passed as shapes. Pens and inks are both `void *`, and a mix-up would show. */
#include <assert.h>
#include <stdlib.h>

#define SHAPE_FIELDS int kind, x, y;

struct shape {
    SHAPE_FIELDS
};

struct circle {
    SHAPE_FIELDS
    int radius;
};

static inline void circle_init(struct circle *circle) { *circle = (struct circle){.kind = 7}; }
static inline int shape_move(struct shape *shape) { return shape->kind == 7 ? ++shape->x : 0; }
static inline int shape_kind(struct shape *shape) { return shape->kind; }

static inline void *pen_new(void) { return calloc(1, 1); }
static inline void pen_destroy(void *pen) { free(pen); }
static inline int pen_width(void *pen) { return *(char *)pen; }
static inline void *ink_new(void) { return calloc(1, 64); }
static inline void ink_destroy(void *ink) { free(ink); }
static inline int ink_shade(void *ink) { return ((char *)ink)[63]; }
