#include "runner/calls/new_code.h"
#include "runner/loader/libc.h"

#include "runner/runtime.h"

static uintptr_t places[MAX_NEW_CODE];

static uint8_t *state_of(uintptr_t place)
{
    return &runtime.code_states[place % CODE_STATES];
}

/* A place that does not fit stays new, so a later run lists it. */
void new_code_note(uintptr_t place)
{
    if (*state_of(place) != CODE_NEW || runtime.coverage.new_count == MAX_NEW_CODE)
        return;
    *state_of(place) = CODE_LISTED;
    places[runtime.coverage.new_count++] = place;
}

void new_code_clear(void)
{
    while (runtime.coverage.new_count) {
        uint8_t *state = state_of(places[--runtime.coverage.new_count]);
        *state = *state == CODE_LISTED ? CODE_NEW : *state;
    }
}

struct code_list runner_new_code(const struct trace *trace)
{
    for (uint32_t i = 0; trace && runtime.module_count > 1 && i < trace->event_count; i++) {
        uintptr_t pc = trace->events[i].pc;
        if (*state_of(pc) == CODE_NEW && code_module(modules_encode(pc)) && !libc_has_code_at(pc))
            new_code_note(pc);
    }
    return (struct code_list){places, runtime.coverage.new_count};
}

void runner_code_is_judged(uintptr_t place)
{
    *state_of(place) = CODE_JUDGED;
}
