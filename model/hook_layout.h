/* Where the hooks that are inlined into the subject find the runner's state: as offsets from the
 * register gs. compile/hooks.in.s uses them, and the runner checks them. */
#ifndef DUET_MODEL_HOOK_LAYOUT_H
#define DUET_MODEL_HOOK_LAYOUT_H

enum { CODE_STATES = 1 << 24, SITE_TABLE_SIZE = 1 << 20 };

/* Each row has a name, an offset, and the member of the runtime that lies there. */
#define HOOK_LAYOUT(ROW)                                                                           \
    ROW(next, 0, log.next)                                                                         \
    ROW(limit, 8, log.limit)                                                                       \
    ROW(thread, 32, log.thread)                                                                    \
    ROW(recording, 56, coverage.recording)                                                         \
    ROW(blocks_left, 64, coverage.blocks_left)                                                     \
    ROW(quiet, 72, coverage.quiet)                                                                 \
    ROW(heap_base, 80, heap_bounds.base)                                                           \
    ROW(heap_span, 88, heap_bounds.span)                                                           \
    ROW(heap_granules, 96, heap_bounds.granules)                                                   \
    ROW(heap_shadow, 104, heap_bounds.shadow)                                                      \
    ROW(code_states, 112, code_states)                                                             \
    ROW(sites, 112 + CODE_STATES, sites.slots)

#endif
