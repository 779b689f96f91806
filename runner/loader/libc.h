/* What duet knows of the functions of libc that it does not model. */
#ifndef DUET_RUNNER_LOADER_LIBC_H
#define DUET_RUNNER_LOADER_LIBC_H

enum libc_class {
    LIBC_HARMLESS,    /* changes nothing that a snapshot misses and a test could see */
    LIBC_QUERY,       /* only looks at what effects change */
    LIBC_EFFECT,      /* see os/effects.h */
    LIBC_UNSUPPORTED, /* would wait for, or act on, real threads */
    LIBC_REFUSED,     /* would start or signal a process */
};

/* Returns the class of a function. One that no list names has effects. */
enum libc_class libc_classify(const char *name);

#endif
