/* Finds the places that no run has reached, by what their instructions are and what they call. */
#include "base/table.h"
#include "runner/loader/bind.h"
#include "runner/loader/binding.h"
#include "runner/mutation/flow.h"
#include "runner/mutation/mutation.h"
#include "runner/mutation/survey.h"

#include <dlfcn.h>

struct listing {
    struct table reached; /* by pc: the set of mutations; a wrapper's own call counts as reached */
    struct table holders; /* the pcs of the reached places of locks */
    struct table targets; /* by function: the set of mutations that a call of it allows */
    struct flow *flow;
    place_watcher found;
    void *context;
};

static void add_model(struct listing *listing, const char *name, enum mutation mutation)
{
    *table_at(&listing->targets, (uintptr_t)bind_model(name)) |= bit(mutation);
}

static void add_models(struct listing *listing)
{
    static const char *const signals[] = {"pthread_cond_signal", "cnd_signal", "sem_post",
                                          "pthread_cond_broadcast", "cnd_broadcast"};
    for (const struct binding *binding = mutable_lock_bindings; binding->name; binding++)
        if (!strstr(binding->name, "unlock"))
            add_model(listing, binding->name, MUTATION_SKIP_LOCK);
    for (size_t i = 0; i < LENGTH(signals); i++) {
        add_model(listing, signals[i], MUTATION_DROP_SIGNAL);
        if (strstr(signals[i], "broadcast"))
            add_model(listing, signals[i], MUTATION_WAKE_ONE);
    }
}

static void add_hook(struct listing *listing, const char *name, enum mutation mutation)
{
    *table_at(&listing->targets, (uintptr_t)dlsym(RTLD_DEFAULT, name)) = bit(mutation);
}

static void add_atomics(struct listing *listing)
{
    static const char *const updates[] = {"exchange",
                                          "fetch_add",
                                          "fetch_sub",
                                          "fetch_and",
                                          "fetch_or",
                                          "fetch_xor",
                                          "fetch_nand",
                                          "compare_exchange_val",
                                          "compare_exchange_weak",
                                          "compare_exchange_strong"};
    char name[64];
    add_hook(listing, "__tsan_atomic_thread_fence", MUTATION_DROP_FENCE);
    for (unsigned bits = 8; bits <= 128; bits *= 2) {
        for (size_t i = 0; i < LENGTH(updates); i++) {
            snprintf(name, sizeof name, "__tsan_atomic%u_%s", bits, updates[i]);
            add_hook(listing, name, MUTATION_SPLIT_UPDATE);
        }
    }
}

/* What a reached place of a lock calls is a lock wrapper. */
static void learn(void *context, const struct scanned *scanned)
{
    struct listing *listing = context;
    flow_add(listing->flow, scanned);
    if (scanned->kind == SCANNED_CALL && table_get(&listing->holders, scanned->pc))
        *table_at(&listing->targets, scanned->target) |= bit(MUTATION_SKIP_LOCK);
}

static void list_place(void *context, const struct scanned *scanned)
{
    struct listing *listing = context;
    unsigned mutations = scanned->kind == SCANNED_UPDATE  ? bit(MUTATION_SPLIT_UPDATE)
                         : scanned->kind == SCANNED_FENCE ? bit(MUTATION_DROP_FENCE)
                         : scanned->kind == SCANNED_CALL
                             ? table_get(&listing->targets, scanned->target)
                             : 0;
    FOR_EACH_BIT (mutation, mutations & ~table_get(&listing->reached, scanned->pc))
        listing->found(listing->context,
                       &(struct mutation_place){
                           mutation, false, 1, .calls = {modules_encode(scanned->pc)},
                           .barrier = modules_encode(flow_barrier(listing->flow, scanned->pc))});
}

static void scan_subject(void (*visit)(void *, const struct scanned *), struct listing *listing)
{
    for (const struct module *module = runtime.modules;
         module < runtime.modules + runtime.module_count; module++)
        if (survey_covers(module->code.start))
            scan_code(module->code,
                      (struct area){module->relro.start ? module->relro.start : module->data.start,
                                    module->data.end},
                      visit, listing);
}

void runner_list_unreached(const struct mutation_place *reached, uint32_t count,
                           const struct code_run ran[RUN_LISTS], place_watcher found, void *context)
{
    const struct table empty = {.limit = 1 << 22};
    struct listing listing = {empty, empty, empty, flow_new(), found, context};
    for (const struct mutation_place *place = reached; place < reached + count; place++) {
        for (uint32_t i = 0; i < place->depth; i++)
            *table_at(&listing.reached, modules_decode(place->calls[i])) |= bit(place->mutation);
        if (place->mutation == MUTATION_SKIP_LOCK)
            *table_at(&listing.holders, modules_decode(place_code(place))) = true;
    }
    add_models(&listing);
    add_atomics(&listing);
    scan_subject(learn, &listing);
    flow_finish(listing.flow);
    for (const struct code_run *list = ran; list < ran + RUN_LISTS; list++)
        for (size_t i = 0; i < list->count; i++)
            flow_note_run(listing.flow, modules_decode(list->places[i]));
    scan_subject(list_place, &listing);
}
