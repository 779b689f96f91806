/* The place of a lock is in the innermost function that both takes and releases it. The functions
 * between that and the lock itself are wrappers. */
#include "runner/mutation/survey.h"

#include "base/hash.h"
#include "base/table.h"
#include "runner/fiber/engine.h"
#include "runner/fiber/stack.h"
#include "runner/loader/libc.h"
#include "runner/state.h"

enum { MAX_FRAMES_SEEN = MAX_PLACE_DEPTH + 1, RECENT_LOCKS = 16 };

/* The return addresses on a stack, from the innermost to the first that leaves the subject. */
struct calls {
    uint32_t count;
    const uintptr_t *slots[MAX_FRAMES_SEEN];
    uintptr_t pcs[MAX_FRAMES_SEEN];
};

struct section {
    const void *lock; /* NULL once it has ended */
    uint64_t run;
    uint32_t first_event;
    struct calls calls;
};

static struct {
    place_watcher found;
    void *context;
    struct table known; /* the hashes of the places that `found` has got */

    /* Snapshots do not cover these, so a run that is abandoned leaves some to be overwritten. */
    unsigned newest[MAX_THREADS];
    struct section sections[MAX_THREADS][RECENT_LOCKS];
} survey = {.known = {.limit = 1 << 20}};

void runner_watch_places(place_watcher found, void *context)
{
    survey.found = found;
    survey.context = context;
    runtime.mutations = bit(MUTATION_COUNT) - 1;
}

bool survey_is_on(void)
{
    return survey.found;
}

bool survey_covers(uintptr_t pc)
{
    const struct module *module = modules_find(pc);
    if (!module || module == runtime.modules)
        return module;
    for (uint32_t i = 0; i < runtime.subject.api->function_count && !libc_has_code_at(pc); i++)
        if (function_is_declared(&runtime.subject.api->functions[i]) &&
            modules_find((uintptr_t)runtime.subject.stubs->functions[i].address) == module)
            return true;
    return false;
}

static bool is_new(uint64_t key)
{
    return !table_get(&survey.known, key) && (*table_at(&survey.known, key) = true);
}

void survey_note_operation(enum mutation mutation, uintptr_t pc)
{
    if (is_new(hash_mix(pc, mutation)) && survey_covers(pc))
        survey.found(survey.context,
                     &(struct mutation_place){mutation, true, 1, .calls = {modules_encode(pc)}});
}

static void read_calls(struct calls *calls, const uintptr_t *slot)
{
    for (calls->count = 0; slot && calls->count < MAX_FRAMES_SEEN;) {
        uintptr_t pc = original_pc(&runtime.cpu, *slot);
        calls->slots[calls->count] = slot;
        calls->pcs[calls->count++] = pc;
        slot = modules_hold(pc) ? stack_next_return(slot) : NULL;
    }
}

void survey_note_lock(const void *lock, const uintptr_t *slot)
{
    unsigned thread = runtime.log.thread;
    struct section *section = &survey.sections[thread][++survey.newest[thread] % RECENT_LOCKS];
    section->lock = lock;
    section->run = runtime.engine.runs;
    section->first_event = trace_length();
    read_calls(&section->calls, slot);
}

/* Returns the place of the section's first write to shared memory that follows a read of some, or
 * 0. Letting go under an inner lock would change the order of locks, which is another fault. */
static uintptr_t find_split(const struct section *section)
{
    bool has_read = false;
    int inner_locks = 0;
    if (section->run != runtime.engine.runs || trace_current()->truncated)
        return 0;
    for (const struct event *event = trace_current()->events + section->first_event;
         event < runtime.log.next; event++) {
        if (event->thread != runtime.log.thread)
            continue;
        inner_locks += event->kind == EVENT_LOCK || event->kind == EVENT_READ_LOCK;
        inner_locks -= event->kind == EVENT_UNLOCK || event->kind == EVENT_READ_UNLOCK;
        if (event->kind > EVENT_STORE || event->kind == EVENT_FREE ||
            runner_is_private(event->address) || runner_owns(event->address))
            continue;
        /* An atomic store of compiled code is no site, and so cannot be the place. */
        bool is_site = event->kind == EVENT_WRITE || (event->flags & EVENT_POINT);
        if (event_writes(event->kind) && is_site && has_read && !inner_locks &&
            !libc_has_code_at(event->pc))
            return event->pc;
        has_read |= !event_writes(event->kind);
    }
    return 0;
}

static void note_section(const struct section *section, uint32_t depth, uintptr_t unlock)
{
    const struct calls *calls = &section->calls;
    uint64_t key = hash_bytes(0, calls->pcs, depth * sizeof *calls->pcs);
    uintptr_t split = find_split(section);
    bool new_lock = is_new(key), new_split = split && is_new(hash_mix(key, split));
    if (!(new_lock || new_split) || !survey_covers(calls->pcs[depth - 1]))
        return;
    struct mutation_place place = {MUTATION_SKIP_LOCK, true, depth,
                                   .unlock = modules_encode(unlock)};
    for (uint32_t i = 0; i < depth; i++) {
        place.calls[i] = modules_encode(calls->pcs[i]);
        place.offsets[i] = (uint32_t)(calls->slots[i] - calls->slots[0]);
    }
    if (new_lock)
        survey.found(survey.context, &place);
    place.mutation = MUTATION_SPLIT_SECTION;
    place.split = modules_encode(split);
    if (new_split && place.split)
        survey.found(survey.context, &place);
}

/* A function is still running if its return address is still in its slot. That is so too when it
 * has unlocked by a tail call. */
static void end_section(const struct section *section, const struct calls *now)
{
    const struct calls *then = &section->calls;
    for (uint32_t depth = 1; depth < then->count; depth++) {
        for (uint32_t i = 0; i < now->count; i++) {
            if (now->slots[i] == then->slots[depth] && now->pcs[i] == then->pcs[depth]) {
                note_section(section, depth, i ? now->pcs[i - 1] : 0);
                return;
            }
        }
    }
}

void survey_note_unlock(const void *lock, const uintptr_t *slot)
{
    unsigned thread = runtime.log.thread;
    for (unsigned age = 0; age < RECENT_LOCKS; age++) {
        struct section *section =
            &survey.sections[thread][(survey.newest[thread] - age) % RECENT_LOCKS];
        if (section->lock != lock)
            continue;
        struct calls now;
        read_calls(&now, slot);
        end_section(section, &now);
        section->lock = NULL;
        /* Inner sections that have ended give their room back, so that a long one keeps its own. */
        survey.newest[thread] -= !age;
        return;
    }
}
