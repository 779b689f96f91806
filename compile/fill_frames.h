/* Makes each function of a program fill its stack frame as malloc fills a block, so that a read of
 * a variable that nothing has written can be seen. The compilers' own -ftrivial-auto-var-init would
 * not do: the hooks log its stores as any other. */
#ifndef DUET_COMPILE_FILL_FRAMES_H
#define DUET_COMPILE_FILL_FRAMES_H

#include "base/support.h"

/* Returns the new text, which the caller frees. The functions must have frame pointers. */
char *fill_frames(const char *assembly);

#endif
