#include "search/recording.h"

void replayable_make(struct replayable *replayable, const struct test *test,
                     const struct plan *plan, const struct execution *execution,
                     struct decision *store)
{
    struct recording *recording = &replayable->recording;
    history_copy(&recording->history, &execution->history, test->concurrent);
    recording->order = plan->order ? *plan->order : (struct order){0};
    recording->digest = runner_memory_digest();
    recording->with_fault = execution->faults_injected;
    recording->fault_is_avoided =
        execution->faults_injected && runner_avoids_fault(execution->last_fault);
    recording->next = NULL;
    replayable->plan = *plan;
    replayable->plan.order = plan->order ? &recording->order : NULL;
    replayable->plan.races = RACES_IGNORE;
    replayable->plan.probes = 0;
    replayable->length = execution->schedule->length;
    replayable->decisions =
        memcpy(store, execution->schedule->decisions, replayable->length * sizeof *store);
    replayable->repair = NULL;
    replayable->walked = false;
}

const struct execution *replayable_run(const struct replayable *replayable, const struct test *test)
{
    struct replay_scheduler replay =
        replay_scheduler_make(replayable->decisions, replayable->length);
    struct plan plan = replayable->plan;
    replay.open_ended = true;
    plan.scheduler = &replay.scheduler;
    const struct execution *execution = runner_execute(test, &plan);
    for (uint32_t i = 0; replayable->repair && i < replayable->repair->count; i++) {
        const struct patch *patch = &replayable->repair->patches[i];
        runner_poke(patch->address, patch->size, patch->after);
    }
    return execution;
}

void replayable_note_state(struct replayable *replayable, const struct test *test)
{
    replayable->state = runner_state(test->prefix + test->concurrent);
    replayable->walked = true;
}

struct state replayable_state(struct replayable *replayable, const struct test *test)
{
    if (!replayable->walked) {
        replayable_run(replayable, test);
        replayable_note_state(replayable, test);
    }
    return replayable->state;
}
