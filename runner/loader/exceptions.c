/* C++ exceptions. libgcc's unwinder runs as it is, but it has no tables for the copies of prebuilt
 * code, of which the C++ runtime is one. So each return address in a copy is first changed to its
 * original, which leads back to the copy when it is used. */
#include "runner/loader/exceptions.h"

#include "runner/fiber/model.h"

/* The walk ends at the first frame in a copy. */
static _Unwind_Reason_Code restore_frame(struct _Unwind_Context *context, void *changed)
{
    uintptr_t address = _Unwind_GetIP(context), original = original_pc(&runtime.cpu, address);
    if (original == address)
        return _URC_NO_REASON;
    *return_address_below(_Unwind_GetCFA(context)) = original;
    *(bool *)changed = true;
    return _URC_NORMAL_STOP;
}

static void restore_return_addresses(void)
{
    for (bool changed = true; changed;) {
        changed = false;
        _Unwind_Backtrace(restore_frame, &changed);
    }
}

/* The unwinder returns only when it finds no handler. */
_Noreturn static void fail_uncaught(void)
{
    engine_fail(KIND_CRASH, "throws an exception that nothing catches");
}

static void model_raise(struct _Unwind_Exception *exception)
{
    restore_return_addresses();
    _Unwind_RaiseException(exception);
    fail_uncaught();
}

_Noreturn void exceptions_force_unwind(struct _Unwind_Exception *exception, _Unwind_Stop_Fn stop)
{
    restore_return_addresses();
    _Unwind_ForcedUnwind(exception, stop, NULL);
    engine_unmodelled("ends a thread whose stack cannot be unwound");
}

static void model_rethrow(struct _Unwind_Exception *exception)
{
    restore_return_addresses();
    _Unwind_Resume_or_Rethrow(exception);
    fail_uncaught();
}

static void model_resume(struct _Unwind_Exception *exception)
{
    restore_return_addresses();
    _Unwind_Resume(exception);
}

const struct binding exception_bindings[] = {
    BIND(_Unwind_RaiseException, model_raise),
    BIND(_Unwind_Resume_or_Rethrow, model_rethrow),
    BIND(_Unwind_Resume, model_resume),
    {0},
};
