/* Unwinding through the copies of prebuilt code. */
#ifndef DUET_RUNNER_LOADER_EXCEPTIONS_H
#define DUET_RUNNER_LOADER_EXCEPTIONS_H

#include <unwind.h>

/* Does _Unwind_ForcedUnwind. `stop` must not return at the end of the stack. */
_Noreturn void exceptions_force_unwind(struct _Unwind_Exception *exception, _Unwind_Stop_Fn stop);

#endif
